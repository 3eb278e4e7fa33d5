import { stripVTControlCharacters } from 'node:util';

/** Drops control characters other than newline and tab. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Text that cannot drive a terminal: escape sequences go whole, then any control character that is left. */
export function printable(text: string): string {
  return withoutControls(stripVTControlCharacters(text));
}
