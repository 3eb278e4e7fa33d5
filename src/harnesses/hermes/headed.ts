import { writeFileSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { isDisconnect, messageOf, NexusError } from '../../protocol/errors.js';
import type { Answer } from '../../protocol/request.js';
import { listen } from '../../transport/sockets.js';
import type { Bridge, BridgeContext, BridgeEvent, Prompt, Screen } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import { tuiArgs } from './argv.js';
import { Backend } from './backend.js';
import { refuseOtherBackend } from './dotenv.js';
import { equipment, modelChosen } from './equipment.js';
import { findInstall } from './install.js';
import { isAtEmptyPrompt } from './screen.js';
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
  #server?: Server;
  #backend?: Backend;
  #opened = false;

  constructor(private readonly context: BridgeContext) {}

  async start(): Promise<void> {
    const { context } = this;
    refuseOtherBackend(context);
    const socketPath = context.socketPath('gateway');
    const env = { HERMES_PYTHON: writeShim(context, socketPath), HERMES_TUI_GATEWAY_URL: '' };
    this.#server = await listen(socketPath, (socket) => void this.#serve(socket));
    const tui = await context.runInTerminal({ program: context.program, args: tuiArgs(context), env });
    void tui.exited.then((exit) => this.context.emit({ type: 'exited', exit }));
  }

  async deliver(prompt: Prompt): Promise<void> {
    try {
      await this.#backend?.deliver(prompt);
    } catch (error) {
      if (!isDisconnect(error)) throw error;
    }
  }

  async interrupt(forMail?: boolean): Promise<void> {
    await this.#backend?.interrupt(forMail);
  }

  async answer(key: string, answer: Answer): Promise<void> {
    await this.#backend?.answer(key, answer);
  }

  async staysAwakeFor(screen: Screen | undefined): Promise<string | undefined> {
    return screen && isAtEmptyPrompt(screen) ? this.#backend?.staysAwakeFor() : 'a draft';
  }

  close(): void {
    this.#server?.close();
  }

  /** Serves the one backend. If it dies the TUI starts another but never listens to it, so the agent ends there. */
  async #serve(socket: Socket): Promise<void> {
    this.#server?.close();
    const peer = harnessPeer(this.context, socket, socket);
    this.#backend = new Backend(peer, (events) => this.#emit(events));
    peer.notify('launch', equipment(this.context));
    await peer.closed;
    await setTimeout(TUI_EXIT_MS, undefined, { ref: false });
    this.context.emit({ type: 'broken', reason: 'The backend of its TUI ended.' });
  }

  #emit(events: BridgeEvent[]): void {
    for (const event of events) this.context.emit(event);
    if (this.#backend?.gateway.session && !this.#opened) void this.#becomeReady(this.#backend);
  }

  async #becomeReady(backend: Backend): Promise<void> {
    const { context } = this;
    this.#opened = true;
    try {
      await backend.built();
      context.emit(modelChosen(context));
      if (context.initialPrompt !== null) {
        context.emit({ type: 'turn_start' });
        await backend.submitAsUser(context.initialPrompt);
      }
      backend.gateway.isReady = true;
      context.emit({ type: 'ready' });
    } catch (error) {
      if (isDisconnect(error)) return;
      context.emit({ type: 'broken', reason: `Its backend could not start the agent (${messageOf(error)}).` });
    }
  }
}

function writeShim(context: BridgeContext, socketPath: string): string {
  const install = findInstall(context.wrapped ?? context.program, context.env);
  if (!install) {
    const cause = `Nexus cannot find the Python that ${context.wrapped ?? context.program} runs on.`;
    throw new NexusError(
      'launch_failed',
      `${cause} Name it with --env HERMES_PYTHON=<path>, or launch with --headless.`,
    );
  }
  const shim = join(context.scratch, 'python');
  const backend = quote([install.python, context.asset('hermes/nexus_tui.py'), socketPath, install.root ?? '']);
  writeFileSync(shim, `#!/bin/sh\nexec ${backend} "$@"\n`, { mode: 0o700 });
  return shim;
}
