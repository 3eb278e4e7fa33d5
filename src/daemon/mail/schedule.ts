// Timed mail waits in the journal apart from the queues, and joins its own when it is due.
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import { isScheduled } from '../../store/replay.js';
import type { Alarms } from '../alarms.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Courier } from './courier.js';
import type { Intake } from './intake.js';

/** A disk gives no event when it has room again. */
const RETRY_MS = 2000;

interface Parts {
  journal: Journal;
  events: Events;
  faults: Pick<Faults, 'report'>;
  alarms: Alarms;
  courier: Courier;
  intake: Intake;
}

/** Sets an alarm for each timed message, now and from now on. What fell due while no daemon ran goes at once. */
export function keepSchedule(parts: Parts): void {
  const { journal, events, alarms } = parts;
  const follow = (message: StoredMessage): void =>
    isScheduled(message) ? setAlarm(parts, message, dueTime(message)) : alarms.clear(message.id);
  events.on('message', follow);
  events.on('agent', (id) => forgetLiftedStop(parts, id));
  for (const message of journal.scheduled()) follow(message);
}

function setAlarm(parts: Parts, { id }: StoredMessage, at: number): void {
  parts.alarms.set(id, at, () => releaseDue(parts));
}

function dueTime({ letter }: StoredMessage): number {
  return Date.parse(letter.acceptedAt);
}

/** All that is due goes together, so that one message does not cut the turn of another. */
function releaseDue(parts: Parts): void {
  const { journal, faults, alarms, courier, intake } = parts;
  const now = new Date();
  const due = journal.scheduled().filter((message) => dueTime(message) <= now.getTime());
  const inInbox = { state: 'done', deliveredAt: now.toISOString() } as const;
  const lifting = due.filter(({ liftsStop }) => liftsStop);
  try {
    // First, since a kill in between must not leave the mail held as stopped.
    for (const { letter } of lifting) courier.find(letter.to.id)?.recipient.expectMail();
    journal.commitToTail(due, ({ letter }) => ({
      scheduled: undefined,
      liftsStop: undefined,
      ...(letter.to.id === HUMAN && inInbox),
    }));
  } catch (error) {
    faults.report('Timed mail has to wait', error);
    for (const message of due) setAlarm(parts, message, Date.now() + RETRY_MS);
    return;
  }
  for (const { id } of due) alarms.clear(id);
  intake.arrived(due);
}

/** Timed mail lifts only the stop that its sender knew of. Any later one is the later word. */
function forgetLiftedStop({ journal, courier }: Parts, id: string): void {
  for (const message of journal.scheduledFor(id)) {
    if (message.liftsStop && !courier.find(id)?.recipient.standing.stopped)
      journal.update(message, { liftsStop: undefined });
  }
}
