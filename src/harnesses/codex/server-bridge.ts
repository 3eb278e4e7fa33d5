import type { Socket } from 'node:net';
import type { Answer } from '../../protocol/request.js';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { signal } from '../../system/processes.js';
import { dial } from '../../transport/sockets.js';
import type { Bridge, BridgeContext, BridgeEvent, Child, Exit, Prompt, Screen } from '../bridge.js';
import { overSocket, type AppServer } from './app-server.js';
import { Approvals } from './approvals.js';
import { unsentIn } from './composer.js';
import { Subagents } from './subagents.js';
import { Threads } from './threads.js';
import type { Submit } from './turns.js';

const LISTEN_MS = 180_000;
const REDIAL_MS = 40;
const LAST_EVENTS_MS = 2000;
/** The menu is the TUI's own, and nothing that the server says closes it. */
const MENU_STAYS = 'The TUI still shows "Implement this plan?". Esc closes that menu.';

export interface Connection {
  server: AppServer;
  threads: Threads;
}

/** Runs an app-server for this agent alone. It has two clients: the bridge, and the TUI or the ACP adapter. */
export class ServerBridge implements Bridge {
  /** Sends mail in by way of the other client. */
  submit?: Submit;
  /** The adapter's bridge, which may have questions of its own. */
  other?: Pick<Bridge, 'answer'>;
  #socket?: Socket;
  #connection?: Connection & { approvals: Approvals; subagents: Subagents };
  #ending = false;

  static async start(context: BridgeContext, flags: string[]): Promise<ServerBridge> {
    const path = context.socketPath('codex');
    const child = await context.runPiped({
      program: context.program,
      args: ['app-server', '--listen', `unix://${path}`, ...flags],
      env: context.mcp.env,
    });
    child.stdout.resume();
    return new ServerBridge(context, child, path);
  }

  private constructor(
    private readonly context: BridgeContext,
    private readonly serverProcess: Child,
    readonly path: string,
  ) {
    void serverProcess.exited.then((exit) => this.endWith(exit));
  }

  /** Undefined if the server exits first. `attended` says that a person can answer its questions at a TUI. */
  async connect({ attended }: { attended: boolean }): Promise<Connection | undefined> {
    const deadline = performance.now() + LISTEN_MS;
    while (!(this.#socket = await dial(this.path))) {
      if (performance.now() > deadline) throw new Error(`it did not listen within ${LISTEN_MS / 1000} s`);
      if (await within(REDIAL_MS, this.serverProcess.exited)) return undefined;
    }
    const emit = (event: BridgeEvent): void => this.context.emit(event);
    const server = await overSocket(this.#socket, (error) =>
      emit({ type: 'fault', during: 'Reading an event', error }),
    );
    const threads = new Threads(server, this.context, (error) => this.fail(error));
    const agentThread = (): string | undefined => threads.current?.threadId;
    const approvals = new Approvals(server, emit, agentThread, attended);
    const ofSubagents = (event: BridgeEvent): void => {
      emit(event);
      // The host ends a turn that waited for them only now, and closes its requests.
      if (event.type === 'subagents' && event.running === 0) threads.review?.repeat();
    };
    const subagents = new Subagents(server, ofSubagents, agentThread);
    for (const part of [threads, approvals, subagents]) server.listen((call) => part.see(call));
    void server.closed.then((fault) => this.#onHangUp(fault));
    this.#connection = { server, threads, approvals, subagents };
    await server.initialize();
    return this.#connection;
  }

  async deliver(prompt: Prompt): Promise<void> {
    const threads = this.#connection?.threads;
    const turns = await threads?.settled();
    if (this.#ending || !turns) this.context.emit({ type: 'returned', ids: prompt.ids });
    else await threads?.deliver(turns, prompt, this.submit);
  }

  async interrupt(forMail?: boolean): Promise<void> {
    const { threads, subagents } = this.#connection ?? {};
    // Otherwise it would be put up again once the subagents have stopped.
    if (!forMail) threads?.review?.close();
    // As Esc does in the TUI. Otherwise the next turn would start the goal's loop again.
    if (!forMail) await threads?.current?.pauseGoal();
    await Promise.all([threads?.current?.interrupt(), !forMail && subagents?.interrupt()]);
  }

  async answer(key: string, answer: Answer): Promise<void> {
    const { approvals, threads } = this.#connection ?? {};
    if (approvals?.has(key)) await approvals.answer(key, answer);
    else if (threads?.review?.has(key)) {
      await threads.review.answer(answer);
      if (!this.other) this.context.emit({ type: 'notice', text: MENU_STAYS });
    } else if (this.other) await this.other.answer(key, answer);
    else throw new Error('Codex no longer waits for this answer.');
  }

  staysAwakeFor(screen: Screen | undefined): string | undefined {
    return (
      (screen && unsentIn(screen)) ?? (this.#connection?.threads.current?.hasGoal ? 'a wake-up of its own' : undefined)
    );
  }

  /** On SIGTERM the server would finish its turn first, tools and all. */
  halt(): void {
    signal(-this.serverProcess.pid, 'SIGKILL');
  }

  close(): void {
    this.#ending = true;
    this.#connection?.subagents.close();
    this.#socket?.destroy();
  }

  fail(error: unknown): void {
    // A lost connection is reported as the exit that caused it.
    if (this.#ending || isDisconnect(error)) return;
    this.context.emit({ type: 'broken', reason: `Talking to its app-server failed: ${messageOf(error)}.` });
  }

  /** The server and its other client each outlive the other, and the agent needs both. */
  async endWith(exit: Exit): Promise<void> {
    if (this.#ending) return;
    this.#ending = true;
    const { server, threads } = this.#connection ?? {};
    if (server && threads?.current?.hasUnconfirmed) {
      // A server that lives on could still read the mail after it has been given back.
      this.halt();
      await within(LAST_EVENTS_MS, server.closed);
      threads.current.giveBack();
    }
    this.context.emit({ type: 'exited', exit });
  }

  async #onHangUp(fault?: Error): Promise<void> {
    if (this.#ending || (await within(LAST_EVENTS_MS, this.serverProcess.exited))) return;
    this.#connection?.threads.current?.giveBack();
    this.fail(fault ?? new Error('it closed the connection'));
  }
}
