import { NexusError } from '../../protocol/errors.js';
import type { Progress, StoredMessage } from '../../protocol/stored.js';
import { isDeadLetter } from '../../store/replay.js';
import type { Daemon } from '../daemon.js';
import type { Handlers } from './call.js';
import { existingMessage } from './messages.js';

export const deadLetterHandlers: Handlers<'deadLetters' | 'requeue' | 'purge'> = {
  async deadLetters(_, { daemon, emitAll }) {
    await emitAll(select(daemon, 'all').map((message) => daemon.views.message(message)));
    return null;
  },

  requeue({ ids }, { daemon }) {
    const { roster, journal, events, views } = daemon;
    const selected = select(daemon, ids);
    const homeless = selected.find(({ letter }) => !roster.get(letter.to.id));
    if (homeless && ids !== 'all') {
      throw new NexusError(
        'no_such_agent',
        `${homeless.id} is for ${homeless.letter.to.label}, who was removed. Send its text anew, or purge it.`,
      );
    }
    const messages = selected.filter(({ letter }) => roster.get(letter.to.id));
    const members = roster.all().filter(({ id }) => messages.some(({ letter }) => letter.to.id === id));
    try {
      for (const { data, file } of members) if (data.stopped) file.save({ stopped: false });
      for (const message of messages) {
        journal.commit(message, requeued(message), { toTail: true });
        events.emit('message', message);
      }
    } finally {
      for (const member of members) events.emit('stir', member);
    }
    return messages.map((message) => views.message(message));
  },

  purge: ({ ids }, { daemon }) =>
    select(daemon, ids).map((message) => {
      daemon.journal.commit(message, { purged: true });
      return daemon.views.message(message);
    }),
};

/** Oldest first. Throws before anything has changed if an id is not a dead letter's. */
function select(daemon: Daemon, ids: string[] | 'all'): StoredMessage[] {
  const messages =
    ids === 'all' ? [...daemon.journal.recent()].filter(isDeadLetter) : ids.map((id) => existingMessage(daemon, id));
  const other = messages.find((message) => !isDeadLetter(message));
  if (other)
    throw new NexusError('not_possible', `${other.id} is not a dead letter. "nexus admin dlq list" shows them.`);
  return [...new Set(messages)].sort((a, b) => a.seq - b.seq);
}

function requeued({ attempt, hop, repeat, deliveredAt, error }: Progress): Partial<Progress> {
  const mayHaveBeenSeen = repeat === true || deliveredAt !== undefined || error?.code === 'outcome_unknown';
  const cleared = { error: undefined, turn: undefined, deliveredAt: undefined, continuedBy: undefined };
  return { ...cleared, state: 'queued', attempt: attempt + 1, hop: Math.min(hop, 1), repeat: mayHaveBeenSeen };
}
