import { isChanging } from '../../protocol/change.js';
import type { Agent } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { turnOf } from '../../protocol/turn.js';
import { answerOfTurn, recordPath } from '../../store/record.js';
import { count } from '../../text/strings.js';
import { firstLine, sentence } from '../../text/words.js';
import type { Member } from '../agents/member.js';
import type { Handlers } from './call.js';

export const waitHandlers: Handlers<'waitFor'> = {
  async waitFor(
    { agent, until, strict, answerAfter },
    { daemon: { home, roster, events, journal, views }, connection, emit },
  ) {
    const member = roster.find(agent);
    const reached = (): boolean => {
      if (isChanging(member.data) && until !== 'starting') return false;
      if (until === 'offline') return member.link.atRest && !member.data.asleep;
      if (until === 'asleep') return member.link.atRest && member.data.asleep;
      if (until !== undefined && until !== 'idle') return member.state === until;
      if (strict && isStalled(member)) return true;
      const open = journal.openFor(member.id);
      const isIdle = member.link.presence.state === 'idle' && member.state === 'idle';
      return (
        (isIdle || (member.state === 'asleep' && open.length === 0)) &&
        member.answering === 0 &&
        open.every(({ state }) => until && state === 'queued')
      );
    };
    if (!reached()) emit(views.agent(member));
    await events.until(member, () => member.removed || reached(), connection.signal);
    if (member.removed && until !== 'offline') throw new NexusError('no_such_agent', `${member.label} was removed.`);
    const found = views.agent(member);
    if (!strict) return found;
    const turn = turnOf(found);
    const answer = turn > (answerAfter ?? turn) ? answerOfTurn(recordPath(home, member.id), turn) : undefined;
    return { ...found, shortfall: shortfallOf(found, [...journal.deadFor(member.id)]), answer };
  },
};

/** It has no turn, and will start none by itself. */
function isStalled({ link, state, data, reached }: Member): boolean {
  if (reached) return state !== 'busy';
  return !data.limitWait?.at && (link.atRest || state === 'limited' || link.status?.blockedBy !== undefined);
}

function shortfallOf(agent: Agent, dead: StoredMessage[]): string | null {
  const { lastTurn, queued, state, requests } = agent;
  const label = labelOf(agent);
  if (state === 'busy' || requests.length > 0) return `${label} is still in a turn.`;
  if (lastTurn?.outcome === 'failed') return `The last turn of ${label} failed: ${sentence(lastTurn.summary)}`;
  const lost = dead.find(({ letter }) => letter.acceptedAt > (lastTurn?.at ?? ''));
  if (lost) return `${lost.id} to ${label} failed: ${sentence(firstLine(lost.error?.message ?? ''))}`;
  if (!lastTurn) return `${label} has ended no turn.`;
  if (lastTurn.outcome === 'interrupted') return `The last turn of ${label} was cut short.`;
  return queued > 0 ? `${label} is ${state}, with ${count(queued, 'message')} still queued.` : null;
}
