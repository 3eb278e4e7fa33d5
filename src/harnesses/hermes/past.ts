import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { amount, listOf } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import { translateTool } from './reports.js';

const SUMMARY = /^\[(CONTEXT COMPACTION|CONTEXT SUMMARY|PRIOR CONTEXT)\b/;
/** Hermes stores its own prompts, such as a background command's output, as the user's. */
const OWN = /^\[(System\b|SYSTEM\b|IMPORTANT: |ASYNC DELEGATION|Continuing toward|Your active task list)/;

const parts = listOf(z.object({ text: z.string() })).transform((all) => all.map(({ text }) => text).join('\n'));
const message = z.object({
  role: z.enum(['user', 'assistant', 'tool']),
  content: z.union([z.string(), parts]),
  reasoning: z.string().catch(''),
  tool_calls: listOf(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) })),
  tool_call_id: z.string().catch(''),
  timestamp: amount,
  compacted: z.coerce.boolean().catch(false),
});
type Message = z.infer<typeof message>;

/** The turns in the messages that runtime/nexus_sessions.py has read. */
export function pastTurns(history: unknown): PastTurn[] {
  const turns: Message[][] = [];
  for (const each of originals(listOf(message).parse(history))) {
    if (each.role === 'user' || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(each);
  }
  return turns.map((turn) => ({
    at: new Date((turn[0]?.timestamp ?? 0) * 1000).toISOString(),
    items: pastItems(turn.flatMap((each) => eventsOf(each, turn))),
  }));
}

/** A compaction stores its summary between copies of the first and last messages. A copy repeats a neighbour too. */
function originals(messages: Message[]): Message[] {
  if (!messages.some(({ compacted }) => compacted)) return messages;
  const keys = messages.map(({ role, content, tool_calls, tool_call_id }) =>
    JSON.stringify([role, tool_call_id || content, tool_calls.map(({ id }) => id)]),
  );
  const seen = new Set<string>();
  const repeatsWithNext = keys.map((key, index) => seen.size === seen.add(`${key}${keys[index + 1]}`).size);
  return messages.filter(
    ({ content }, index) => !SUMMARY.test(content) && !repeatsWithNext[index] && !repeatsWithNext[index - 1],
  );
}

function eventsOf({ role, content, reasoning, tool_call_id: id }: Message, turn: Message[]): BridgeEvent[] {
  if (role === 'user') return [{ type: 'input', text: content, own: OWN.test(content) }];
  if (role === 'assistant') {
    return [
      { type: 'prose', of: 'thinking', text: reasoning },
      { type: 'prose', of: 'text', text: content },
    ];
  }
  const call = turn.flatMap(({ tool_calls }) => tool_calls).find((each) => each.id === id)?.function;
  return translateTool({ id, name: call?.name, args: parseJson(call?.arguments ?? ''), end: { result: content } });
}
