import { expect, test } from 'vitest';
import type { BridgeContext, BridgeEvent } from '../../../src/harnesses/bridge.js';
import { returningUnread } from '../../../src/harnesses/hermes/unread.js';

test.each<BridgeEvent>([
  { type: 'exited', exit: { code: null, signal: 'SIGKILL', output: '' } },
  { type: 'broken', reason: 'gone' },
])('mail that Hermes never reported goes back before it is told as $type, and no sooner', (last) => {
  const seen: BridgeEvent[] = [];
  const context = returningUnread({ emit: (event) => void seen.push(event) } as BridgeContext);
  context.emit({ type: 'turn_start' });
  context.emit(last);
  expect(seen).toEqual([{ type: 'turn_start' }, { type: 'returned' }, last]);
});
