import { printable } from '../system/controls.js';

export { printable };

/** For text that a person is to judge: what would drive a terminal or reorder the line is spelt out, not dropped. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (hidden) =>
    hidden === '\r' ? '\\r' : `\\u${hidden.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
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
