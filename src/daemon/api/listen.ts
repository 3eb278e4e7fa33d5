// Joining as a program, and taking its mail.
import { NexusError } from '../../protocol/errors.js';
import { Listener } from '../agents/listener.js';
import { registerProgram } from '../launch/enrol.js';
import type { Handlers } from './call.js';

export const listenHandlers: Handlers<'register' | 'takeMail' | 'confirmMail'> = {
  async register(request, { daemon, connection: { env }, by }) {
    const { member, token } = await registerProgram(daemon, { by, env }, request);
    return { ...daemon.views.agent(member), token };
  },

  async takeMail(_, { daemon, connection, by }) {
    const member = daemon.roster.find(by.id);
    const { line } = member.link;
    if (line && line !== connection.listener) {
      throw new NexusError('not_possible', `Another process listens for ${member.label} already. End that one first.`);
    }
    connection.signal.throwIfAborted();
    if (!connection.listener) connection.signal.addEventListener('abort', () => connection.listener?.close());
    connection.listener ??= new Listener(member, daemon.roster.mailboxOf(member), daemon);
    return (await connection.listener.take()).map((message) => daemon.views.message(message));
  },

  confirmMail: (_, { daemon, connection }) =>
    connection.listener?.confirm().map((message) => daemon.views.message(message)) ?? [],
};
