// Taking up work that a limit or a budget has cut.
import { goOnIdOf } from '../../protocol/ids.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { Member } from '../agents/member.js';
import type { Roster } from '../agents/roster.js';
import type { Events } from '../events.js';
import type { Intake } from '../mail/intake.js';
import { resumeFirst } from '../mail/requeue.js';

export interface Post {
  roster: Roster;
  journal: Journal;
  intake: Intake;
  events: Events;
}

/**
 * Puts the cut work before all other mail, which the caller still holds. Work that came as no message needs a `letter`.
 * Its id comes from the turn, so a new daemon sends no second one.
 */
export async function goOn(post: Post, member: Member, turn: number, letter: string | undefined): Promise<void> {
  const { roster, journal, intake } = post;
  const id = goOnIdOf(member.id, turn);
  if (letter !== undefined && !(await intake.find(id)))
    await intake.accept({ id, from: NEXUS_ITSELF, to: roster.mailboxOf(member), body: letter, timing: 'yield_turn' });
  const queued = journal.openFor(member.id).filter(({ state }) => state === 'queued');
  resumeFirst(
    post,
    member.id,
    queued.filter((message) => message.resumedAt !== undefined || message.id === id),
  );
}

/** The mail that a limit has cut in this turn, behind the cut work that was waiting already. */
export function cutMail(
  { journal }: Pick<Post, 'journal'>,
  agent: string,
  turn: number | undefined,
  { withPurged = false } = {},
): StoredMessage[] {
  const cut = [...journal.recent()].filter(
    (message) =>
      message.letter.to.id === agent &&
      message.turn === turn &&
      message.error?.code === 'provider_limit' &&
      (withPurged || !message.purged),
  );
  const waiting = journal.openFor(agent).filter(({ state, resumedAt }) => state === 'queued' && resumedAt);
  return [...waiting, ...cut.sort((one, other) => one.seq - other.seq)];
}
