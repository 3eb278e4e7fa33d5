/* eslint-disable no-control-regex -- escape sequences are made of control characters */
import { BEL, CSI, ESC, OSC } from './sequences.js';

const SEQUENCE = /\x1b(\[[0-?]*[ -/]*[hlmqru]|\][^\x07\x1b]*(\x07|\x1b\\)|\([0B]|[=>c])/g;
const PRIVATE_MODES = /^\x1b\[\?([\d;]+)([hl])$/;
const KEYBOARD = /^\x1b\[([<=>])(\d*)(?:;(\d))?u$/;

const ALTERNATE_SCREEN = [47, 1047, 1049];
/** Line wrap, the cursor, and the wheel as arrow keys. */
const USUALLY_ON = [7, 25, 1007];
const MOUSE = [9, 1000, 1002, 1003, 1005, 1006, 1015, 1016];
/** Cursor keys, reverse video, reverse wrap, keypad, focus, paste, synchronised output, graphemes, theme and size. */
const USUALLY_OFF = [1, 5, 45, 66, 1004, 2004, 2026, 2027, 2031, 2048, ...MOUSE];
const DEEPEST_KEYBOARD_STACK = 16;

const WHOLE_REGION = `${CSI}r`;

/** Each other setting, with what undoes it. */
const SETTINGS: [RegExp, string][] = [
  [/^\x1b\[\d* q$/, `${CSI}0 q`], // cursor shape
  [/^\x1b\[>4(;\d*)?m$/, `${CSI}>4;0m`], // modifyOtherKeys
  [/^\x1b\[[\d;]*r$/, WHOLE_REGION],
  [/^\x1b\[4[hl]$/, `${CSI}4l`], // insertion
  [/^\x1b[=>]$/, `${ESC}>`], // keypad
  [/^\x1b\(/, `${ESC}(B`], // line drawing
  [/^\x1b\][02];/, `${OSC}2;${BEL}`], // title
  [/^\x1b\]8;/, `${OSC}8;;${BEL}`], // link
  [/^\x1b\]9;4;/, `${OSC}9;4;0${BEL}`], // progress
  [/^\x1b\](10;[^?]|110\b)/, `${OSC}110${BEL}`], // text colour
  [/^\x1b\](11;[^?]|111\b)/, `${OSC}111${BEL}`], // background colour
  [/^\x1b\](12;[^?]|112\b)/, `${OSC}112${BEL}`], // cursor colour
];

/** What a program's output has changed in a terminal, apart from its text. It does no input or output. */
export class Modes {
  /** The last sequence for each setting, in the order written, under the sequence that undoes it. */
  readonly #settings = new Map<string, string>();
  /** The kitty protocol keeps a stack of keyboard flags for each screen. */
  #keyboards = { normal: [] as number[], alternate: [] as number[] };
  #screen: 'normal' | 'alternate' = 'normal';

  /** Takes output that does not end inside a sequence. */
  track(output: string): void {
    for (const [sequence] of output.matchAll(SEQUENCE)) {
      const [, modes, switched] = PRIVATE_MODES.exec(sequence) ?? [];
      const [, change, amount, how] = KEYBOARD.exec(sequence) ?? [];
      if (modes) for (const mode of modes.split(';')) this.#switch(Number(mode), switched === 'h');
      else if (change) this.#changeKeyboard(change, Number(amount), Number(how ?? 1));
      else if (sequence === `${ESC}c`) this.#forget();
      else this.#note(SETTINGS.find(([pattern]) => pattern.test(sequence))?.[1], sequence);
    }
  }

  /** A terminal drops its scroll region when its size changes. */
  resized(): void {
    this.#settings.delete(WHOLE_REGION);
  }

  /** Adds the modes to a drawing, which switches to the alternate screen itself. It may move the cursor. */
  restore(drawing: string): string {
    const push = (stack: number[]): string => stack.map((flags) => `${CSI}>${flags}u`).join('');
    const { normal, alternate } = this.#keyboards;
    const onAlternate = this.#screen === 'alternate' ? push(alternate) : '';
    return push(normal) + drawing + onAlternate + [...this.#settings.values()].join('');
  }

  /** What takes a terminal back to its usual modes. Those that the program never touched stay as they are. */
  undo(): string {
    const pop = (stack: number[]): string => (stack.length > 0 ? `${CSI}<${stack.length}u` : '');
    const { normal, alternate } = this.#keyboards;
    const changed = [...this.#settings].filter(([usual, last]) => usual !== last).map(([usual]) => usual);
    const toNormal = this.#screen === 'alternate' ? `${pop(alternate)}${CSI}?1049l` : '';
    // Resetting the scroll region moves the cursor.
    const usual = changed.join('').replace(WHOLE_REGION, `${ESC}7${WHOLE_REGION}${ESC}8`);
    return `${toNormal}${pop(normal)}${usual}${CSI}0m`;
  }

  #switch(mode: number, on: boolean): void {
    const sequence = `${CSI}?${mode}${on ? 'h' : 'l'}`;
    if (ALTERNATE_SCREEN.includes(mode)) this.#screen = on ? 'alternate' : 'normal';
    else if (USUALLY_ON.includes(mode)) this.#note(`${CSI}?${mode}h`, sequence);
    else if (USUALLY_OFF.includes(mode)) this.#note(`${CSI}?${mode}l`, sequence);
  }

  #changeKeyboard(change: string, amount: number, how: number): void {
    const stack = this.#keyboards[this.#screen];
    if (change === '<') stack.length = Math.max(0, stack.length - (amount || 1));
    else if (change === '>') stack.push(amount);
    else {
      const flags = stack.pop() ?? 0;
      stack.push(how === 2 ? flags | amount : how === 3 ? flags & ~amount : amount);
    }
    if (stack.length > DEEPEST_KEYBOARD_STACK) stack.shift();
  }

  #note(usual: string | undefined, sequence: string): void {
    if (usual === undefined) return;
    this.#settings.delete(usual);
    this.#settings.set(usual, sequence);
  }

  #forget(): void {
    this.#settings.clear();
    this.#keyboards = { normal: [], alternate: [] };
    this.#screen = 'normal';
  }
}
