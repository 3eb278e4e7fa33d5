import type { Nexus } from '../../client/nexus.js';
import type { Message } from '../../protocol/message.js';
import { labelOf } from '../../protocol/names.js';
import { plain } from '../../text/paint.js';
import { receipt } from '../../text/receipt.js';
import { agentLine, retriedLines } from '../agents.js';
import { answeredLines } from '../answered.js';
import { textOf } from './draft.js';
import type { Action, Request } from './keys.js';
import type { Notice } from './state.js';

const UNDER_WAY: Record<Exclude<Action['type'], 'quit' | 'task'>, string> = {
  attach: 'Attaching to',
  send: 'Sending to',
  approve: 'Answering',
  deny: 'Answering',
  answer: 'Answering',
  retry: 'Retrying',
  markSeen: 'Marking',
  interrupt: 'Interrupting',
  pause: 'Pausing',
  resume: 'Resuming',
  stop: 'Stopping',
};

export function underWay({ type, agent }: Exclude<Action, { type: 'quit' | 'task' }>): Notice {
  return { text: `${UNDER_WAY[type]} ${labelOf(agent)}…` };
}

/** Asks the daemon, and says what came of it. */
export async function perform(nexus: Nexus, request: Request): Promise<Notice> {
  const { sessionId } = request.agent;
  switch (request.type) {
    case 'send': {
      const { draft, timing } = request.message;
      return progressOf(await nexus.send(sessionId, textOf(draft), { timing }));
    }
    case 'approve':
      return { text: answeredLines(await nexus.approve(sessionId, request.request.id, request)) };
    case 'deny':
      return { text: answeredLines(await nexus.deny(sessionId, request.request.id, request)) };
    case 'answer':
      return { text: answeredLines(await nexus.answer(sessionId, request.replies, request.request.id)) };
    case 'retry':
      return { text: retriedLines(await nexus.retry(sessionId), plain) };
    case 'markSeen':
      return { text: agentLine(await nexus.markSeen(sessionId, request.turn), plain) };
    default:
      return { text: agentLine(await nexus[request.type](sessionId), plain) };
  }
}

export function progressOf(message: Message): Notice {
  return { text: receipt(message), failed: message.state === 'failed', messageId: message.id };
}
