import { isChanging } from '../../protocol/change.js';
import type { Journal } from '../../store/journal.js';
import type { Events } from '../events.js';
import type { Member } from './member.js';

export interface TurnParts {
  events: Events;
  journal: Journal;
}

/** A turn runs, or mail has gone out that starts one. One that only waits at a login or a first-run dialog has none. */
export function isAtWork({ journal }: TurnParts, { id, link: { status }, answering }: Member): boolean {
  if (answering > 0 || journal.openFor(id).some(({ state }) => state === 'sending')) return true;
  if (!status) return false;
  const { state, requests = [], blockedBy, inTurn = state === 'busy' || (state === 'waiting' && !blockedBy) } = status;
  return inTurn || requests.length > 0;
}

export function isBetweenTurns(parts: TurnParts, member: Member): boolean {
  const { link, data } = member;
  if (link.unreachable) return true;
  const isSteady = link.status ? ['idle', 'waiting'].includes(link.status.state) : link.atRest;
  return isSteady && !isChanging(data) && !isAtWork(parts, member);
}

/** Runs `act` between two turns. No mail starts another meanwhile, but mail for the running turn still gets in. */
export async function betweenTurns<T>(
  parts: TurnParts,
  member: Member,
  { signal, onWait }: { signal?: AbortSignal; onWait?: (text: string) => void },
  act: () => T | Promise<T>,
): Promise<T> {
  member.awaited++;
  try {
    const { label, state } = member;
    const stuck = state === 'waiting' ? ` It waits for your answer: see "nexus show ${label}".` : '';
    if (isAtWork(parts, member)) onWait?.(`Waiting for the turn of ${label} to end…${stuck}`);
    await parts.events.until(member, () => isBetweenTurns(parts, member) || member.removed, signal);
    return await act();
  } finally {
    member.awaited--;
    member.changed();
  }
}
