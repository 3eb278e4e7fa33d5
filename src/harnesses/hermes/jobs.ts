import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent } from '../bridge.js';

const command = z.object({ name: z.literal('terminal'), end: z.object({ result: z.string() }) });
/** Without `notify_on_complete`, its end wakes nobody. */
const started = z.object({ session_id: z.string().min(1), notify_on_complete: z.literal(true) });

/** Counts background commands from the tool call that starts one to the prompt that brings its report. */
export class Jobs {
  readonly #awaited = new Set<string>();

  get ids(): string[] {
    return [...this.#awaited];
  }

  onTool(report: unknown): BridgeEvent[] {
    const result = command.safeParse(report).data?.end.result;
    const { data } = started.safeParse(result && parseJson(result));
    return data ? [{ type: 'jobs', running: this.#awaited.add(data.session_id).size }] : [];
  }

  onPrompt(own: string): BridgeEvent[] {
    return this.forget(this.ids.filter((id) => own.includes(`Background process ${id} `)));
  }

  forget(ids = this.ids): BridgeEvent[] {
    const known = ids.filter((id) => this.#awaited.delete(id));
    return known.length > 0 ? [{ type: 'jobs', running: this.#awaited.size }] : [];
  }
}
