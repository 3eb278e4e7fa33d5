import { printable } from '../system/controls.js';

export { printable };

/** For text that a person is to judge: what would drive a terminal, reorder the line or not show is spelt out. */
export function visible(text: string): string {
  // `DI` is what has no shape. The group is where that shapes an emoji, a keycap or a word of another script.
  // At the top of the file, every command would pay for parsing it.
  const unseen =
    /((?<=[^\p{ASCII}\p{DI}])(?:\ufe0f\u200d?|\u200c|\u200d)|\ufe0f(?=\u20e3))|(?![\n\t])[\p{Cc}\p{DI}\u2028\u2029]/gu;
  return text.replace(unseen, (hidden, shaping?: string) => {
    const code = (hidden.codePointAt(0) ?? 0).toString(16).padStart(4, '0');
    return shaping ?? (hidden === '\r' ? '\\r' : code.length > 4 ? `\\u{${code}}` : `\\u${code}`);
  });
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** Cuts text at a length, and says so where it does. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)}\n[… ${text.length - length} more characters cut]`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
