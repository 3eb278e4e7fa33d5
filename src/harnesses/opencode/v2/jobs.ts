import type { BridgeEvent } from '../../bridge.js';
import type { InboxItem, SessionEvent } from './events.js';

/** A command in the background counts until its session has the report. OpenCode reports a killed one too. */
export class Jobs {
  /** The session of each, by the id of its shell, which is also that of its job. */
  readonly #awaited = new Map<string, string>();
  #told = 0;

  follow({ type, data }: SessionEvent): void {
    if (type === 'session.tool.success' && data.metadata?.status === 'running' && data.metadata.shellID)
      this.#awaited.set(data.metadata.shellID, data.sessionID);
    if (type === 'session.deleted')
      this.#awaited.forEach((session, id) => session === data.sessionID && this.#awaited.delete(id));
  }

  /** The item, which may be a report, waits for the model no longer. */
  settle({ payload }: InboxItem): void {
    this.#awaited.delete(payload.metadata?.jobID ?? '');
  }

  /** The count, if it has changed. */
  news(): BridgeEvent[] {
    if (this.#awaited.size === this.#told) return [];
    this.#told = this.#awaited.size;
    return [{ type: 'jobs', running: this.#told }];
  }
}
