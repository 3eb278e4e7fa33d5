import { stripVTControlCharacters } from 'node:util';
import { withoutControls } from '../system/controls.js';

/** Text that cannot drive a terminal: escape sequences go whole, then any control character that is left. */
export function printable(text: string): string {
  return withoutControls(stripVTControlCharacters(text));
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
