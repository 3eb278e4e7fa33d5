// Sending dead letters again, or giving them up.
import type { Progress, StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { Events } from '../events.js';
import type { Courier } from './courier.js';

interface Parts {
  journal: Journal;
  events: Events;
}

/** They go behind all mail that waits, and `followers` behind them. The caller reviews the mailboxes. */
export function requeue({ journal, events }: Parts, dead: StoredMessage[], followers: StoredMessage[] = []): void {
  journal.commitToTail([...dead, ...followers], (message) => (message.state === 'failed' ? requeued(message) : {}));
  for (const message of dead) events.emit('message', message);
}

/** Puts a recipient's dead letters before its queued mail, in the order in which they were first accepted. */
export function requeueFirst(parts: Parts, recipient: string): StoredMessage[] {
  const { journal } = parts;
  const dead = [...journal.deadFor(recipient)].sort(
    (a, b) => Date.parse(a.letter.acceptedAt) - Date.parse(b.letter.acceptedAt) || a.seq - b.seq,
  );
  const queued = journal.openFor(recipient).filter(({ state }) => state === 'queued');
  if (dead.length > 0) requeue(parts, dead, queued);
  return dead;
}

/** Puts work that was cut before all of a recipient's other mail. What has failed of it is queued again. */
export function resumeFirst({ journal, events }: Parts, recipient: string, cut: StoredMessage[]): void {
  if (cut.length === 0) return;
  const resumedAt = new Date().toISOString();
  const rest = journal.openFor(recipient).filter((message) => message.state === 'queued' && !cut.includes(message));
  journal.commitToTail([...cut, ...rest], (message) => {
    if (!cut.includes(message)) return {};
    return { ...(message.state === 'failed' && requeued(message)), resumedAt };
  });
  for (const message of cut) events.emit('message', message);
}

/** They are dead letters no longer, here or on the machine where they failed. */
export function purge({ journal, events, courier }: Parts & { courier: Courier }, dead: StoredMessage[]): void {
  journal.commitAll(dead, { purged: true });
  for (const message of dead) courier.find(message.letter.to.id)?.relay?.purge(message);
  for (const message of dead) events.emit('purged', message);
  for (const id of new Set(dead.map(({ letter }) => letter.to.id))) courier.review(id);
}

function requeued({ attempt, hop, repeat, deliveredAt, error }: Progress): Partial<Progress> {
  return {
    state: 'queued',
    attempt: attempt + 1,
    hop: Math.min(hop, 1),
    repeat: repeat === true || deliveredAt !== undefined || error?.code === 'outcome_unknown',
    error: undefined,
    outcome: undefined,
    turn: undefined,
    deliveredAt: undefined,
    continuedBy: undefined,
    untold: undefined,
    resumedAt: undefined,
    crossedTo: undefined,
    cancelling: undefined,
  };
}
