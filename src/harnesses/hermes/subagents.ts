import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent } from '../bridge.js';

const delegation = z.object({ name: z.literal('delegate_task'), end: z.object({ result: z.string() }) });
const dispatched = z.object({
  status: z.literal('dispatched'),
  delegation_id: z.string().min(1),
  count: z.int().positive().catch(1),
});

/** Counts background subagents from the tool call that starts them to the prompt that brings their report. */
export class Subagents {
  readonly #counts = new Map<string, number>();
  #stopped: string[] = [];

  get areAtWork(): boolean {
    return this.#counts.size > 0;
  }

  onTool(report: unknown): BridgeEvent[] {
    const result = delegation.safeParse(report).data?.end.result;
    const { data } = dispatched.safeParse(result && parseJson(result));
    if (!data) return [];
    this.#counts.set(data.delegation_id, data.count);
    return [this.#event()];
  }

  /** Those that were stopped hold up no further turn, whether or not they report. */
  onPrompt(own: string): BridgeEvent[] {
    return this.#forget([...this.#counts.keys()].filter((id) => own.includes(id) || this.#stopped.includes(id)));
  }

  /** Returns whether there are any. */
  stop(): boolean {
    this.#stopped = [...this.#counts.keys()];
    return this.#stopped.length > 0;
  }

  forgetAll(): BridgeEvent[] {
    return this.#forget([...this.#counts.keys()]);
  }

  #forget(ids: string[]): BridgeEvent[] {
    for (const id of ids) this.#counts.delete(id);
    return ids.length > 0 ? [this.#event()] : [];
  }

  #event(): BridgeEvent {
    return { type: 'subagents', running: [...this.#counts.values()].reduce((sum, count) => sum + count, 0) };
  }
}
