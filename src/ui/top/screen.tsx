import { constants } from 'node:os';
import { Writable } from 'node:stream';
import { render, type Instance } from 'ink';
import type { Frame } from './frame.js';
import { keyReader, type Key } from './keyboard.js';
import type { Size } from './layout.js';
import { View } from './view.js';

const CSI = '\x1b[';
/** The alternate screen, no wrapping, marked pastes and no cursor; then the reverse. */
const ENTER = `${CSI}?1049h${CSI}?7l${CSI}?2004h${CSI}?25l`;
const LEAVE = `${CSI}0m${CSI}?2004l${CSI}?7h${CSI}?25h${CSI}?1049l`;
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/**
 * The terminal, from construction until `close`. Ink draws into a stream of ours: on the real one it would erase the
 * scrollback with every full-height frame, and draw nothing where CI is set.
 */
export class Screen {
  readonly #keys = keyReader((key) => this.#frame && this.events.onKey(key));
  readonly #inkOutput = Object.assign(
    new Writable({ decodeStrings: false, write: (text: string, _, done) => done(void this.#show(text)) }),
    { columns: process.stdout.columns },
  );
  #ink?: Instance;
  #frame?: Frame;
  #shown: string[] = [];

  constructor(private readonly events: { onKey(key: Key): void; onResize(): void }) {
    process.stdout.on('resize', this.#onResize).write(ENTER);
    process.stdin.setRawMode(true).on('error', this.#onLost).on('end', this.#onLost).pipe(this.#keys);
    process.on('exit', this.#restore);
    for (const signal of SIGNALS) process.on(signal, this.#onSignal);
  }

  get size(): Size {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  draw(frame: Frame): void {
    this.#frame = frame;
    this.#inkOutput.columns = frame.size.width;
    const view = <View frame={frame} />;
    if (this.#ink) return this.#ink.rerender(view);
    this.#ink = render(view, {
      stdout: this.#inkOutput as NodeJS.WriteStream,
      // This makes Ink write each frame whole and at once, with no cursor movements.
      debug: true,
      patchConsole: false,
      isScreenReaderEnabled: false,
    });
  }

  close(): void {
    this.#restore();
    this.#ink?.unmount();
    process.stdout.off('resize', this.#onResize);
    process.stdin.unpipe(this.#keys).off('error', this.#onLost).off('end', this.#onLost).setRawMode(false).pause();
    process.off('exit', this.#restore);
    for (const signal of SIGNALS) process.off(signal, this.#onSignal);
  }

  /** Writes only the lines that have changed. */
  #show(text: string): void {
    if (!this.#frame || text === '') return;
    const { size, cursor } = this.#frame;
    const lines = text.split('\n').slice(0, size.height);
    const changes = lines.map((line, row) => (line === this.#shown[row] ? '' : `${CSI}${row + 1}H${CSI}2K${line}`));
    const caret = cursor ? `${CSI}${cursor.row + 1};${cursor.column + 1}H${CSI}?25h` : '';
    this.#shown = lines;
    process.stdout.write(`${CSI}?25l${changes.join('')}${caret}`);
  }

  readonly #onResize = (): void => {
    this.#shown = [];
    this.events.onResize();
  };

  readonly #restore = (): void => {
    // Ink draws once more as it ends, which must not reach the user's shell.
    this.#frame = undefined;
    process.stdout.write(LEAVE);
  };

  readonly #onSignal = (signal: NodeJS.Signals): void => process.exit(128 + constants.signals[signal]);
  readonly #onLost = (): void => this.#onSignal('SIGHUP');
}
