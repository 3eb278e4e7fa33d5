/* eslint-disable no-control-regex -- keys are control characters */

export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';
const KEY = /[\x1a\x1d]|\x1b\[[\d:;]{1,32}[u~]/g;
const UNFINISHED_KEY = /\x1b(\[[\d:;]{0,32})?$/;
const MODIFY_OTHER_KEYS = /^\x1b\[27;(?<modifiers>\d+);(?<code>\d+)~$/;
/** `base` is the key at that spot on a US keyboard. Event 3, a release, does not match. */
const KITTY = /^\x1b\[(?<code>\d+)(:\d*(:(?<base>\d+))?)?;(?<modifiers>\d+)(:[12])?(;[\d:]*)?u$/;
const CONTROL = 4;
const CAPS_AND_NUM_LOCK = 64 | 128;

/** What the scanner remembers between reads. */
export interface Scan {
  pasting: boolean;
  /** The end of the input so far, where that may be the start of a key. */
  tail: string;
  /** How much of the tail has been passed on already. */
  passed: number;
}

export const NEW_SCAN: Scan = { pasting: false, tail: '', passed: 0 };

export interface Scanned {
  scan: Scan;
  /** For the agent. */
  bytes: string;
  detach: boolean;
}

/** Looks for Ctrl-] outside a paste, however the reads are split. Half a key is held back until the next read. */
export function scanKeys({ pasting, tail, passed }: Scan, read: string): Scanned {
  const input = tail + read;
  for (const { 0: key, index } of input.matchAll(KEY)) {
    if (key === PASTE_START || key === PASTE_END) pasting = key === PASTE_START;
    else if (!pasting && isControl(']', key))
      return { scan: NEW_SCAN, bytes: input.slice(passed, index), detach: true };
  }
  const end = UNFINISHED_KEY.exec(input)?.index ?? input.length;
  const scan = { pasting, tail: input.slice(end), passed: Math.max(0, passed - end) };
  return { scan, bytes: input.slice(passed, end), detach: false };
}

/** Passes on what is held back, as it may be Esc itself. A key that it does begin is still recognised. */
export function releaseKeys(scan: Scan): Scanned {
  return { scan: { ...scan, passed: scan.tail.length }, bytes: scan.tail.slice(scan.passed), detach: false };
}

export function hasSuspendKey(bytes: string): boolean {
  return [...bytes.matchAll(KEY)].some(([key]) => isControl('z', key));
}

/** Whether a key is Ctrl with this character and nothing else, in any of the three encodings. */
function isControl(character: string, key: string): boolean {
  const wanted = character.charCodeAt(0);
  if (key.length === 1) return key.charCodeAt(0) === (wanted & 0x1f);
  const { code, base, modifiers } = (MODIFY_OTHER_KEYS.exec(key) ?? KITTY.exec(key))?.groups ?? {};
  // On a Latin layout the key at that spot is another shortcut, such as Ctrl-+.
  const pressed = Number(code) > 0x7f ? base : code;
  return Number(pressed) === wanted && ((Number(modifiers) - 1) & ~CAPS_AND_NUM_LOCK) === CONTROL;
}
