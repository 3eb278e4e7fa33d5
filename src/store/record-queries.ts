// Passes over a whole record. They yield undefined for each line that gives nothing, so that a caller can take turns.
import type { Row } from '../protocol/row.js';
import { textOfRow } from '../protocol/row-text.js';
import { linesForward } from './lines.js';
import { checkRecordFormat, parseRow } from './record.js';

/** The rows from an offset on. A line without the clue is not even parsed. */
export function* scanRecord(
  path: string,
  { from = 0, clue }: { from?: number; clue?: RegExp } = {},
): Generator<Row | undefined> {
  checkRecordFormat(path);
  for (const { text } of linesForward(path, from)) yield !clue || clue.test(text) ? parseRow(text) : undefined;
}

/** The rows that hold a text, in any letter case. */
export function* searchRecord(path: string, text: string, since = 0): Generator<Row | undefined> {
  const wanted = text.toLowerCase();
  const clue = new RegExp(
    JSON.stringify(text)
      .slice(1, -1)
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
    'i',
  );
  for (const row of scanRecord(path, { clue })) {
    yield row && Date.parse(row.at) >= since && textOfRow(row).toLowerCase().includes(wanted) ? row : undefined;
  }
}
