import * as z from 'zod';
import type { BridgeEvent } from '../../bridge.js';
import type { HookOf } from '../payloads.js';
import { tasksIn } from '../prompts.js';

/** A teammate is not among them: it lives on beside its lead, and may never report. */
const AWAITED = ['subagent', 'workflow'];

const launched = z.object({ status: z.literal('async_launched'), agentId: z.string() });

/** The subagents in the background whose reports the model has yet to get. */
export class Subagents {
  hasTeammate = false;
  /** Whether each still worked at the last Stop. One that did not may have a report on its way, or have been killed. */
  readonly #works = new Map<string, boolean>();

  get any(): boolean {
    return this.#works.size > 0;
  }

  toolEnded(result: unknown): BridgeEvent[] {
    const { data } = launched.safeParse(result);
    return this.#change(() => data && this.#works.set(data.agentId, true));
  }

  stopped({ background_tasks: tasks }: HookOf<'Stop' | 'StopFailure'>): BridgeEvent[] {
    this.hasTeammate = tasks.some(({ type }) => type === 'teammate');
    return this.#change(() => {
      for (const id of this.#works.keys()) this.#works.set(id, false);
      for (const { id, type } of tasks) if (AWAITED.includes(type)) this.#works.set(id, true);
    });
  }

  reported(prompt: string): BridgeEvent[] {
    return this.#change(() => tasksIn(prompt).forEach((id) => this.#works.delete(id)));
  }

  /** No report has come for a while. Those that have ended will send none, and in an idle Claude all have. */
  giveUp(claudeIsIdle: boolean): BridgeEvent[] {
    return this.#change(() => this.#works.forEach((works, id) => (claudeIsIdle || !works) && this.#works.delete(id)));
  }

  #change(act: () => unknown): BridgeEvent[] {
    const before = this.#works.size;
    act();
    return this.#works.size === before ? [] : [{ type: 'subagents', running: this.#works.size }];
  }
}
