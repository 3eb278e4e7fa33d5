import type { Restored } from '../protocol/restore.js';
import { count } from './strings.js';

export function restoreSummary(entries: Restored[], verb = 'Restored'): string {
  const failed = entries.filter(({ outcome }) => outcome === 'failed').length;
  const cut = entries.filter((entry) => entry.cut).length;
  const turns = cut === 0 ? 'no turn was' : `${count(cut, 'turn')} ${cut === 1 ? 'was' : 'were'}`;
  const rest = failed === 0 ? '' : ` ${failed} did not come back.`;
  return `${verb} ${count(entries.length - failed, 'agent')} after a reboot; ${turns} cut short.${rest}`;
}
