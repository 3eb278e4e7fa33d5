import { NexusError } from '../../../protocol/errors.js';
import type { Answer, Asked } from '../../../protocol/request.js';
import type { BridgeEvent } from '../../bridge.js';
import { OpenRequests } from '../open-requests.js';
import { askedPermission } from '../permission.js';
import { unlessGone, type Api } from './api.js';
import type { OtherEvent, SessionEvent } from './events.js';
import { askedForm, describeForm, fillIn, type Form } from './forms.js';

/** With a message, the model hears of the refusal and goes on. With none, OpenCode cuts the turn off. */
const DENIED = 'The user denied this call.';
const DISMISSED = 'The user dismissed this question.';

/** OpenCode 2's permissions and forms. Its reply `always` is stored for the whole project, so it is never given. */
export class ServerRequests extends OpenRequests<{ session: string; asked: Asked; form?: Form }> {
  /** The forms that only the TUI can fill in. OpenCode says when each ends, at an interrupt too. */
  readonly #dialogs = new Map<string, string>();

  constructor(private readonly api: Pick<Api, 'call'>) {
    super();
  }

  follow({ type, data }: SessionEvent): void {
    if (type === 'session.tool.called') this.noteCall(data.sessionID, data.id, data.input);
    if (type === 'session.tool.success' || type === 'session.tool.failed')
      this.noteCall(data.sessionID, data.id, undefined);
  }

  take(event: OtherEvent): BridgeEvent[] {
    switch (event.type) {
      case 'permission.asked': {
        const { id, sessionID: session, action: name, resources: patterns, metadata, source } = event.data;
        const input = this.inputOf(session, source?.id);
        return this.add(id, { session, asked: askedPermission({ name, patterns, metadata, input }) });
      }
      case 'permission.replied':
        return this.remove(event.data.requestID);
      case 'form.created': {
        const { form } = event.data;
        const asked = askedForm(form);
        if (asked) return this.add(form.id, { session: form.sessionID, asked, form });
        this.#dialogs.set(form.id, describeForm(form));
        return [this.#dialog()];
      }
      case 'form.replied':
      case 'form.cancelled':
        return this.#dialogs.delete(event.data.id) ? [this.#dialog()] : this.remove(event.data.id);
      default:
        return [];
    }
  }

  async answer(key: string, { allow, reason, answers = [] }: Answer): Promise<void> {
    const request = this.get(key);
    if (!request && allow) throw new NexusError('not_possible', 'OpenCode has closed that request.');
    // One denial rejects the session's other requests too.
    if (!request) return;
    const { session, form } = request;
    if (form && allow) await this.api.call('POST', `${pathOf(form)}/reply`, { answer: fillIn(form, answers) });
    else if (form) await this.dismiss(form, reason).catch(unlessGone);
    else if (allow) await this.#reply(session, key, { decision: 'once' });
    else await this.#reply(session, key, { decision: 'reject', message: refusal(DENIED, reason) }).catch(unlessGone);
  }

  /** An interrupt drops a permission with no event, and the TUI keeps its dialog. One rejection closes them all. */
  async withdraw(session: string): Promise<void> {
    const [key] = this.of(session).find(([, { form }]) => !form) ?? [];
    if (key) await this.#reply(session, key, { decision: 'reject' }).catch(unlessGone);
  }

  dismiss(form: Form, reason?: string): Promise<unknown> {
    return this.api.call('DELETE', `${pathOf(form)}?message=${encodeURIComponent(refusal(DISMISSED, reason))}`);
  }

  #reply(session: string, key: string, reply: object): Promise<unknown> {
    return this.api.call('POST', `/session/${session}/permission/${key}/reply`, reply);
  }

  #dialog(): BridgeEvent {
    const [detail = null] = this.#dialogs.values();
    return { type: 'dialog', detail };
  }
}

function pathOf({ sessionID, id }: Form): string {
  return `/session/${sessionID}/form/${id}`;
}

function refusal(what: string, reason: string | undefined): string {
  return reason ? `${what} Their reason: ${reason}` : what;
}
