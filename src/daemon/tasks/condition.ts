// What an agent's own events and its mail say of its work.
import { HUMAN } from '../../protocol/names.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { Daemon } from '../daemon.js';
import type { Condition } from './rules.js';

type Parts = Pick<Daemon, 'roster' | 'journal' | 'courier'>;

export function conditionOf(parts: Parts, seat: Seat | null): Condition {
  const member = seat && parts.roster.get(seat.id);
  if (!member) return 'absent';
  const { state, link, data, facts, lastTurn } = member;
  if (state === 'waiting') return state;
  const isAtRest = member.isDown ? link.atRest : state !== 'busy' && link.presence.state !== 'starting';
  if (!isAtRest || !member.heardFrom || member.answering > 0) return 'busy';
  if (data.stopped) return 'stopped';
  if (data.paused) return 'paused';
  if (member.reached) return member.reached.of === 'task' ? 'spent' : 'budget';
  if (data.budgetCut !== null) return 'busy';
  if (facts.limit) return data.limitWait?.at ? 'reset' : 'limited';
  if (parts.journal.openFor(member.id).some(({ letter }) => !letter.quiet || !member.isDown))
    return ['loop', 'moved'].includes(parts.courier.find(member.id)?.held ?? '') ? 'waiting' : 'busy';
  if (link.status?.jobs) return 'job';
  const letter = seat.letter && parts.journal.get(seat.letter.id);
  if (letter?.state === 'cancelled') return 'interrupted';
  const { unread, forgotten } = lossesOf(parts, seat);
  const died = ['harness_exited', 'provider_limit'].includes(lastTurn?.error?.code ?? '');
  if (unread || forgotten || died || !lastTurn) return 'cut';
  return lastTurn.outcome === 'interrupted' ? 'interrupted' : 'ended';
}

/** `unread`: its last letter may never have reached the model. `forgotten`: it has lost its conversation since the brief. */
export function lossesOf({ journal }: Parts, { letter }: Seat): { unread: boolean; forgotten: boolean } {
  const message = letter && journal.get(letter.id);
  return {
    unread: message?.state === 'failed' && (!message.deliveredAt || message.error?.code === 'provider_limit'),
    forgotten: message?.contextLost === true && !letter?.brief,
  };
}

export function hasFeedback({ journal }: Parts, { author, addedBy, since, turn }: StoredTask): boolean {
  return (author ? journal.openFor(author.id) : []).some((message) => {
    const { from, acceptedAt } = message.letter;
    const isLater = message.state === 'queued' || acceptedAt > since || (message.turn ?? 0) > turn;
    return isLater && message.id !== author?.letter?.id && (from.id === HUMAN || from.id === addedBy.id);
  });
}

export function turnOf({ roster }: Parts, { author, turn }: StoredTask): number {
  return roster.get(author?.id ?? '')?.link.status?.turn ?? turn;
}
