import { HUMAN } from '../../protocol/names.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';

/** What the record would make of these events, so that a bridge translates an earlier turn as it does a live one. */
export function pastItems(events: BridgeEvent[]): PastTurn['items'] {
  const items: PastTurn['items'] = [];
  let open: { kind: 'text' | 'thinking'; text: string } | undefined;
  for (const event of events) {
    if (event.type === 'chunk' && open?.kind === event.of) open.text += event.text;
    else if (event.type === 'chunk') items.push((open = { kind: event.of, text: event.text }));
    else {
      open = undefined;
      items.push(...itemsOf(event));
    }
  }
  return items.filter((item) => !('text' in item) || item.text.trim() !== '');
}

function itemsOf(event: BridgeEvent): PastTurn['items'] {
  switch (event.type) {
    case 'input':
      return event.own ? [] : [{ kind: 'input', text: event.text, from: HUMAN }];
    case 'prose':
      return [{ kind: event.of, text: event.text }];
    case 'plan':
      return [{ kind: 'plan', entries: event.entries }];
    case 'tool_end':
      return [{ kind: 'tool', ...event.call, status: event.failed ? 'failed' : 'completed', output: event.output }];
    default:
      return [];
  }
}
