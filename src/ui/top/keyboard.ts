import type { Key as InkKey } from 'ink';
import { withoutControls } from '../../system/text.js';

/** `name` is the character, or such as `enter`, `pageUp` or `ctrl-u`. `text` is what the key would type. */
export interface Key {
  name: string;
  text?: string;
}

const NAMES: Partial<Record<keyof InkKey, string>> = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageUp',
  pageDown: 'pageDown',
  home: 'home',
  end: 'end',
  escape: 'escape',
  return: 'enter',
  tab: 'tab',
  backspace: 'backspace',
  // Ink's name for the byte that most Backspace keys send.
  delete: 'backspace',
};
const CONTROLS: Record<string, string> = { '\r': 'enter', '\n': 'enter', '\t': 'tab', '\x7f': 'backspace' };
const [PASTE_START, PASTE_END] = ['[200~', '[201~'];

/** Turns Ink's input into single keys. A paste becomes one key that only types, so none of it is a command. */
export class Keyboard {
  #pasted?: string;

  read(input: string, flags: Partial<InkKey>): Key[] {
    if (this.#pasted !== undefined) return this.#readPaste(this.#pasted, flags.tab ? '\t' : input);
    if (input === PASTE_START) {
      this.#pasted = '';
      return [];
    }
    const [, name] = Object.entries(NAMES).find(([flag]) => flags[flag as keyof InkKey]) ?? [];
    if (name) return [{ name }];
    if (flags.ctrl) return [{ name: `ctrl-${input}` }];
    // Keys that arrive together reach us as one string.
    return flags.meta ? [] : [...input].map(keyOf);
  }

  #readPaste(pasted: string, input: string): Key[] {
    this.#pasted = input === PASTE_END ? undefined : pasted + input;
    return input === PASTE_END ? [{ name: 'paste', text: withoutControls(pasted.replace(/\r\n?/g, '\n')) }] : [];
  }
}

function keyOf(character: string): Key {
  if (character >= ' ' && character !== '\x7f') return { name: character, text: withoutControls(character) };
  return { name: CONTROLS[character] ?? `ctrl-${String.fromCharCode(character.charCodeAt(0) + 0x60)}` };
}
