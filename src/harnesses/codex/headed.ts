import type { Socket } from 'node:net';
import * as z from 'zod';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { signal } from '../../system/processes.js';
import { dial } from '../../transport/sockets.js';
import type { Bridge, BridgeContext, Child, Exit, Prompt } from '../bridge.js';
import { overSocket, type AppServer } from './app-server.js';
import { Approvals } from './approvals.js';
import { planLaunch, type HeadedLaunch } from './launch.js';
import { Threads } from './threads.js';

const LISTEN_MS = 180_000;
const REDIAL_MS = 40;
const LAST_EVENTS_MS = 2000;

const loggedOut = z.object({ account: z.null(), requiresOpenaiAuth: z.literal(true) });

/** Runs an app-server for this agent alone. The TUI and the bridge are its two clients. */
export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const launch = planLaunch(context);
  const path = context.socketPath('codex');
  const server = await context.runPiped({
    program: context.program,
    args: ['app-server', '--listen', `unix://${path}`, ...launch.serverArgs],
    env: context.mcp.env,
  });
  server.stdout.resume();
  const bridge = new HeadedBridge(context, server);
  bridge.open(path, launch).catch((error: unknown) => bridge.fail(error));
  return bridge;
}

class HeadedBridge implements Bridge {
  #socket?: Socket;
  #server?: AppServer;
  #threads?: Threads;
  #approvals?: Approvals;
  #ending = false;

  constructor(
    private readonly context: BridgeContext,
    private readonly serverProcess: Child,
  ) {
    void serverProcess.exited.then((exit) => this.#end(exit));
  }

  async open(path: string, launch: HeadedLaunch): Promise<void> {
    const { context } = this;
    const deadline = performance.now() + LISTEN_MS;
    while (!(this.#socket = await dial(path))) {
      if (performance.now() > deadline) throw new Error(`it did not listen within ${LISTEN_MS / 1000} s`);
      if (await within(REDIAL_MS, this.serverProcess.exited)) return;
    }
    const server = (this.#server = await overSocket(this.#socket));
    const threads = (this.#threads = new Threads(server, context, (error) => this.fail(error)));
    const approvals = (this.#approvals = new Approvals(server, (event) => context.emit(event)));
    server.onCall = (call) => {
      threads.see(call);
      approvals.see(call);
    };
    void server.closed.then((fault) => this.#onHangUp(fault));
    await server.initialize();

    const args = await this.#prepareThread(threads, launch);
    const tui = await context.runInTerminal({
      program: context.program,
      args: ['--remote', `unix://${path}`, ...args],
    });
    void tui.exited.then((exit) => this.#end(exit));
    if (!threads.current) await this.#awaitLogin(server, threads);

    const turns = await threads.first;
    if (launch.firstInput.length > 0) await turns.start(launch.firstInput);
    context.emit({ type: 'ready' });
  }

  async deliver(prompt: Prompt): Promise<void> {
    const turns = await this.#threads?.settled();
    if (this.#ending) this.context.emit({ type: 'returned', ids: prompt.ids });
    else await turns?.deliver(prompt);
  }

  async interrupt(): Promise<void> {
    await this.#threads?.current?.interrupt();
  }

  answer(key: string, allow: boolean): Promise<void> {
    this.#approvals?.answer(key, allow);
    return Promise.resolve();
  }

  /** On SIGTERM the server would finish its turn first, tools and all. */
  halt(): void {
    signal(-this.serverProcess.pid, 'SIGKILL');
  }

  close(): void {
    this.#ending = true;
    this.#socket?.destroy();
  }

  fail(error: unknown): void {
    // A lost connection is reported as the exit that caused it.
    if (this.#ending || isDisconnect(error)) return;
    this.context.emit({ type: 'broken', reason: `Talking to its app-server failed: ${messageOf(error)}.` });
  }

  /** Resumes the agent's thread, if it has one, and returns the arguments for the TUI. */
  async #prepareThread(threads: Threads, launch: HeadedLaunch): Promise<string[]> {
    const { resumeId } = this.context;
    if (!resumeId) return launch.freshArgs;
    if (await threads.resume(resumeId, launch.resumeSettings)) return ['resume', resumeId, ...launch.resumeArgs];
    this.context.emit({ type: 'resume_failed' });
    return launch.freshArgs;
  }

  async #awaitLogin(server: AppServer, threads: Threads): Promise<void> {
    // A server that cannot say is taken to be logged in, and a start that stays silent is reported anyway.
    const account = await Promise.race([server.request('account/read', {}).catch(() => undefined), threads.first]);
    if (!loggedOut.safeParse(account).success) return;
    this.context.emit({ type: 'dialog', detail: 'Codex asks for a login.' });
    await threads.first;
    this.context.emit({ type: 'dialog', detail: null });
  }

  async #onHangUp(fault?: Error): Promise<void> {
    if (this.#ending || (await within(LAST_EVENTS_MS, this.serverProcess.exited))) return;
    this.#threads?.current?.giveBack();
    this.fail(fault ?? new Error('it closed the connection'));
  }

  /** The TUI and the server each outlive the other, and the agent needs both. */
  async #end(exit: Exit): Promise<void> {
    if (this.#ending) return;
    this.#ending = true;
    const turns = this.#threads?.current;
    if (this.#server && turns?.hasUnconfirmed) {
      // A server that lives on could still read the mail after it has been given back.
      this.halt();
      await within(LAST_EVENTS_MS, this.#server.closed);
      turns.giveBack();
    }
    this.context.emit({ type: 'exited', exit });
  }
}
