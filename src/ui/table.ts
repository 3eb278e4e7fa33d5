import { stripVTControlCharacters } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';
import textTable from 'text-table';
import type { Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';

/** Aligned columns. Cells must be printable already, and of one line. */
export function table(rows: string[][], align: ('l' | 'r')[] = []): string {
  return textTable(rows, { align, stringLength: widthOf });
}

/** A name and its value to a row. What has no value is left out. */
export function factTable(facts: Record<string, string | number | false | null | undefined>, paint: Paint): string {
  const rows = Object.entries(facts).flatMap(([key, value]) => {
    const lines = value ? printable(String(value)).split('\n') : [];
    return lines.map((line, index) => [index === 0 ? paint('dim', key) : '', line]);
  });
  return table(rows);
}

// string-width would be exact for joined emoji too, but loading it costs `members` a fifth of its time.
function widthOf(cell: string): number {
  // Combining accents take no column.
  return [...stripVTControlCharacters(cell).replace(/[\u0300-\u036f]/g, '')].reduce(
    (width, each) => width + eastAsianWidth(each.codePointAt(0) ?? 0),
    0,
  );
}
