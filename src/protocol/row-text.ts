import type { Row } from './row.js';

/** The words of a row, which is what `search` looks through. */
export function textOfRow(row: Row): string {
  switch (row.kind) {
    case 'tool':
      return [...new Set([row.title, ...Object.values(row.input), row.output])]
        .filter((part) => typeof part === 'string')
        .join('\n');
    case 'plan':
      return row.entries.map(({ text }) => text).join('\n');
    case 'command':
      return row.name;
    case 'turn_end':
      return row.error?.message ?? '';
    default:
      return row.text;
  }
}

/** Deltas and running tools are never stored. */
export function isLiveOnly(row: Row): boolean {
  return row.kind === 'delta' || (row.kind === 'tool' && row.status === 'running');
}
