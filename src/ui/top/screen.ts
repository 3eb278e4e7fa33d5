import { constants } from 'node:os';
import { cut } from './cells.js';
import { EDGE, type Frame } from './frame.js';
import { keyReader, type Key } from './keyboard.js';
import type { Size } from './layout.js';

const CSI = '\x1b[';
/** The alternate screen, no wrapping, marked pastes and no cursor; then the reverse. */
const ENTER = `${CSI}?1049h${CSI}?7l${CSI}?2004h${CSI}?25l`;
const LEAVE = `${CSI}0m${CSI}?2004l${CSI}?7h${CSI}?25h${CSI}?1049l`;
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** The terminal, from construction until `close`. `onBlank` asks for a frame, after a resize or a suspension. */
export class Screen {
  readonly #keys = keyReader((key) => this.#onKey(key));
  /** Absent while the terminal is not ours. */
  #shown?: Pick<Frame, 'lines' | 'cursor'>;

  constructor(private readonly events: { onKey(key: Key): void; onBlank(): void }) {
    this.#open();
  }

  get size(): Size {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  /** Writes only the lines that have changed. */
  draw({ lines, cursor }: Frame): void {
    const [shown, { width, height }] = [this.#shown, this.size];
    if (!shown) return;
    const changes = lines
      .slice(0, height)
      .map((line, row) => (line === shown.lines[row] ? '' : `${at(row, 0)}${CSI}2K${cut(line, width - 2 * EDGE)}`))
      .join('');
    if (!changes && cursor?.column === shown.cursor?.column) return;
    this.#shown = { lines, cursor };
    process.stdout.write(`${CSI}?25l${changes}${cursor ? `${at(cursor.row, cursor.column)}${CSI}?25h` : ''}`);
  }

  close(): void {
    this.#restore();
    process.stdout.off('resize', this.#onResize);
    process.stdin.unpipe(this.#keys).off('error', this.#onLost).off('end', this.#onLost).setRawMode(false).pause();
    process.off('exit', this.#restore).off('uncaughtExceptionMonitor', this.#restore).off('SIGTSTP', this.#suspend);
    for (const signal of SIGNALS) process.off(signal, this.#onSignal);
  }

  #open(): void {
    // This comes first: it stops a job in the background before that can draw over the shell.
    process.stdin.on('error', this.#onLost).on('end', this.#onLost).setRawMode(true).pipe(this.#keys);
    process.stdout.on('resize', this.#onResize).write(ENTER);
    this.#shown = { lines: [] };
    // A crash is reported before the exit, and its words would vanish with the alternate screen.
    process.on('exit', this.#restore).on('uncaughtExceptionMonitor', this.#restore).on('SIGTSTP', this.#suspend);
    for (const signal of SIGNALS) process.on(signal, this.#onSignal);
  }

  #onKey(key: Key): void {
    if (!this.#shown) return;
    if (key.name === 'ctrl-z') this.#suspend();
    else this.events.onKey(key);
  }

  /** Stops the whole job, as the terminal would. Where no shell could continue it, the system ignores the signal. */
  readonly #suspend = (): void => {
    this.close();
    process.kill(0, 'SIGTSTP');
    this.#open();
    // A stopped job is not told of a resize.
    process.kill(process.pid, 'SIGWINCH');
    this.events.onBlank();
  };

  readonly #onResize = (): void => {
    this.#shown = { lines: [] };
    this.events.onBlank();
  };

  readonly #restore = (): void => {
    if (this.#shown) process.stdout.write(LEAVE);
    this.#shown = undefined;
  };

  readonly #onSignal = (signal: NodeJS.Signals): void => process.exit(128 + constants.signals[signal]);
  readonly #onLost = (): void => this.#onSignal('SIGHUP');
}

function at(row: number, column: number): string {
  return `${CSI}${row + 1};${EDGE + column + 1}H`;
}
