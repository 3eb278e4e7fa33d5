import serialize from '@xterm/addon-serialize';
import unicode from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import type { Screen as Rows } from '../../harnesses/bridge.js';
import type { Size } from '../../protocol/terminal.js';
import { Modes } from './modes.js';
import { CLEAR, CSI, splitUnfinished } from './sequences.js';

const HISTORY_LINES = 1000;
const LAST_LINES = 50;
const TO_ALTERNATE = `${CSI}?1049h`;

/** Takes each piece of output just as the screen shows it, with the screen's answers to the queries in it. */
export type OnShown = (output: string, answers: string) => void;

/** What the agent's terminal shows, whether or not anyone is looking. */
export class Screen {
  readonly #terminal: xterm.Terminal;
  readonly #serializer = new serialize.SerializeAddon();
  readonly #modes = new Modes();
  #unfinished = '';
  #answers = '';

  constructor(
    { columns, rows }: Size,
    private readonly onShown: OnShown,
  ) {
    const options = { scrollback: HISTORY_LINES, allowProposedApi: true, logLevel: 'off' } as const;
    this.#terminal = new xterm.Terminal({ cols: columns, rows, ...options });
    this.#terminal.loadAddon(this.#serializer);
    // Without it an emoji counts as one column.
    this.#terminal.loadAddon(new unicode.Unicode11Addon());
    this.#terminal.unicode.activeVersion = '11';
    this.#terminal.onData((answer) => (this.#answers += answer));
  }

  get size(): Size {
    return { columns: this.#terminal.cols, rows: this.#terminal.rows };
  }

  resize({ columns, rows }: Size): void {
    this.#terminal.resize(columns, rows);
    this.#modes.resized();
  }

  /** Resolves once the output, and all before it, is on the screen. */
  write(output: string): Promise<void> {
    const [whole, unfinished] = splitUnfinished(this.#unfinished + output);
    this.#unfinished = unfinished;
    return new Promise((resolve) => {
      this.#terminal.write(whole, () => {
        this.#modes.track(whole);
        this.onShown(whole, this.#answers);
        this.#answers = '';
        resolve();
      });
    });
  }

  /** Takes away all that a program has left behind. */
  async clear(): Promise<void> {
    this.#unfinished = '';
    await this.write(this.#modes.undo() + CLEAR);
    this.#terminal.clear();
  }

  /** What draws the screen in an empty terminal, with its modes and its cursor. */
  drawing(): string {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    // The serializer would carry the colours of the moment over to the start of the alternate screen.
    const text = this.#serializer
      .serialize({ scrollback: 0, excludeModes: true })
      .replace(TO_ALTERNATE, `${CSI}0m${TO_ALTERNATE}`);
    return `${this.#modes.restore(text)}${CSI}${cursorY + 1};${cursorX + 1}H`;
  }

  rows(): Rows {
    const { baseY, cursorX, cursorY } = this.#terminal.buffer.active;
    const lines = Array.from({ length: this.#terminal.rows }, (_, row) => this.#styled(baseY + row));
    return { lines, cursor: { column: cursorX, row: cursorY } };
  }

  /** The lines that have scrolled off the top, with their colours. */
  history(): string {
    const end = this.#terminal.buffer.normal.baseY - 1;
    if (end < 0) return '';
    return `${this.#serializer.serialize({ range: { start: 0, end }, excludeModes: true, excludeAltBuffer: true })}\r\n`;
  }

  /** The last lines as plain text, joined where they wrapped. */
  lastLines(): string {
    const buffer = this.#terminal.buffer.active;
    let text = '';
    for (let row = 0; row < buffer.length; row++) {
      const line = buffer.getLine(row);
      text += (line?.isWrapped ? '' : '\n') + (line?.translateToString(true) ?? '');
    }
    return text.trim().split('\n').slice(-LAST_LINES).join('\n');
  }

  /** The serializer cannot give one row of the alternate screen. */
  #styled(row: number): string {
    const line = this.#terminal.buffer.active.getLine(row);
    let [text, style] = ['', ''];
    for (let column = 0; column < this.#terminal.cols; column++) {
      const cell = line?.getCell(column);
      if (!cell?.getWidth()) continue;
      const now = styleOf(cell);
      text += (now === style ? '' : `${CSI}0${now}m`) + (cell.getChars() || ' ');
      style = now;
    }
    return style ? `${text}${CSI}0m` : text.trimEnd();
  }
}

/** As much as tells a hint from what a person has typed. */
function styleOf(cell: xterm.IBufferCell): string {
  const colour = cell.getFgColor();
  const rgb = `;38;2;${colour >> 16};${(colour >> 8) & 255};${colour & 255}`;
  const foreground = cell.isFgDefault() ? '' : cell.isFgRGB() ? rgb : `;38;5;${colour}`;
  return `${cell.isDim() ? ';2' : ''}${cell.isInverse() ? ';7' : ''}${foreground}`;
}
