// Looking messages up, and taking one back.
import { NexusError } from '../../protocol/errors.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { findMessage, newestMessages } from '../../store/history.js';
import type { Daemon } from '../daemon.js';
import { untilGone, type Handlers } from './call.js';

export const messageHandlers: Handlers<'messages' | 'message' | 'cancel' | 'inbox'> = {
  async messages({ agent, state, limit }, { daemon: { roster, journal, views }, emitAll }) {
    const party = agent && (agent.toLowerCase() === HUMAN ? HUMAN : roster.find(agent).id);
    const matches = (message: StoredMessage): boolean =>
      (!state || message.state === state) &&
      (!party || message.letter.to.id === party || message.letter.from.id === party);
    const clue = state ? `"state":"${state}"` : party;
    await emitAll(newestMessages(journal, { limit, matches, clue }).map((message) => views.message(message)));
    return null;
  },

  message: ({ id }, { daemon }) => daemon.views.message(existingMessage(daemon, id)),

  async cancel({ id }, { daemon, connection }) {
    const { roster, journal, events, views } = daemon;
    const message = existingMessage(daemon, id);
    const member = roster.get(message.letter.to.id);
    if (member) await events.until(member, () => member.heardFrom, connection.signal);
    if (message.state !== 'queued') {
      throw new NexusError('not_possible', `${id} is ${message.state}, and only a queued message can be cancelled.`);
    }
    journal.commit(message, { state: 'cancelled' });
    events.emit('message', message);
    if (member) events.emit('stir', member);
    return views.message(message);
  },

  async inbox({ limit, follow }, { daemon: { journal, events, views }, connection, emit, emitAll }) {
    const matches = ({ letter }: StoredMessage): boolean => letter.to.id === HUMAN;
    const waiting = newestMessages(journal, { limit, matches, clue: `"to":{"id":"${HUMAN}"` });
    let caughtUp = false;
    events.follow('message', connection.signal, (message) => {
      if (!follow || !matches(message)) return;
      if (caughtUp) emit(views.message(message));
      else waiting.push(message);
    });
    while (waiting.length > 0) await emitAll(waiting.splice(0).map((message) => views.message(message)));
    caughtUp = true;
    return follow ? untilGone(connection) : null;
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
