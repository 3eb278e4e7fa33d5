import type { Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';
import { indent } from '../text/words.js';

/** One thing that `nexus doctor` found. */
export interface Finding {
  check: string;
  status: 'ok' | 'warning' | 'error';
  message: string;
  /** Null when all is well. */
  fix: string | null;
}

export function findingsTable(findings: Finding[], paint: Paint): string {
  const marks = { ok: paint('green', '✓'), warning: paint('yellow', '!'), error: paint('red', '✗') };
  const lines = findings.map(({ check, status, message, fix }) => {
    const text = indent(printable(fix ? `${message}\n${fix}` : message), '    ').trimStart();
    return `${marks[status]} ${paint('bold', check)}: ${text}`;
  });
  return lines.join('\n');
}
