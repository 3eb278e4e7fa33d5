import { NexusError } from '../../protocol/errors.js';
import type { StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import { isScheduled } from '../../store/replay.js';
import type { Events } from '../events.js';
import type { Courier } from '../mail/courier.js';
import { explainSilence } from './follow-host.js';
import { HOST_ANSWER_MS } from './host-link.js';
import type { Roster } from './roster.js';

interface Parts {
  roster: Roster;
  journal: Journal;
  events: Events;
  courier: Courier;
}

/** Resolves only once the message is sure never to be delivered. */
export async function cancelMessage(
  { roster, journal, events, courier }: Parts,
  message: StoredMessage,
): Promise<void> {
  const { id, letter } = message;
  const member = roster.get(letter.to.id);
  const isQueued = (): boolean => message.state === 'queued';
  const tooLate = (): NexusError =>
    new NexusError('not_possible', `${id} is ${message.state}, and only a queued message can be cancelled.`);
  if (member && !isScheduled(message) && !(await events.untilWithin(HOST_ANSWER_MS, member, () => member.heardFrom)))
    throw new NexusError('not_possible', `${id} may have gone out already. ${explainSilence(member)}`);
  if (!isQueued()) throw tooLate();

  journal.commit(message, message.offered ? { cancelling: true } : { state: 'cancelled' });
  if (!isQueued()) events.emit('message', message);
  courier.review(letter.to.id);
  if (isQueued() && courier.find(letter.to.id)?.relay?.isLinked)
    await events.untilWithin(HOST_ANSWER_MS, message, () => !isQueued());
  if (isQueued()) {
    throw new NexusError(
      'unreachable',
      `${id} may have reached the machine of ${courier.labelOf(letter.to)}, so this is not confirmed. When the link is back it is cancelled, unless it has been delivered. "nexus message show ${id}" will say which.`,
    );
  }
  if (message.state !== 'cancelled') throw tooLate();
}
