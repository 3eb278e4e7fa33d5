import * as z from 'zod';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { listOf } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import { step, textPart, todos, toolPart, userMessage } from './events.js';
import { planOf, toolEvents } from './tools.js';

export const storedMessage = z.object({
  info: z.discriminatedUnion('role', [userMessage, step]),
  parts: listOf(z.discriminatedUnion('type', [textPart, toolPart])),
});

export type StoredMessage = z.infer<typeof storedMessage>;

/** A prompt, with the time that it was stored, or a part of an answer. */
export interface Moment {
  promptedAt?: number;
  events: BridgeEvent[];
}

/** For both generations. Each prompt begins a turn. `undone` is the index of the first that /undo has taken back, or -1. */
export function turnsOf(moments: Moment[], undone: number): PastTurn[] {
  const turns: PastTurn[] = [];
  for (const { promptedAt, events } of undone === -1 ? moments : moments.slice(0, undone)) {
    if (promptedAt !== undefined) turns.push({ at: new Date(promptedAt).toISOString(), items: [] });
    turns.at(-1)?.items.push(...pastItems(events));
  }
  return turns.filter(({ items }) => items.length > 0);
}

export function pastOf(messages: StoredMessage[], undone?: string): PastTurn[] {
  return turnsOf(
    messages.map(momentOf),
    messages.findIndex(({ info }) => info.id === undone),
  );
}

function momentOf({ info, parts }: StoredMessage): Moment {
  if (info.role === 'assistant') return { events: info.summary ? [] : parts.flatMap(eventsOf) };
  const said = parts.flatMap((part) => (part.type === 'text' && !part.synthetic && !part.ignored ? part.text : []));
  if (said.length === 0) return { events: [] };
  return { promptedAt: info.time.created, events: [{ type: 'input', text: said.join('\n') }] };
}

function eventsOf(part: StoredMessage['parts'][number]): BridgeEvent[] {
  if (part.type !== 'tool') return [{ type: 'prose', of: part.type === 'text' ? 'text' : 'thinking', text: part.text }];
  const list =
    part.tool === 'todowrite' && part.state.status === 'completed' && todos.safeParse(part.state.input.todos);
  return list && list.success ? [planOf(list.data)] : toolEvents(part);
}
