// Looking messages up, and taking one back.
import { NexusError } from '../../protocol/errors.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { findMessage, newestMessages } from '../../store/history.js';
import { isScheduled } from '../../store/replay.js';
import { cancelMessage } from '../agents/cancel.js';
import type { Daemon } from '../daemon.js';
import { addressOf } from './address.js';
import type { Handlers } from './call.js';

export const messageHandlers: Handlers<'messages' | 'message' | 'cancel'> = {
  async messages({ agent, state, limit }, { daemon, emitAll }) {
    const { journal, views } = daemon;
    const to = agent === undefined ? undefined : addressOf(daemon, agent);
    const party = to === HUMAN ? to : to?.id;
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
    const { actions, views } = daemon;
    const message = existingMessage(daemon, id);
    await cancelMessage(daemon, message);
    await actions.record(by, 'cancel', message.letter.to, message.id);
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
