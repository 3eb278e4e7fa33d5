import * as z from 'zod';
import type { BridgeEvent } from '../../bridge.js';
import type { HookOf, Status } from '../payloads.js';
import { tasksIn } from '../prompts.js';

const launched = z.object({ backgroundTaskId: z.string() });
const killed = z.object({ task_id: z.string(), task_type: z.literal('local_bash'), message: z.string() });

/** The commands in the background whose reports the model has yet to get. */
export class Jobs {
  /** Whether each still ran at the last Stop. One that did not may have a report on its way. */
  readonly #runs = new Map<string, boolean>();
  /** A result comes in a hook and again in a row, which may be later than the report. */
  readonly #seen = new Set<string>();

  get any(): boolean {
    return this.#runs.size > 0;
  }

  /** Stop alone would miss a command that has just ended, and an interrupted turn has no Stop. */
  toolEnded(result: unknown): BridgeEvent[] {
    const id = launched.safeParse(result).data?.backgroundTaskId;
    if (id === undefined) return this.#change(() => this.#runs.delete(killed.safeParse(result).data?.task_id ?? ''));
    if (this.#seen.has(id)) return [];
    this.#seen.add(id);
    return this.#change(() => this.#runs.set(id, true));
  }

  stopped({ hook_event_name: name, background_tasks: tasks }: HookOf<'Stop' | 'StopFailure'>): BridgeEvent[] {
    if (name !== 'Stop') return [];
    return this.#change(() => {
      for (const id of this.#runs.keys()) this.#runs.set(id, false);
      for (const { id, type } of tasks) if (type === 'shell') this.#runs.set(id, true);
    });
  }

  reported(prompt: string): BridgeEvent[] {
    return this.#change(() => tasksIn(prompt).forEach((id) => this.#runs.delete(id)));
  }

  /** No report has come for a while, so those that have ended will send none. While any runs, the status is `shell`. */
  giveUp(status: Status | undefined): BridgeEvent[] {
    const noneRuns = status?.status === 'idle';
    return this.#change(() => this.#runs.forEach((runs, id) => (noneRuns || !runs) && this.#runs.delete(id)));
  }

  #change(act: () => unknown): BridgeEvent[] {
    const before = this.#runs.size;
    act();
    return this.#runs.size === before ? [] : [{ type: 'jobs', running: this.#runs.size }];
  }
}
