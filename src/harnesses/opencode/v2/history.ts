import * as z from 'zod';
import { jsonObject } from '../../../protocol/agent.js';
import type { BridgeEvent, PastTurn } from '../../bridge.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import { turnsOf, type Moment } from '../history.js';
import type { Api } from './api.js';
import { findSession } from './conversation.js';
import { toolResult } from './events.js';
import { callOf, endOf } from './tools.js';

const prose = z.object({ type: z.enum(['text', 'reasoning']), text: z.string() });
const tool = z.object({
  type: z.literal('tool'),
  id: z.string(),
  name: z.string(),
  state: toolResult.extend({ status: z.enum(['completed', 'error']), input: jsonObject }),
});

export const storedMessage = z.object({
  id: z.string(),
  /** `user` and `assistant`, among others. */
  type: z.string(),
  time: z.object({ created: z.number() }),
  text,
  content: maybe(listOf(z.discriminatedUnion('type', [prose, tool]))),
});

type StoredMessage = z.infer<typeof storedMessage>;

export async function readPast(api: Api, id: string): Promise<PastTurn[]> {
  const messages = listOf(storedMessage).parse(await api.all(`/session/${id}/message`, { order: 'asc' }));
  return pastOf(messages, (await findSession(api, id))?.revert?.messageID);
}

export function pastOf(messages: StoredMessage[], undone?: string): PastTurn[] {
  return turnsOf(
    messages.map(momentOf),
    messages.findIndex(({ id }) => id === undone),
  );
}

function momentOf({ type, time, text = '', content = [] }: StoredMessage): Moment {
  if (type === 'user') return { promptedAt: time.created, events: [{ type: 'input', text }] };
  return { events: type === 'assistant' ? content.map(eventOf) : [] };
}

function eventOf(part: z.infer<typeof prose | typeof tool>): BridgeEvent {
  if (part.type === 'tool') return endOf(callOf(part.id, part.name, part.state.input), part.state);
  return { type: 'prose', of: part.type === 'text' ? 'text' : 'thinking', text: part.text };
}
