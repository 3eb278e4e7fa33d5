import type { BridgeEvent } from '../../bridge.js';
import { Requests } from '../requests.js';
import { unlessGone, type Api } from './api.js';
import type { OtherEvent } from './events.js';

/** With a reason, the model hears of the refusal and goes on. With none, OpenCode cuts the turn off. */
const DENIAL = { decision: 'reject', message: 'The user denied this call.' };

/** OpenCode 2 asks what OpenCode 1 does, in other words. A question is a form. */
export class ServerRequests extends Requests {
  /** The session of each open approval, which its answer must name. */
  readonly #askers = new Map<string, string>();

  constructor(private readonly api: Api) {
    super();
  }

  take(event: OtherEvent): BridgeEvent[] {
    switch (event.type) {
      case 'permission.asked': {
        const { id, sessionID, action: permission, resources: patterns } = event.data;
        this.#askers.set(id, sessionID);
        return this.follow({ type: event.type, properties: { id, sessionID, permission, patterns } });
      }
      case 'permission.replied':
        this.#askers.delete(event.data.requestID);
        return this.follow({ type: event.type, properties: event.data });
      case 'form.created': {
        const { sessionID, title, fields } = event.data.form;
        const questions = [{ question: fields[0]?.description ?? title }];
        return this.follow({ type: 'question.asked', properties: { sessionID, questions } });
      }
      case 'form.replied':
      case 'form.cancelled':
        return this.follow({ type: 'question.replied', properties: event.data });
      default:
        return [];
    }
  }

  async answer(key: string, allow: boolean): Promise<void> {
    const session = this.#askers.get(key);
    if (!session) return;
    const reply = allow ? { decision: 'once' } : DENIAL;
    await this.api.call('POST', `/session/${session}/permission/${key}/reply`, reply).catch(unlessGone);
  }
}
