import type { BridgeEvent } from '../../bridge.js';
import { usageOf } from '../usage.js';
import type { InboxItem, SessionEvent } from './events.js';

/** A subagent is a session of its own. It counts while it runs, and until whoever called it has its report. */
export class Subagents {
  readonly #known = new Set<string>();
  readonly #running = new Set<string>();
  readonly #awaited = new Set<string>();
  /** The subagent of each open call. */
  readonly #calls = new Map<string, string>();
  #told = 0;

  get count(): number {
    return new Set([...this.#running, ...this.#awaited]).size;
  }

  has(session: string): boolean {
    return this.#known.has(session);
  }

  /** Takes the events of every session, and returns what the subagents have used. */
  follow(event: SessionEvent): BridgeEvent[] {
    this.#update(event);
    const { data } = event;
    if (!this.has(data.sessionID) || !('tokens' in data) || !data.tokens) return [];
    return [{ type: 'usage', usage: usageOf({ tokens: data.tokens, cost: data.cost }) }];
  }

  /** The item, which may be a report, waits for the model no longer. */
  settle({ payload }: InboxItem): void {
    this.#awaited.delete(payload.metadata?.childID ?? '');
  }

  /** The count, if it has changed. */
  news(): BridgeEvent[] {
    if (this.count === this.#told) return [];
    this.#told = this.count;
    return [{ type: 'subagents', running: this.#told }];
  }

  #update({ type, data }: SessionEvent): void {
    const session = data.sessionID;
    switch (type) {
      case 'session.created':
        if (data.parentID) this.#known.add(session);
        return;
      case 'session.execution.started':
        if (this.has(session)) this.#running.add(session);
        return;
      case 'session.execution.succeeded':
      case 'session.execution.interrupted':
      case 'session.execution.failed':
        return void this.#running.delete(session);
      case 'session.deleted':
        this.#running.delete(session);
        return void this.#awaited.delete(session);
      case 'session.tool.progress':
        if (data.metadata?.sessionID) this.#await(data.id, data.metadata.sessionID);
        return;
      case 'session.tool.success':
      case 'session.tool.failed': {
        const goesOn = type === 'session.tool.success' && data.metadata?.status === 'running';
        if (!goesOn) this.#awaited.delete(this.#calls.get(data.id) ?? '');
        this.#calls.delete(data.id);
      }
    }
  }

  #await(call: string, child: string): void {
    // A follow-up to a subagent from before this run creates no session.
    this.#known.add(child);
    this.#awaited.add(child);
    this.#calls.set(call, child);
  }
}
