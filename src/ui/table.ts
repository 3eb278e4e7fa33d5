import { stripVTControlCharacters } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';
import textTable from 'text-table';

/** Aligned columns. Cells must be printable already, and of one line. */
export function table(rows: string[][], align: ('l' | 'r')[] = []): string {
  return textTable(rows, { align, stringLength: widthOf });
}

// string-width would be exact for joined emoji too, but loading it costs `members` a fifth of its time.
function widthOf(cell: string): number {
  // Combining accents take no column.
  return [...stripVTControlCharacters(cell).replace(/[\u0300-\u036f]/g, '')].reduce(
    (width, each) => width + eastAsianWidth(each.codePointAt(0) ?? 0),
    0,
  );
}
