// The streams of what happens.
import { once } from 'node:events';
import type { NexusEvent } from '../../protocol/events.js';
import type { Message } from '../../protocol/message.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { messagesAfter, newestMessages } from '../../store/history.js';
import type { Handlers } from './call.js';

const TO_HUMAN = `"to":{"id":"${HUMAN}"`;
/** Older mail is left to `nexus inbox`. */
const UNREAD = { most: 50, ms: 7 * 24 * 60 * 60_000 };

function isInInbox({ letter, state }: StoredMessage): boolean {
  return letter.to.id === HUMAN && state === 'done';
}

export const eventHandlers: Handlers<'events' | 'latestCursor' | 'inbox' | 'unread' | 'markRead' | 'inboxAfter'> = {
  events: ({ after }, { daemon, connection, emitAll }) => daemon.eventLog.follow(after, connection.signal, emitAll),

  latestCursor: (_, { daemon }) => daemon.eventLog.latestCursor,

  async inbox({ limit, follow }, { daemon: { journal, eventLog, views }, connection, emitAll }) {
    const newest = (): Message[] =>
      newestMessages(journal, { limit, matches: isInInbox, clue: TO_HUMAN }).map((each) => views.message(each));
    // A roster stands for all that came before it. The client skips what it has already.
    function* letters(events: Iterable<NexusEvent>): Generator<Message> {
      for (const event of events) {
        if (event.type === 'roster') yield* newest();
        if (event.type === 'message' && event.message.to === HUMAN && event.message.state === 'done')
          yield event.message;
      }
    }
    if (follow) return eventLog.follow(undefined, connection.signal, (events) => emitAll(letters(events)));
    await emitAll(newest());
    return null;
  },

  async unread(_, { daemon: { journal, readMail, views }, emitAll }) {
    const since = Date.now() - UNREAD.ms;
    const matches = (message: StoredMessage): boolean => isInInbox(message) && !readMail.has(message.id);
    const found = newestMessages(journal, { limit: UNREAD.most, matches, clue: TO_HUMAN, since });
    await emitAll(found.map((each) => views.message(each)).filter(({ acceptedAt }) => Date.parse(acceptedAt) > since));
    return null;
  },

  markRead({ ids }, { daemon: { readMail, events } }) {
    const added = readMail.add(ids);
    if (added.length > 0) events.emit('mailRead', added);
    return null;
  },

  async inboxAfter({ seq }, { daemon: { journal, events }, connection: { signal }, emitAll }) {
    // What came from another machine is that one's to pass on.
    const matches = (message: StoredMessage): boolean => isInInbox(message) && message.letter.via === undefined;
    const unsent = messagesAfter(journal, seq, { matches, clue: TO_HUMAN });
    events.follow('message', signal, (message) => matches(message) && unsent.push(message));
    for (;;) {
      while (unsent.length === 0) await once(events, 'message', { signal });
      const letters = unsent
        .splice(0)
        .map(({ id, seq, letter: { from, body } }) => ({ id, seq, from: from.label, fromId: from.id, body }));
      await emitAll(letters);
    }
  },
};
