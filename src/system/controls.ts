import { stripVTControlCharacters } from 'node:util';

/** Drops control characters other than newline and tab. */
export function withoutControls(text: string): string {
  // Spelt out, since `\p{Cc}` would have every command open ICU's tables.
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '');
}

/** Text that cannot drive a terminal: escape sequences go whole, then any control character that is left. */
export function printable(text: string): string {
  return withoutControls(stripVTControlCharacters(text));
}
