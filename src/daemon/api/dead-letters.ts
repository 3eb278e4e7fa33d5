import { NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { isDeadLetter } from '../../store/replay.js';
import type { Actions } from '../actions.js';
import type { Daemon } from '../daemon.js';
import { purge, requeue } from '../mail/requeue.js';
import { shellOf, type Handlers } from './call.js';
import { existingMessage } from './messages.js';

export const deadLetterHandlers: Handlers<'deadLetters' | 'requeue' | 'purge'> = {
  async deadLetters(_, { daemon, emitAll }) {
    await emitAll(select(daemon, 'all').map((message) => daemon.views.message(message)));
    return null;
  },

  async requeue({ ids }, { daemon, connection, by }) {
    const { roster, courier, actions, views } = daemon;
    const selected = select(daemon, ids);
    const homeless = selected.find(({ letter }) => !courier.find(letter.to.id));
    if (homeless && ids !== 'all') {
      throw new NexusError(
        'no_such_agent',
        `${homeless.id} is for ${homeless.letter.to.label}, who was removed. Send its text anew, or purge it.`,
      );
    }
    const messages = selected.filter(({ letter }) => courier.find(letter.to.id));
    const mailboxes = new Set(messages.flatMap(({ letter }) => courier.find(letter.to.id) ?? []));
    for (const { id } of mailboxes) roster.noteCaller(id, shellOf({ by, connection }));
    try {
      for (const { recipient } of mailboxes) recipient.expectMail();
      requeue(daemon, messages);
    } finally {
      for (const { id } of mailboxes) courier.review(id);
    }
    const receipts = messages.map((message) => views.message(message));
    await recordEach(actions, by, 'requeue', messages);
    return receipts;
  },

  async purge({ ids }, { daemon, by }) {
    const messages = select(daemon, ids);
    purge(daemon, messages);
    await recordEach(daemon.actions, by, 'purge', messages);
    return messages.map((message) => daemon.views.message(message));
  },
};

function recordEach(
  actions: Actions,
  by: Principal,
  action: 'requeue' | 'purge',
  messages: StoredMessage[],
): Promise<unknown> {
  return Promise.all(messages.map(({ id, letter }) => actions.record(by, action, letter.to, id)));
}

/** Oldest first. Throws before anything has changed if an id is not a dead letter's. */
function select(daemon: Daemon, ids: string[] | 'all'): StoredMessage[] {
  const messages =
    ids === 'all' ? [...daemon.journal.recent()].filter(isDeadLetter) : ids.map((id) => existingMessage(daemon, id));
  const other = messages.find((message) => !isDeadLetter(message));
  if (other)
    throw new NexusError('not_possible', `${other.id} is not a dead letter. "nexus admin dlq list" shows them.`);
  return [...new Set(messages)].sort((a, b) => a.seq - b.seq);
}
