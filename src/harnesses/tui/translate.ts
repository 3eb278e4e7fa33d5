import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { pastItems } from '../shared/past.js';
import { toolCall } from '../shared/tools.js';
import type { TuiEvent } from './protocol.js';

type Told = Extract<TuiEvent, { type: 'history' }>['events'];
export type PlainEvent = Exclude<TuiEvent, { type: 'ready' | 'conversation' | 'history' | 'press_escape' }>;

/** `handed` has the ids of the mail that this run has handed over. Any other envelope is text that a person pasted. */
export function translate(event: PlainEvent, handed: ReadonlySet<string> = new Set()): BridgeEvent {
  if (event.type === 'tool_start' || event.type === 'tool_end') return { ...event, call: toolCall(event.call) };
  if (event.type !== 'input') return event;
  const ids = messageIdsIn(event.text).filter((id) => handed.has(id));
  return ids.length > 0 ? { type: 'confirmed', ids } : { type: 'input', text: event.text, own: event.own };
}

/** Each input begins a turn. One with no time of its own gets `at`. */
export function turnsOf(events: Told, at: string): PastTurn[] {
  const turns: { at: string; events: BridgeEvent[] }[] = [];
  for (const event of events) {
    if (event.type === 'input' || turns.length === 0)
      turns.push({ at: 'at' in event && event.at ? new Date(event.at).toISOString() : at, events: [] });
    turns.at(-1)?.events.push(translate(event));
  }
  return turns.map((turn) => ({ at: turn.at, items: pastItems(turn.events) })).filter(({ items }) => items.length > 0);
}
