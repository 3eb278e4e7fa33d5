// Looking messages up, and taking one back.
import { NexusError } from '../../protocol/errors.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { findMessage, newestMessages } from '../../store/history.js';
import { isScheduled } from '../../store/replay.js';
import { explainSilence } from '../agents/follow-host.js';
import { HOST_ANSWER_MS } from '../agents/host-link.js';
import type { Daemon } from '../daemon.js';
import type { Handlers } from './call.js';

export const messageHandlers: Handlers<'messages' | 'message' | 'cancel'> = {
  async messages({ agent, state, limit }, { daemon: { roster, journal, views }, emitAll }) {
    const party = agent && (agent.toLowerCase() === HUMAN ? HUMAN : roster.find(agent).id);
    const matches = (message: StoredMessage): boolean =>
      (!state || message.state === state) &&
      (!party || message.letter.to.id === party || message.letter.from.id === party);
    const clue = state ? `"state":"${state}"` : party;
    const newest = newestMessages(journal, { limit, matches: (each) => matches(each) && !isScheduled(each), clue });
    // However much mail has come since, what is still to come is listed.
    const coming = journal.scheduled().filter(matches).slice(0, limit);
    await emitAll([...newest, ...coming].map((message) => views.message(message)));
    return null;
  },

  message: ({ id }, { daemon }) => daemon.views.message(existingMessage(daemon, id)),

  async cancel({ id }, { daemon, by }) {
    const { roster, journal, events, courier, actions, views } = daemon;
    const message = existingMessage(daemon, id);
    const member = roster.get(message.letter.to.id);
    if (member && !isScheduled(message) && !(await events.untilWithin(HOST_ANSWER_MS, member, () => member.heardFrom)))
      throw new NexusError('not_possible', `${id} may have gone out already. ${explainSilence(member)}`);
    if (message.state !== 'queued') {
      throw new NexusError('not_possible', `${id} is ${message.state}, and only a queued message can be cancelled.`);
    }
    journal.commit(message, { state: 'cancelled' });
    events.emit('message', message);
    courier.review(message.letter.to.id);
    await actions.record(by, 'cancel', member ?? message.letter.to, message.id);
    return views.message(message);
  },
};

export function existingMessage({ journal }: Daemon, id: string): StoredMessage {
  const message = findMessage(journal, id.toLowerCase());
  if (message) return message;
  throw new NexusError(
    'no_such_message',
    `There is no message ${JSON.stringify(id)}. "nexus messages" lists the newest.`,
  );
}
