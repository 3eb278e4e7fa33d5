// The end of a record, kept small however much an agent writes.
import type { Row } from '../../protocol/row.js';
import { isLiveOnly } from '../../protocol/row-text.js';
import type { Paint } from '../../text/paint.js';
import { clip } from '../../text/strings.js';
import { Transcript } from '../../text/transcript.js';
import { wrap } from './cells.js';

export const MOST_ROWS = 200;
export const MOST_CHARACTERS = 6000;

/** Deltas grow one row, and a live row gives way to the stored row that finishes it. */
export function withRow(rows: Row[], row: Row): Row[] {
  const last = rows.at(-1);
  if (row.kind === 'delta' && last?.kind === 'delta' && last.of === row.of) {
    return rows.with(-1, trimmed({ ...last, text: last.text + row.text }));
  }
  return [...rows.filter((earlier) => !replaces(row, earlier)), trimmed(row)].slice(-MOST_ROWS);
}

/** The record's last lines at a width. Only the rows that those need are laid out. */
export function lastLines(rows: Row[], agent: string, size: { width: number; lines: number }, paint: Paint): string[] {
  const transcript = new Transcript(agent, paint);
  const text = rows.slice(-size.lines).map((row) => transcript.add(asFinished(row)));
  const lines: string[] = [];
  for (const line of text.join('').split('\n').slice(0, -1).reverse()) {
    if (lines.length < size.lines) lines.unshift(...wrap(line, size.width));
  }
  return lines.slice(-size.lines);
}

function replaces(row: Row, earlier: Row): boolean {
  if (!isLiveOnly(earlier)) return false;
  if (row.kind === 'turn_end') return true;
  return earlier.kind === 'tool'
    ? row.kind === 'tool' && row.id === earlier.id
    : earlier.kind === 'delta' && earlier.of === row.kind;
}

function trimmed(row: Row): Row {
  // A slice alone would keep the whole string alive.
  const copy = (text: string): string => structuredClone(text);
  if (row.kind === 'tool') {
    const start = (text: string): string => copy(clip(text, MOST_CHARACTERS));
    return { ...row, input: {}, title: start(row.title), output: start(row.output), diff: row.diff && start(row.diff) };
  }
  if (!('text' in row) || row.text.length <= MOST_CHARACTERS) return row;
  return { ...row, text: copy(`…${row.text.slice(1 - MOST_CHARACTERS)}`) };
}

function asFinished(row: Row): Row {
  return row.kind === 'delta' ? { ...row, kind: row.of } : row;
}
