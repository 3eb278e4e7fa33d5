import type { Server, Socket } from 'node:net';
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import type { Peer } from '../../transport/rpc.js';
import { listen } from '../../transport/sockets.js';
import type { BridgeContext } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import type { Method, Reply } from './api.js';
import { isPluginOff } from './config.js';

/** Without a network, OpenCode may wait 80 s for the dependencies of the user's plugins. */
const LOAD_MS = 180_000;
/** The plugin is unloaded first when the TUI quits, so for this long an exit may follow. */
const EXIT_MS = 10_000;
const PING_MS = 20_000;

const TURN_ON = 'In its pane press ctrl+p, pick "Plugins" and turn "nexus" on.';
const CAUSES = {
  off: `The Nexus plugin is turned off in OpenCode. ${TURN_ON}`,
  missing: `OpenCode has not loaded the Nexus plugin. ${TURN_ON}`,
  lost: 'The Nexus plugin in OpenCode has stopped. "nexus restart" starts it again.',
  silent: 'OpenCode does not answer. If it is suspended, send it SIGCONT; else use "nexus restart".',
};

const shown = z.object({ id: z.string().nullable() });
const reply = z.object({
  status: z.number().optional(),
  data: z.unknown().optional(),
  error: z.unknown().optional(),
  cursor: z.string().nullish(),
});

interface Listener {
  event(raw: unknown): void;
  /** The conversation on screen, or null for the home screen. */
  shown(id: string | null): void;
  /** The plugin has gone while the TUI runs on, so events are being missed. */
  lost(): void;
}

/**
 * The host's end of the link to runtime/plugin.mts. The TUI opens no port, so this is the only way to its API.
 * The agent is blocked while the link is down.
 */
export class PluginLink {
  readonly socket: string;
  /** Whether the plugin has ever called in. */
  hasLoaded = false;
  #peer?: Peer;
  #server?: Server;
  #waiting?: NodeJS.Timeout;
  #isBlocked = false;
  #isClosed = false;

  constructor(
    private readonly context: BridgeContext,
    private readonly listener: Listener,
  ) {
    this.socket = context.socketPath('plugin');
  }

  /** Resolves once all that the plugin has sent has been read. */
  get drained(): Promise<unknown> {
    return this.#peer?.closed ?? Promise.resolve();
  }

  async open(): Promise<void> {
    await this.#listen();
    if (isPluginOff(this.context)) this.#block(CAUSES.off);
    else this.#waiting = setTimeout(() => this.#block(CAUSES.missing), LOAD_MS);
  }

  async call(name: Method, input: JsonObject): Promise<Reply> {
    const peer = this.#peer;
    if (!peer) throw new NexusError('disconnected', 'The Nexus plugin is not running.');
    const [group, method] = name.split('.');
    const [answer] = await Promise.all([peer.request('call', { group, method, input }), this.#ping(peer)]);
    return reply.parse(answer);
  }

  /** Whether the TUI is at an empty prompt, with nothing open over it. */
  async isBlank(): Promise<boolean> {
    return this.#peer?.open === true && (await within(PING_MS, this.#peer.request('isBlank', {}))) === true;
  }

  show(sessionID: string): void {
    this.#peer?.notify('show', { sessionID });
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#waiting);
    this.#server?.close();
  }

  /** Nobody listens while the link is up, which keeps out a copy of OpenCode that the agent runs. */
  async #listen(): Promise<void> {
    this.#server = await listen(this.socket, (connection) => {
      this.#server?.close();
      this.#attach(connection);
    });
    if (this.#isClosed) this.#server.close();
  }

  #attach(connection: Socket): void {
    const peer = (this.#peer = harnessPeer(this.context, connection, connection));
    if (this.hasLoaded) this.listener.lost();
    this.hasLoaded = true;
    clearTimeout(this.#waiting);
    let isOff = false;
    peer.handle('off', () => (isOff = true));
    peer.handle('event', (raw) => this.listener.event(raw));
    peer.handle('shown', (params) => {
      this.listener.shown(shown.parse(params).id);
      this.#block(null);
    });
    peer.closed
      .then(() => this.#onClosed(isOff))
      .catch((error: unknown) => this.context.emit({ type: 'fault', during: 'Listening for its plugin', error }));
  }

  async #onClosed(isOff: boolean): Promise<void> {
    if (this.#isClosed) return;
    const giveUp = (): void => {
      this.#block(isOff ? CAUSES.off : CAUSES.lost);
      this.listener.lost();
    };
    if (isOff) giveUp();
    else this.#waiting = setTimeout(giveUp, EXIT_MS);
    await this.#listen();
  }

  /** A call can take long for good reasons. A ping cannot. */
  async #ping(peer: Peer): Promise<void> {
    const answered = peer.request('ping', {}).then(() => true);
    if (await within(PING_MS, answered)) return;
    this.#block(CAUSES.silent);
    await answered;
    this.#block(null);
  }

  #block(cause: string | null): void {
    if (cause !== null || this.#isBlocked) this.context.emit({ type: 'blocked', by: 'plugin', cause });
    this.#isBlocked = cause !== null;
  }
}
