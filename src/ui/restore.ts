import { labelOf } from '../protocol/names.js';
import type { CutTurn, Restored } from '../protocol/restore.js';
import { restoreSummary } from '../text/restore.js';
import { oneLine } from '../text/strings.js';
import { sentence } from '../text/words.js';
import { table } from './table.js';

const DONE = { restored: 'restored', running: 'back already', asleep: 'asleep', failed: 'failed' };
const PLANNED = { ...DONE, restored: 'to restore' };

export function restoreLines(entries: Restored[], isPlan: boolean): string {
  if (entries.length === 0) return 'There is nothing to restore.';
  const rows = entries.map((entry) => {
    const { outcome, paused, cut, error } = entry;
    const label = labelOf(entry);
    const failure = error && `${sentence(oneLine(error))} Restore again, or give it up with "nexus stop ${label}".`;
    const state = (isPlan ? PLANNED : DONE)[outcome] + (paused ? ', paused' : '');
    return [label, state, [failure, cut && aboutCut(cut, label)].filter(Boolean).join(' ')];
  });
  return `${table(rows)}\n${restoreSummary(entries, isPlan ? 'Would restore' : undefined)}`;
}

function aboutCut({ turn, deadLetters, task, isLast }: CutTurn, label: string): string {
  const cut = `Turn ${turn} was cut short.`;
  if (task) return `${cut} Its task ${task} goes on by itself.`;
  if (deadLetters.length > 0) return `${cut} Send its mail again with "nexus retry ${label}".`;
  return isLast ? `${cut} It has no mail to retry, so tell ${label} to go on.` : `${cut} It has had another since.`;
}
