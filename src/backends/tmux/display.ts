import { statSync } from 'node:fs';
import { within } from '../../system/deferred.js';
import { findProgram, type Environment } from '../../system/programs.js';
import type { Display } from '../backend.js';
import { alertClients } from './alert.js';
import { disown, SHOW_ENVIRONMENT } from './identity.js';
import { tmuxPlace } from './place.js';
import { isServerGone, runTmux, socketOf, type Server } from './server.js';
import { statusOptions } from './status.js';
import type { TmuxCommand } from './syntax.js';

type Roster = Parameters<Display['update']>[0];

const COALESCE_MS = 100;
const CLOSE_MS = 2000;

/** One run of one server, and the options that it was last given. */
class Audience {
  #wanted: TmuxCommand[] = [];
  #sent = '[]';
  #pushes = Promise.resolve();
  /** A server that has ended leaves its socket behind. */
  #gone = false;

  constructor(
    readonly server: Server,
    readonly run: string,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Pushes go one at a time, and one that had to wait sends only the latest options. */
  push(commands: TmuxCommand[]): Promise<void> {
    this.#wanted = commands;
    return (this.#pushes = this.#pushes.then(() => this.#send()));
  }

  get isUp(): boolean {
    return !this.#gone;
  }

  async #send(): Promise<void> {
    const wanted = JSON.stringify(this.#wanted);
    if (this.#gone || wanted === this.#sent) return;
    this.#sent = wanted;
    try {
      await disown(this.server, await runTmux(this.server, [...this.#wanted, SHOW_ENVIRONMENT]));
    } catch (error) {
      if (isServerGone(error)) this.#gone = true;
      else this.onFault(error);
    }
  }
}

/** Keeps the `@nexus…` options of every server with an agent or a viewer current, and carries alerts there. */
export class TmuxDisplay implements Display {
  readonly #audiences = new Map<string, Audience>();
  #roster: Roster = () => ({ agents: [], places: [] });
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(private readonly onFault: (error: unknown) => void) {}

  noticeViewer(env: Environment): void {
    if (this.#include(socketOf(env), () => findProgram('tmux', env))) this.#schedule();
  }

  update(roster: Roster): void {
    this.#roster = roster;
    this.#schedule();
  }

  async alert(text: string, how: { message: boolean; bell: boolean }): Promise<number> {
    if (this.#closed || !(how.message || how.bell)) return 0;
    // Now, so that the jump key already leads to the agent that the alert names.
    this.#refresh();
    const servers = [...this.#audiences.values()].flatMap(({ isUp, server }) => (isUp ? server : []));
    const told = await Promise.all(alertClients(servers, text, how).map((each) => each.catch(this.onFault)));
    return told.reduce<number>((sum, clients) => sum + (clients ?? 0), 0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    const unset = Object.keys(statusOptions([], '')).map((name) => ['set-option', '-gu', name]);
    await within(CLOSE_MS, Promise.all([...this.#audiences.values()].map((audience) => audience.push(unset))));
  }

  #schedule(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.#refresh(), COALESCE_MS).unref();
  }

  #refresh(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { agents, places, tasks } = this.#roster();
    const programs = new Map([...this.#audiences].map(([socket, { server }]) => [socket, server.program]));
    for (const { program, socket, pane } of places.flatMap((place) => tmuxPlace.safeParse(place).data ?? [])) {
      programs.set(socket, program).set(pane?.socket ?? socket, program);
    }
    for (const [socket, program] of programs) this.#include(socket, () => program);
    for (const [socket, audience] of this.#audiences) {
      void audience.push(
        Object.entries(statusOptions(agents, socket, tasks)).map((pair) => ['set-option', '-g', ...pair]),
      );
    }
  }

  /** True for a server that is new to us. */
  #include(socket: string, findTmux: () => string | undefined): boolean {
    const run = runOf(socket);
    if (run === this.#audiences.get(socket)?.run) return false;
    this.#audiences.delete(socket);
    const program = run && findTmux();
    if (program) this.#audiences.set(socket, new Audience({ program, socket }, run, this.onFault));
    return Boolean(program);
  }
}

/** Tells one run of a server from the next without starting a process: each makes its socket anew. */
function runOf(socket: string): string | undefined {
  try {
    const { ino, mtimeMs } = statSync(socket);
    return `${ino}:${mtimeMs}`;
  } catch {
    return undefined;
  }
}
