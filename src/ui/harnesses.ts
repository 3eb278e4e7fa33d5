import type { AvailableHarness, AvailableHarnesses } from '../protocol/adding.js';
import type { HarnessInfo } from '../protocol/harness-info.js';
import type { Paint } from '../text/paint.js';
import { oneLine, printable } from '../text/strings.js';
import { table } from './table.js';

export function modesOf({ headed, headless }: { headed: boolean; headless: boolean }): string {
  return [headed && 'headed', headless && 'headless'].filter(Boolean).join(', ') || '-';
}

export function harnessTable(harnesses: HarnessInfo[], paint: Paint): string {
  const isUsable = ({ headed, headless }: HarnessInfo): boolean => headed || headless;
  const status = (harness: HarnessInfo): string => {
    const { error, installed, missing } = harness;
    if (error) return paint('red', isUsable(harness) ? 'invalid; the last good version is in use' : 'invalid');
    if (!installed) return paint('dim', 'not installed');
    return missing.length > 0 ? paint('yellow', oneLine(`lacks ${missing.join(', ')}`)) : paint('green', 'installed');
  };
  const source = (harness: HarnessInfo): string => (harness.extends ? `profile of ${harness.extends}` : harness.source);
  const rows = harnesses.map((harness) => [
    oneLine(harness.id),
    source(harness),
    modesOf(harness),
    isUsable(harness) ? oneLine(harness.testedVersion ?? 'untested') : '-',
    status(harness),
  ]);
  const errors = harnesses.flatMap(({ error }) => (error ? printable(error) : []));
  return [titled(['ID', 'SOURCE', 'MODES', 'TESTED', 'STATUS'], rows, paint), ...errors].join('\n\n');
}

export function availableTable({ harnesses, registry }: AvailableHarnesses, paint: Paint): string {
  const status = ({ added, error, program }: AvailableHarness): string => {
    if (added) return paint('green', 'added');
    if (error) return paint('red', 'refused');
    return program ? oneLine(`on PATH: ${program}`) : paint('dim', 'not on PATH');
  };
  const rows = harnesses.map((harness) => [
    harness.id,
    harness.name,
    harness.version ?? '-',
    harness.error ? '-' : modesOf(harness),
    harness.tested ? 'tested' : 'untested',
    status(harness),
  ]);
  const notes = [
    ...harnesses.flatMap(({ id, error }) => (error ? `${id} is refused: ${error}.` : [])),
    ...(registry.skipped > 0 ? [`Entries left out, for want of a valid id: ${registry.skipped}.`] : []),
    ...(registry.error ? [`Only the tested ones are listed. ${registry.error}`] : []),
    '"nexus harness add ID" adds one.',
  ];
  const titles = ['ID', 'NAME', 'VERSION', 'MODES', 'TESTED', 'STATUS'];
  return `${titled(titles, rows, paint)}\n\n${printable(notes.join('\n'))}`;
}

function titled(titles: string[], rows: string[][], paint: Paint): string {
  return table([titles.map((title) => paint('dim', title)), ...rows]);
}
