import { spawnSync } from 'node:child_process';
import { Size } from '../../protocol/terminal.js';
import { Modes } from './modes.js';
import { CLEAR, CSI } from './sequences.js';

const SAVE_TITLE = `${CSI}22;0t`;
const RESTORE_TITLE = `${CSI}23;0t`;

export interface TerminalEvents {
  /** One character to a byte. */
  onKeys: (bytes: string) => void;
  onResize: (size: Size) => void;
  onLost: () => void;
}

/** The user's terminal, on loan to an agent. It tracks the modes itself, so it can undo them after any death. */
export class UserTerminal {
  #modes = new Modes();
  #released = false;
  readonly #onKeys = (bytes: Buffer): void => this.events.onKeys(bytes.toString('latin1'));
  readonly #onResize = (): void => this.events.onResize(this.size);

  constructor(private readonly events: TerminalEvents) {
    const onLost = (): void => events.onLost();
    process.stdout.on('error', onLost).on('resize', this.#onResize);
    process.stdin.on('error', onLost).on('end', onLost).setRawMode(true).on('data', this.#onKeys).resume();
    // Node's raw mode still turns a line feed into a new line, and TUIs use it to move straight down.
    // Leaving raw mode undoes this too.
    spawnSync('/bin/stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
    this.show(SAVE_TITLE + this.#scrollAway());
  }

  get size(): Size {
    return Size.parse({ columns: process.stdout.columns, rows: process.stdout.rows });
  }

  show(output: string): void {
    if (this.#released) return;
    this.#modes.track(output);
    process.stdout.write(output);
  }

  redraw(history: string, drawing: string): void {
    this.show(this.#modes.undo() + CLEAR);
    this.#modes = new Modes();
    this.show((history && `${history}${CSI}0m${this.#scrollAway()}`) + drawing);
  }

  /** Writes over the last row, and leaves the rest of the screen to be read. */
  banner(line: string): void {
    const { columns, rows } = this.size;
    // The end of a synchronised update may be among what has not come.
    this.show(`${CSI}?2026l${CSI}${rows}H${CSI}0;7m${` ${line}`.padEnd(columns).slice(0, columns)}${CSI}0m\r`);
  }

  forgetHistory(): void {
    this.show(`${this.#modes.undo()}${CLEAR}${CSI}3J`);
  }

  /** Hands the terminal back in its usual modes, with a last line. */
  release(line: string): void {
    this.show(`${this.#modes.undo()}${RESTORE_TITLE}\r\n${CSI}J${line}\r\n`);
    this.#released = true;
    process.stdout.off('resize', this.#onResize);
    process.stdin.off('data', this.#onKeys).setRawMode(false).pause();
  }

  /** Empties the screen by moving the lines above the cursor into the scrollback. */
  #scrollAway(): string {
    return '\n'.repeat(this.size.rows - 1) + CLEAR;
  }
}
