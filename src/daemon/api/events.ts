// The streams of what happens.
import type { NexusEvent } from '../../protocol/events.js';
import type { Message } from '../../protocol/message.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { newestMessages } from '../../store/history.js';
import type { Handlers } from './call.js';

export const eventHandlers: Handlers<'events' | 'inbox'> = {
  events: ({ after }, { daemon, connection, emitAll }) => daemon.eventLog.follow(after, connection.signal, emitAll),

  async inbox({ limit, follow }, { daemon: { journal, eventLog, views }, connection, emitAll }) {
    const matches = ({ letter, state }: StoredMessage): boolean => letter.to.id === HUMAN && state === 'done';
    const newest = (): Message[] =>
      newestMessages(journal, { limit, matches, clue: `"to":{"id":"${HUMAN}"` }).map((each) => views.message(each));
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
};
