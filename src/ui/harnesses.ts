import type { HarnessInfo } from '../protocol/daemon-api.js';
import type { Paint } from '../text/paint.js';
import { oneLine, printable } from '../text/strings.js';
import { table } from './table.js';

export function harnessTable(harnesses: HarnessInfo[], paint: Paint): string {
  const modes = ({ headed, headless }: HarnessInfo): string =>
    [headed && 'headed', headless && 'headless'].filter(Boolean).join(', ') || '-';
  const status = ({ error, headless, installed }: HarnessInfo): string => {
    if (error) return paint('red', headless ? 'invalid; the last good version is in use' : 'invalid');
    return installed ? paint('green', 'installed') : paint('dim', 'not installed');
  };
  const source = (harness: HarnessInfo): string => (harness.extends ? `profile of ${harness.extends}` : harness.source);
  const rows = harnesses.map((harness) => [oneLine(harness.id), source(harness), modes(harness), status(harness)]);
  const errors = harnesses.flatMap(({ error }) => (error ? printable(error) : []));
  return [table([['ID', 'SOURCE', 'MODES', 'STATUS'].map((title) => paint('dim', title)), ...rows]), ...errors].join(
    '\n\n',
  );
}
