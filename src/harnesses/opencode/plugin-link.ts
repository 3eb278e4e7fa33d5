import * as z from 'zod';
import { deferred } from '../../system/deferred.js';
import type { Peer } from '../../transport/rpc.js';
import type { Choice } from './choice.js';
import { readEvent, session, type Session, type VendorEvent } from './events.js';

const shown = z.object({ id: z.string().nullable() });
const reply = z.object({ data: z.unknown().optional(), error: z.unknown().optional() });
const namedError = z.object({ data: z.object({ message: z.string() }) });

interface Listener {
  event(event: VendorEvent): void;
  /** The conversation on screen, or null for the home screen. */
  shown(id: string | null): void;
}

/** The host's end of the link to runtime/plugin.mts. The TUI opens no port, so this is the only way to its API. */
export class PluginLink {
  readonly #peer = deferred<Peer>();

  constructor(private readonly listener: Listener) {}

  attach(peer: Peer): void {
    peer.handle('shown', (params) => this.listener.shown(shown.parse(params).id));
    peer.handle('event', (raw) => {
      const event = readEvent(raw);
      if (event) this.listener.event(event);
    });
    this.#peer.resolve(peer);
  }

  async getSession(sessionID: string): Promise<Session> {
    return session.parse(await this.#call('session', 'get', { sessionID }));
  }

  async openNewSession(): Promise<Session> {
    const created = session.parse(await this.#call('session', 'create', {}));
    (await this.#peer.promise).notify('show', { sessionID: created.id });
    return created;
  }

  /** The text is taken literally, and the person's draft is left alone. */
  async prompt(sessionID: string, choice: Choice, text: string): Promise<void> {
    await this.#call('session', 'promptAsync', { sessionID, ...choice, parts: [{ type: 'text', text }] });
  }

  async abort(sessionID: string): Promise<void> {
    await this.#call('session', 'abort', { sessionID });
  }

  async answer(requestID: string, allow: boolean): Promise<void> {
    await this.#call('permission', 'reply', { requestID, reply: allow ? 'once' : 'reject' });
  }

  async #call(group: string, method: string, input: object): Promise<unknown> {
    const peer = await this.#peer.promise;
    const { data, error } = reply.parse(await peer.request('call', { group, method, input }));
    if (error) throw new Error(namedError.safeParse(error).data?.data.message ?? JSON.stringify(error));
    return data;
  }
}
