import type { BridgeEvent } from '../bridge.js';
import { isAbort, type VendorEvent } from './events.js';
import { START_MS } from './prompts.js';
import { usageOf } from './usage.js';

/** The subagents of one conversation, at any depth. Each has a session of its own, whose text is not recorded. */
export class Subagents {
  /** Whether the last one to stop was cancelled. */
  wereCut = false;
  readonly #busy = new Set<string>();
  /** Those in the background, each with the time after which its report is no longer expected. */
  readonly #toReport = new Map<string, number>();

  /** One that has finished in the background counts until a turn has taken its report. */
  get running(): number {
    return new Set([...this.#busy, ...this.#toReport.keys()]).size;
  }

  inBackground(session: string): boolean {
    return this.#toReport.has(session);
  }

  sentToBackground(session: string, now: number): void {
    this.#toReport.set(session, now + 2 * START_MS);
  }

  reported(session: string): void {
    this.#toReport.delete(session);
  }

  /** Takes an event of a subagent's session. */
  follow(event: VendorEvent, now: number): BridgeEvent[] {
    const { type, properties } = event;
    const session = properties.sessionID;
    if (type === 'message.part.updated' && properties.part.type === 'step-finish')
      return [{ type: 'usage', usage: usageOf(properties.part) }];
    // One that is cancelled sends no report.
    if (isCancellation(event)) {
      this.wereCut = true;
      if (this.#toReport.delete(session) && type !== 'session.deleted')
        return [{ type: 'notice', text: 'OpenCode ended a subagent in the background, as it does at any interrupt.' }];
    }
    if (type === 'session.status' && properties.status.type !== 'idle') {
      this.wereCut = false;
      this.#busy.add(session);
    } else if (type === 'session.status' || type === 'session.deleted') {
      if (this.#busy.delete(session) && this.inBackground(session)) this.sentToBackground(session, now);
    }
    return [];
  }

  /** Gives up on the reports that are overdue. */
  expire(now: number): void {
    for (const [session, dueAt] of this.#toReport) if (dueAt <= now && !this.#busy.has(session)) this.reported(session);
  }

  forget(): void {
    this.wereCut = true;
    this.#busy.clear();
    this.#toReport.clear();
  }
}

function isCancellation({ type, properties }: VendorEvent): boolean {
  if (type === 'message.updated') return properties.info.role === 'assistant' && isAbort(properties.info.error);
  return type === 'session.deleted' || (type === 'session.error' && isAbort(properties.error));
}
