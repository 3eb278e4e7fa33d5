// A message's hop count is that of the turn that sent it, plus one. A human's is zero.
import type { StoredMessage } from '../../protocol/stored.js';
import type { Member } from '../agents/member.js';

/** The hop count of the turn that an agent is in, or has just ended. `open` is its mail. */
export function hopOfTurn({ lastMail, status }: Member, open: StoredMessage[]): number {
  const taken = open.filter(({ state }) => state !== 'queued');
  if (taken.length > 0) return taken.map(({ hop }) => hop).reduce(joinHops);
  // A later turn than the one its mail went into was started by a person.
  return lastMail && lastMail.turn >= (status?.turn ?? 0) ? lastMail.hop : 0;
}

export function noteArrival(member: Member, { hop }: StoredMessage, turn: number): void {
  member.lastMail = { turn, hop: member.lastMail?.turn === turn ? joinHops(member.lastMail.hop, hop) : hop };
}

/** A turn counts as the highest of its mail, unless a human wrote any of that. */
function joinHops(one: number, other: number): number {
  return one === 0 || other === 0 ? 0 : Math.max(one, other);
}
