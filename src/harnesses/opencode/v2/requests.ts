import type { BridgeEvent } from '../../bridge.js';
import { unlessGone, type Api } from './api.js';
import type { OtherEvent } from './events.js';

/** With a reason, the model hears of the refusal and goes on. With none, OpenCode cuts the turn off. */
const DENIAL = { decision: 'reject', message: 'The user denied this call.' };

/** What OpenCode asks of a person, whichever session asks: a subagent's request holds up its parent too. */
export class Requests {
  readonly #approvals = new Map<string, { session: string; title: string }>();
  readonly #forms = new Map<string, { session: string; title: string }>();

  constructor(private readonly api: Api) {}

  follow(event: OtherEvent): BridgeEvent[] {
    switch (event.type) {
      case 'permission.asked': {
        const { id, sessionID, action, resources } = event.data;
        const title = `${action}: ${resources.join(', ')}`;
        this.#approvals.set(id, { session: sessionID, title });
        return [{ type: 'approval', key: id, title }];
      }
      case 'permission.replied':
        this.#approvals.delete(event.data.requestID);
        return [{ type: 'approval_closed', key: event.data.requestID }];
      case 'form.created': {
        const { id, sessionID, title, fields } = event.data.form;
        this.#forms.set(id, { session: sessionID, title: fields[0]?.description ?? title });
        return [this.#dialog()];
      }
      case 'form.replied':
      case 'form.cancelled':
        this.#forms.delete(event.data.id);
        return [this.#dialog()];
      default:
        return [];
    }
  }

  /** An interrupt withdraws a session's requests without an event. */
  forget(session: string): BridgeEvent[] {
    const keysIn = (open: Map<string, { session: string }>): string[] =>
      [...open].filter(([, request]) => request.session === session).map(([key]) => key);
    const [approvals, forms] = [keysIn(this.#approvals), keysIn(this.#forms)];
    for (const key of approvals) this.#approvals.delete(key);
    for (const key of forms) this.#forms.delete(key);
    return [...approvals.map((key): BridgeEvent => ({ type: 'approval_closed', key })), this.#dialog()];
  }

  /** For after the end of a turn, with which the host closes those of other sessions too. */
  reopened(): BridgeEvent[] {
    return [...this.#approvals].map(([key, { title }]) => ({ type: 'approval', key, title }));
  }

  async answer(key: string, allow: boolean): Promise<void> {
    const session = this.#approvals.get(key)?.session;
    if (!session) return;
    const reply = allow ? { decision: 'once' } : DENIAL;
    await this.api.call('POST', `/session/${session}/permission/${key}/reply`, reply).catch(unlessGone);
  }

  #dialog(): BridgeEvent {
    const [first] = this.#forms.values();
    return { type: 'dialog', detail: first?.title ?? null };
  }
}
