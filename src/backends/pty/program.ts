import { closeSync, constants as files, openSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { spawn, type IPty } from 'node-pty';
import type { Command } from '../../harnesses/bridge.js';
import { codeOf } from '../../protocol/errors.js';
import { deferred } from '../../system/deferred.js';
import { signal } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import type { Ending, Size } from '../../protocol/terminal.js';
import { hasSuspendKey } from './keys.js';

const TERM = 'xterm-256color';
/** These describe the terminal that the agent was launched from. */
const OUTER_TERMINAL = ['TMUX', 'TMUX_PANE', 'STY', 'COLUMNS', 'LINES'];
const MOST_UNSHOWN = 256 * 1024;
const WRITE_BYTES = 4096;
const WRITE_RETRY_MS = 5;
const CONTINUE_AFTER_MS = [100, 500, 2000, 8000];

/** node-pty has these on Unix, but does not declare them. */
type UnixPty = IPty & { fd: number; ptsName: string };

/** One program on a pseudo-terminal of its own. */
export class Program {
  readonly #ended = deferred<Ending>();
  readonly ended = this.#ended.promise;
  readonly #pty: UnixPty;
  #running = true;
  #unshown = 0;
  #unread = '';

  constructor({ program, args, env, cwd }: Required<Command>, size: Size, show: (output: string) => Promise<void>) {
    const options = { name: TERM, cols: size.columns, rows: size.rows, cwd, env: withoutOuterTerminal(env) };
    this.#pty = spawn(program, args, options) as UnixPty;
    // If the program were the last to hold its side open, what it wrote just before exiting would be lost.
    const programSide = openSync(this.#pty.ptsName, files.O_RDWR | files.O_NOCTTY);
    this.#pty.onData((output) => void this.#pace(output.length, show(output)));
    this.#pty.onExit(({ exitCode, signal: number }) => {
      this.#running = false;
      closeSync(programSide);
      const name = Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
      this.#ended.resolve(name ? { code: null, signal: name } : { code: exitCode, signal: null });
    });
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** Takes one character to a byte. */
  type(bytes: string): void {
    const waiting = this.#unread !== '';
    this.#unread += bytes;
    if (!waiting) this.#writeUnread();
    if (hasSuspendKey(bytes)) this.#continueSoon();
  }

  /** Answers a query, unless the program has stopped reading: answers must not pile up. */
  answer(bytes: string): void {
    if (this.#unread === '') this.type(bytes);
  }

  resize({ columns, rows }: Size): void {
    try {
      if (this.#running) this.#pty.resize(columns, rows);
    } catch {
      // The terminal closes a moment before the exit is reported.
    }
  }

  hangUp(): void {
    if (this.#running) this.#pty.kill('SIGHUP');
  }

  /** A program that writes faster than the screen can follow has to wait. */
  async #pace(length: number, shown: Promise<void>): Promise<void> {
    this.#unshown += length;
    if (this.#unshown > MOST_UNSHOWN) this.#pty.pause();
    await shown;
    this.#unshown -= length;
    if (this.#unshown <= MOST_UNSHOWN) this.#pty.resume();
  }

  /** node-pty's own `write` keeps a core busy for as long as the program does not read. */
  #writeUnread(): void {
    try {
      while (this.#running && this.#unread !== '') {
        const written = writeSync(this.#pty.fd, Buffer.from(this.#unread.slice(0, WRITE_BYTES), 'latin1'));
        this.#unread = this.#unread.slice(written);
      }
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') setTimeout(() => this.#writeUnread(), WRITE_RETRY_MS);
    }
  }

  /**
   * After Ctrl-Z a TUI waits for a shell to continue it, and there is none. Nothing shows when it has begun to wait,
   * so the signal is repeated; it does no harm to a program that runs.
   */
  #continueSoon(): void {
    for (const ms of CONTINUE_AFTER_MS) setTimeout(() => this.#running && signal(-this.pid, 'SIGCONT'), ms).unref();
  }
}

function withoutOuterTerminal(env: Environment): Environment {
  const outer = [...OUTER_TERMINAL, ...(env.TERM_PROGRAM === 'tmux' ? ['TERM_PROGRAM', 'TERM_PROGRAM_VERSION'] : [])];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !outer.includes(name)));
}
