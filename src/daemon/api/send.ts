// Sending mail, and taking it as a registered program.
import { checkBody } from '../../protocol/body.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import type { Message } from '../../protocol/message.js';
import { HUMAN, NEXUS } from '../../protocol/names.js';
import { newestMessages } from '../../store/history.js';
import type { Journal } from '../../store/journal.js';
import { Listener } from '../agents/listener.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { acceptsFrom } from '../mail/intake.js';
import type { Handlers } from './call.js';

export const sendHandlers: Handlers<'send' | 'broadcast' | 'takeMail' | 'confirmMail'> = {
  async send(request, { daemon, connection, caller, emit }) {
    const { post, waits, views } = daemon;
    const { id, body, key, wait } = request;
    const from = caller();
    const earlier = request.again ? await post.find(id) : undefined;
    const to = earlier ? daemon.roster.get(earlier.letter.to.id) : recipientOf(daemon, request, from);
    // Cutting the turn of an agent that waits for this very sender would throw its wait away.
    const timing = request.timing ?? (from && to && waits.isWaiting(to, from) ? 'yield_turn' : undefined);

    const send = async (): Promise<Message> => {
      const message = earlier ?? (await post.accept({ id, from, to, body, timing, key, awaited: wait }));
      if (!wait) return views.message(message);
      emit(views.message(message));
      const { last, answer } = await waits.outcome(message, connection.signal);
      return { ...views.message(message), error: last.error ?? null, answer };
    };
    return wait && from && to ? waits.during({ from, to }, send) : send();
  },

  async broadcast({ body, timing, ...group }, { daemon: { roster, post, views }, caller }) {
    checkBody(body);
    const from = caller();
    const recipients = roster.all(group).filter((member) => member !== from && acceptsFrom(member, from?.party));
    const sent = await post.acceptAll(recipients.map((to) => ({ id: newId('m'), from, to, body, timing })));
    return sent.map((message) => views.message(message));
  },

  async takeMail(_, { daemon, connection, caller }) {
    const member = caller();
    if (!member?.data.registered) {
      throw new NexusError(
        'bad_usage',
        'Only a registered program listens. Set NEXUS_TOKEN to the token that "nexus register" prints.',
      );
    }
    if (member.listener && member.listener !== connection.listener) {
      throw new NexusError('not_possible', `Another process listens for ${member.label} already. End that one first.`);
    }
    if (!connection.listener) connection.signal.addEventListener('abort', () => connection.listener?.leave());
    member.listener = connection.listener ??= new Listener(member, daemon);
    return (await connection.listener.take()).map((message) => daemon.views.message(message));
  },

  confirmMail: (_, { daemon, connection }) =>
    connection.listener?.confirm().map((message) => daemon.views.message(message)) ?? [],
};

/** Undefined is the human. */
function recipientOf(
  { roster, journal }: Daemon,
  { to, wait }: Request<'send'>,
  from: Member | undefined,
): Member | undefined {
  const address = to?.toLowerCase() ?? lastSenderTo(journal, from?.id ?? HUMAN);
  if (address !== HUMAN) return roster.find(to ?? address);
  if (wait) throw new NexusError('bad_usage', "A person's answer cannot be waited for. Send without waiting.");
  return undefined;
}

function lastSenderTo(journal: Journal, recipient: string): string {
  const [last] = newestMessages(journal, {
    limit: 1,
    clue: recipient,
    matches: ({ letter, state, deliveredAt }) =>
      letter.to.id === recipient && letter.from.id !== NEXUS && (state === 'sending' || deliveredAt !== undefined),
  });
  if (!last) throw new NexusError('not_possible', 'Nobody has written to you yet. Send a message with dm instead.');
  return last.letter.from.id;
}
