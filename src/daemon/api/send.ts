import { splitAddress } from '../../protocol/address.js';
import { checkBody } from '../../protocol/body.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import type { Message } from '../../protocol/message.js';
import { HUMAN, NEXUS } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { newestMessages } from '../../store/history.js';
import type { Journal } from '../../store/journal.js';
import { isInGroup } from '../agents/roster.js';
import { acceptsFrom } from '../mail/intake.js';
import { addressOf, catchUpOn } from './address.js';
import { isPresent, shellOf, type Handlers } from './call.js';
import { awaitCrossing } from './far/crossing.js';

export const sendHandlers: Handlers<'send' | 'broadcast'> = {
  async send(request, { daemon, connection, by: from, emit }) {
    const { intake, waits, views, outcomes } = daemon;
    const { id, body, key, wait, disposable, at } = request;
    const answerTo = async (message: StoredMessage): Promise<Message> => {
      if (!wait) return views.message(message);
      const tell = (): void => emit(views.message(message));
      tell();
      const { last, answer } = await waits.outcome(message, connection.signal, tell);
      const member = daemon.roster.get(last.letter.to.id);
      if (member && last.turn !== undefined && isPresent({ by: from, connection }))
        outcomes.markSeen(member, last.turn);
      const receipt = views.message(message);
      return { ...receipt, outcome: waits.endOf(message) ?? receipt.outcome, error: last.error ?? null, answer };
    };

    const earlier = request.again ? await intake.find(id) : undefined;
    if (earlier)
      return wait ? waits.during({ from, to: earlier.letter.to }, () => answerTo(earlier)) : answerTo(earlier);
    const address = request.to ?? lastSenderTo(daemon.journal, from.id);
    await catchUpOn(daemon, address);
    const to = addressOf(daemon, address);
    if (wait && (to === HUMAN || splitAddress(to.id).name === HUMAN))
      throw new NexusError('bad_usage', "A person's answer cannot be waited for. Send without waiting.");
    if (to !== HUMAN) daemon.roster.noteCaller(to.id, shellOf({ by: from, connection }));
    // Cutting the turn of an agent that waits for this very sender would throw its wait away.
    const isAwaited = at === undefined && to !== HUMAN && waits.isWaiting(to, from);
    const timing = request.timing ?? (isAwaited ? 'yield_turn' : undefined);
    const send = async (): Promise<Message> => {
      const message = await intake.accept({ id, from, to, body, timing, key, awaited: wait, disposable, at });
      const refusal = await awaitCrossing(daemon, message);
      if (refusal) throw refusal;
      return answerTo(message);
    };
    return wait && to !== HUMAN ? waits.during({ from, to }, send) : send();
  },

  async broadcast({ body, timing, ...group }, { daemon, connection, by: from }) {
    const { roster, machines, outbox, intake, views } = daemon;
    checkBody(body);
    const mailboxes = roster.all(group).map((member) => roster.mailboxOf(member));
    for (const machine of machines.dialled())
      for (const agent of machine.agents.values())
        if (isInGroup(agent, group)) mailboxes.push(outbox.open(machine, agent));
    const recipients = mailboxes.filter((to) => to.id !== from.id && acceptsFrom(to, from));
    for (const { id } of recipients) roster.noteCaller(id, shellOf({ by: from, connection }));
    const sent = await intake.acceptAll(recipients.map((to) => ({ id: newId('m'), from, to, body, timing })));
    const refusals = await Promise.all(sent.map((message) => awaitCrossing(daemon, message)));
    return sent.filter((_, at) => !refusals[at]).map((message) => views.message(message));
  },
};

function isReminder({ from, to, writtenAt }: StoredMessage['letter']): boolean {
  return from.id === to.id && writtenAt !== undefined;
}

function lastSenderTo(journal: Journal, recipient: string): string {
  const [last] = newestMessages(journal, {
    limit: 1,
    clue: recipient,
    matches: ({ letter, state, deliveredAt }) =>
      letter.to.id === recipient &&
      splitAddress(letter.from.id).name !== NEXUS &&
      !isReminder(letter) &&
      (state === 'sending' || deliveredAt !== undefined),
  });
  if (!last) throw new NexusError('not_possible', 'Nobody has written to you yet. Send a message with dm instead.');
  return last.letter.from.id;
}
