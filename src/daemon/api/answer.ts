import { checkBody } from '../../protocol/body.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { readReplies } from '../../text/replies.js';
import { askHost } from '../agents/follow-host.js';
import { acceptsFrom } from '../mail/intake.js';
import type { Handlers } from './call.js';
import { chooseRequest } from './choose-request.js';

export const answerHandlers: Handlers<'answer'> = {
  async answer({ agent, id, replies, ...given }, { daemon: { roster, views, actions, intake }, by }) {
    const member = roster.find(agent);
    const { allow, always, reason } = given;
    if (allow && (by.id === member.id || (by.kind === 'program' && roster.descendsFrom(by.id, member))))
      throw new NexusError(
        'not_possible',
        `An agent cannot ${replies ? 'answer' : 'approve'} its own request. Ask your user.`,
      );
    const action = replies ? 'answer' : allow ? 'approve' : 'deny';
    const request = chooseRequest(views.agent(member), action, { id, always });
    const answer = { ...given, answers: replies && readReplies(request.questions ?? [], replies) };
    const to = roster.mailboxOf(member);
    if (reason !== undefined) checkBody(reason);
    if ((reason ?? replies) !== undefined && !acceptsFrom(to, by))
      throw new NexusError(
        'not_accepted',
        `${member.label} takes words only from ${to.recipient.acceptFrom?.join(', ')}.`,
      );

    // The harness presents a reason as its user's word, which a peer's is not.
    const told = by.kind === 'person' && request.takesReason ? reason : undefined;
    const body = `I denied your request (${request.title}). The reason: ${reason}`;
    member.answering++;
    try {
      await askHost(member, 'answer', { ...answer, id: request.id, reason: told }, () =>
        actions.record(by, action, member, request.title),
      );
      const sent =
        reason === told ? undefined : await intake.accept({ id: newId('m'), from: by, to, body, timing: 'steer' });
      return { ...views.agent(member), answered: { ...answer, request, reasonSentAs: sent?.id ?? null } };
    } finally {
      member.answering--;
      member.changed();
    }
  },
};
