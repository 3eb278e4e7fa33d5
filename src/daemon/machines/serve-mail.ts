// What either end of a link answers. A machine is told only of its own mail.
import { NexusError, toNexusError } from '../../protocol/errors.js';
import { MAIL_API, type Said } from '../../protocol/link-api.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { isDeadLetter, isOpen } from '../../store/replay.js';
import { cancelMessage } from '../agents/cancel.js';
import type { Daemon } from '../daemon.js';
import type { Answer } from '../mail/mailbox.js';
import { purge } from '../mail/requeue.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';

export function serveMail(daemon: Daemon, machine: FarMachine, link: Link): void {
  const { arrivals, acknowledgements, outbox } = daemon;
  const report = async (ids: string[], took?: number, first?: (message: StoredMessage) => unknown): Promise<void> => {
    const own = await arrivals.own(machine, ids);
    try {
      for (const message of first ? own.values() : []) await first?.(message);
    } catch (error) {
      // The receipt says that it was too late.
      if (toNexusError(error).code === 'internal') throw error;
    }
    for (const id of ids) if (!own.has(id)) acknowledgements.send(machine, { is: 'unknown', id });
    for (const message of own.values()) acknowledgements.tell(machine, message, took);
  };

  link.on('drain', () => outbox.goOn(machine));
  link.serve(MAIL_API, {
    ping: () => (tellAll(daemon), null),
    mail: (mail) => arrivals.take(machine, link, mail),
    ask: ({ ids }) => report(ids),
    cancel: ({ id, attempt }) => report([id], attempt, (message) => cancelMessage(daemon, message)),
    purge: ({ id }) => report([id], undefined, (message) => isDeadLetter(message) && purge(daemon, [message])),
    receipts: ({ receipts }) => outbox.takeReceipts(machine, receipts),
    outcome: (asked) =>
      link.answer(asked.channel, (signal) =>
        outcomeOf(daemon, machine, link, asked, signal).finally(() => tellAll(daemon)),
      ),
    close: ({ channel }) => link.giveUp(channel),
  });
}

/** Whoever has an answer has then also heard of all that led up to it. */
export function tellAll({ tidings, acknowledgements }: Daemon): void {
  tidings.flush();
  acknowledgements.flush();
}

async function outcomeOf(
  { arrivals, waits, roster, outcomes }: Daemon,
  machine: FarMachine,
  link: Link,
  { id }: Said<'outcome'>,
  signal: AbortSignal,
): Promise<object> {
  const message = (await arrivals.own(machine, [id])).get(id);
  if (!message) throw new NexusError('no_such_message', `There is no message ${id}.`);
  const { from, to, awaited } = message.letter;
  // The agent is told when its answer will leave the machine.
  if (!awaited && link !== machine.accepted) return {};
  const wait = (): Promise<Answer> => waits.outcome(message, signal);
  const { last, answer } = await (isOpen(message) ? waits.during({ from, to }, wait) : wait());
  const member = roster.get(to.id);
  if (member && from.id === HUMAN && last.turn !== undefined) outcomes.markSeen(member, last.turn);
  return { answer, error: last.error };
}
