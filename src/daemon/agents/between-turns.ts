import { isChanging } from '../../protocol/change.js';
import type { Events } from '../events.js';
import type { Member } from './member.js';

/** No turn runs, and none is about to. One that only waits at a login or a first-run dialog has none. */
export function isBetweenTurns({ link, answering, data }: Member): boolean {
  const { status } = link;
  if (isChanging(data)) return false;
  if (!status) return link.atRest || link.unreachable;
  if (answering > 0 || status.state === 'ending') return false;
  return status.state === 'idle' || (status.state === 'waiting' && !status.inTurn && !status.requests?.length);
}

/** Runs `act` between two turns. No mail starts another meanwhile, but mail for the running turn still gets in. */
export async function betweenTurns<T>(
  { events }: { events: Events },
  member: Member,
  { signal, onWait }: { signal?: AbortSignal; onWait?: (text: string) => void },
  act: () => T | Promise<T>,
): Promise<T> {
  member.awaited++;
  try {
    if (member.link.status?.inTurn) onWait?.(`Waiting for the turn of ${member.label} to end…`);
    await events.until(member, () => isBetweenTurns(member) || member.removed, signal);
    return await act();
  } finally {
    member.awaited--;
    member.changed();
  }
}
