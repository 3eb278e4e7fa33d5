import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { UnreadMail } from '../../../src/harnesses/hermes/unread.js';

const exited: BridgeEvent = { type: 'exited', exit: { code: null, signal: 'SIGKILL', output: '' } };
const confirmed: BridgeEvent = { type: 'confirmed', ids: ['m_1'] };

function afterHandingOver(...events: BridgeEvent[]) {
  const seen: BridgeEvent[] = [];
  const unread = new UnreadMail({ emit: (event) => seen.push(event) });
  unread.ids = ['m_1'];
  for (const event of events) unread.emit(event);
  return seen;
}

test('mail that Hermes never reported goes back before its exit is told', () => {
  expect(afterHandingOver(exited)).toEqual([{ type: 'returned', ids: ['m_1'] }, exited]);
});

test('mail that it confirmed does not', () => {
  expect(afterHandingOver(confirmed, exited)).toEqual([confirmed, exited]);
});
