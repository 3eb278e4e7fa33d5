import { writeFileSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { quote } from 'shell-quote';
import type { JsonObject } from '../../protocol/agent.js';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import type { Peer } from '../../transport/rpc.js';
import { listen } from '../../transport/sockets.js';
import type { Bridge, BridgeContext, BridgeEvent, Prompt } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import { tuiArgs } from './argv.js';
import { GatewayTranslator } from './gateway.js';
import { equipment, findPython } from './python.js';
import { returningUnread } from './unread.js';

/** When the person quits, the backend goes first. This is how long the TUI gets to follow it. */
const TUI_EXIT_MS = 3000;

export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const bridge = new TuiBridge(returningUnread(context));
  await bridge.start();
  return bridge;
}

/** The TUI starts its backend with whatever HERMES_PYTHON names. Ours is that backend, with a link to this host. */
class TuiBridge implements Bridge {
  readonly #gateway = new GatewayTranslator();
  #server?: Server;
  #backend?: Peer;
  #opened = false;

  constructor(private readonly context: BridgeContext) {}

  async start(): Promise<void> {
    const { context } = this;
    const socketPath = context.socketPath('gateway');
    const shim = join(context.scratch, 'python');
    const backend = quote([findPython(context), context.asset('hermes/nexus_tui.py'), socketPath]);
    writeFileSync(shim, `#!/bin/sh\nexec ${backend}\n`, { mode: 0o700 });
    this.#server = await listen(socketPath, (socket) => void this.#serve(socket));
    const env = { HERMES_PYTHON: shim };
    const tui = await context.runInTerminal({ program: context.program, args: tuiArgs(context), env });
    void tui.exited.then((exit) => this.context.emit({ type: 'exited', exit }));
  }

  async deliver({ text, ids }: Prompt): Promise<void> {
    try {
      if (!(await this.#call('submit', { text }))) this.context.emit({ type: 'returned', ids });
    } catch (error) {
      if (!isDisconnect(error)) throw error;
    }
  }

  async interrupt(): Promise<void> {
    await this.#call('interrupt');
  }

  async answer(key: string, allow: boolean): Promise<void> {
    await this.#backend?.request('answer', { key, choice: allow ? 'once' : 'deny' });
  }

  close(): void {
    this.#server?.close();
  }

  /** Serves the one backend. If it dies the TUI starts another but never listens to it, so the agent ends there. */
  async #serve(socket: Socket): Promise<void> {
    this.#server?.close();
    const backend = (this.#backend = harnessPeer(this.context, socket, socket));
    backend.notify('launch', equipment(this.context));
    backend.handle('event', (event) => this.#emit(this.#gateway.translate(event)));
    await backend.closed;
    await setTimeout(TUI_EXIT_MS, undefined, { ref: false });
    this.context.emit({ type: 'broken', reason: 'The backend of its TUI ended.' });
  }

  #emit(events: BridgeEvent[]): void {
    for (const event of events) this.context.emit(event);
    if (this.#gateway.session && !this.#opened) void this.#becomeReady();
  }

  async #becomeReady(): Promise<void> {
    const { context } = this;
    this.#opened = true;
    try {
      await this.#call('await_agent');
      if (context.initialPrompt !== null) {
        await this.#call('submit_as_user', { text: context.initialPrompt });
        context.emit({ type: 'turn_start' });
      }
      context.emit({ type: 'ready' });
    } catch (error) {
      if (isDisconnect(error)) return;
      context.emit({ type: 'broken', reason: `Its backend could not start the agent (${messageOf(error)}).` });
    }
  }

  async #call(method: string, params?: JsonObject): Promise<unknown> {
    return this.#backend?.request(method, { session_id: this.#gateway.session, ...params });
  }
}
