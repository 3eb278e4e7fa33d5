// A message's hop count is that of the turn that sent it, plus one. A person's is zero.
import type { StoredMessage } from '../../protocol/stored.js';
import type { Mailbox } from './mailbox.js';

/** The hop count of the turn that a recipient is in, or has just ended. `open` is its mail. */
export function hopOfTurn({ lastMail, recipient }: Mailbox, open: StoredMessage[]): number {
  const taken = open.filter(({ state }) => state !== 'queued');
  if (taken.length > 0) return taken.map(({ hop }) => hop).reduce(joinHops);
  // A later turn than the one its mail went into was started by a person.
  return lastMail && lastMail.turn >= recipient.standing.turn ? lastMail.hop : 0;
}

export function noteArrival(mailbox: Mailbox, { hop }: { hop: number }, turn: number): void {
  mailbox.lastMail = { turn, hop: mailbox.lastMail?.turn === turn ? joinHops(mailbox.lastMail.hop, hop) : hop };
}

/** A turn counts as the highest of its mail, unless a person wrote any of that. */
function joinHops(one: number, other: number): number {
  return one === 0 || other === 0 ? 0 : Math.max(one, other);
}
