import type { BridgeEvent } from '../bridge.js';
import type { VendorEvent } from './events.js';
import { approvalTitle } from './tools.js';

/** What OpenCode is asking of a person, whichever session asks: a subagent's request holds up its parent too. */
export class Requests {
  readonly #approvals = new Map<string, { session: string; title: string }>();
  /** By session. */
  readonly #questions = new Map<string, string>();

  /** The host closes all approvals at the end of a turn, and those of other sessions outlast it. */
  get open(): BridgeEvent[] {
    return [...this.#approvals].map(([key, { title }]) => ({
      type: 'approval',
      key,
      asked: { kind: 'permission', title },
    }));
  }

  follow({ type, properties }: VendorEvent): BridgeEvent[] {
    const session = properties.sessionID;
    switch (type) {
      case 'permission.asked': {
        const title = approvalTitle(properties.permission, properties.patterns);
        this.#approvals.set(properties.id, { session, title });
        return [{ type: 'approval', key: properties.id, asked: { kind: 'permission', title } }];
      }
      case 'permission.replied':
        this.#approvals.delete(properties.requestID);
        return [{ type: 'approval_closed', key: properties.requestID }];
      case 'question.asked':
        this.#questions.set(session, properties.questions[0]?.question ?? 'a question');
        return [this.#dialog()];
      case 'question.replied':
      case 'question.rejected':
        this.#questions.delete(session);
        return [this.#dialog()];
      // An abort withdraws what was asked without an event.
      case 'session.status':
        return properties.status.type === 'idle' ? this.close(session) : [];
      case 'session.deleted':
        return this.close(session);
      default:
        return [];
    }
  }

  /** Closes the requests of one session, or of all. */
  close(session?: string): BridgeEvent[] {
    const isMeant = (asker: string): boolean => session === undefined || asker === session;
    const keys = [...this.#approvals].filter(([, each]) => isMeant(each.session)).map(([key]) => key);
    const askers = [...this.#questions.keys()].filter(isMeant);
    for (const key of keys) this.#approvals.delete(key);
    for (const asker of askers) this.#questions.delete(asker);
    const closed = keys.map((key): BridgeEvent => ({ type: 'approval_closed', key }));
    return askers.length > 0 ? [...closed, this.#dialog()] : closed;
  }

  #dialog(): BridgeEvent {
    const [detail = null] = this.#questions.values();
    return { type: 'dialog', detail };
  }
}
