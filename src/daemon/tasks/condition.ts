// What an agent's own events and its mail say of its work.
import { isChanging } from '../../protocol/change.js';
import { HUMAN } from '../../protocol/names.js';
import type { CONDITIONS } from '../../protocol/posting.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { EndedTurn } from '../../protocol/turn.js';
import type { Daemon } from '../daemon.js';
import type { Condition } from './rules.js';

type Parts = Pick<Daemon, 'roster' | 'journal' | 'courier'>;

/** As much of a seat as its agent's own machine knows. */
interface Seated {
  id: string;
  letter: { id: string; brief: boolean } | null;
}

/** All that the rules and their steps know of an agent. */
export interface Sight {
  condition: Condition;
  /** Its address. */
  name?: string;
  turn?: number;
  /** Its last letter may never have reached the model. */
  unread: boolean;
  /** It has lost its conversation since the brief. */
  forgotten: boolean;
  lastTurn: EndedTurn | null;
  endedWhy: string | null;
  /** Why its own machine refused its last submission. */
  refusal?: string | null;
  hasNews?: boolean;
}

export const NOBODY: Sight = { condition: 'absent', unread: false, forgotten: false, lastTurn: null, endedWhy: null };

export function localSight(parts: Parts, seat: Seated): Sight & { condition: (typeof CONDITIONS)[number] } {
  const member = parts.roster.get(seat.id);
  return {
    condition: conditionOf(parts, seat),
    name: member?.label,
    turn: member?.link.status?.turn,
    ...lossesOf(parts, seat),
    lastTurn: member?.lastTurn ?? null,
    endedWhy: member?.data.ended?.why ?? null,
  };
}

function conditionOf(parts: Parts, seat: Seated): (typeof CONDITIONS)[number] {
  const member = parts.roster.get(seat.id);
  if (!member) return 'absent';
  const { state, link, data, facts, lastTurn } = member;
  if (isChanging(data)) return 'busy';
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

function lossesOf({ journal }: Parts, { letter }: Seated): Pick<Sight, 'unread' | 'forgotten'> {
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
