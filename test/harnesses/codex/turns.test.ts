import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Turns } from '../../../src/harnesses/codex/turns.js';
import { RemoteError } from '../../../src/transport/rpc.js';

const text = '<nexus from="bea" kind="agent" id="m_1">hi</nexus>';
const RETURNED = [{ type: 'returned', ids: ['m_1'] }];

function setUp(reply: () => Promise<unknown> = () => Promise.resolve({ turn: { id: 't1' } }), cutsForSteers = true) {
  const events: BridgeEvent[] = [];
  const asked: string[] = [];
  const request = (method: string) => (asked.push(method), reply());
  const turns = new Turns({ request, tryRequest: request, cutsForSteers }, 'thread', (event) => events.push(event));
  const see = (method: string, params: object) => turns.see({ method, params: { turnId: 't1', ...params } });
  return {
    see,
    asked,
    hear: (clientId: string, heard = text) =>
      see('item/completed', { item: { type: 'userMessage', clientId, content: [{ text: heard }] } }),
    begin: (id = 't1') => see('turn/started', { turn: { id } }),
    end: (status: string) => see('turn/completed', { turn: { id: 't1', status, error: { message: 'It broke.' } } }),
    /** Returns once Codex has replied. */
    async deliver() {
      const settled = turns.deliver({ text, ids: ['m_1'], how: 'steer' }).catch((error: Error) => error.message);
      await setImmediate();
      return { settled };
    },
    emitted: (wanted: BridgeEvent['type']) => events.filter(({ type }) => type === wanted),
  };
}

test.for(['interrupted', 'failed'])('a steer is given back when its turn is %s before the echo', async (status) => {
  const turn = setUp();
  turn.begin();
  turn.hear('the person', 'Hello.');
  await turn.deliver();
  turn.end(status);
  expect(turn.emitted('returned')).toEqual(RETURNED);
});

test('also when the turn ends before Codex replies', async () => {
  const turn = setUp();
  const delivered = turn.deliver();
  turn.end('interrupted');
  await delivered;
  expect(turn.emitted('returned')).toEqual(RETURNED);
});

test('a steer that was echoed is not', async () => {
  const turn = setUp();
  await turn.deliver();
  turn.hear('nexus-m_1');
  turn.end('interrupted');
  expect(turn.emitted('returned')).toEqual([]);
});

test('a prompt whose own turn fails before the echo is refused, and not sent round again', async () => {
  const turn = setUp();
  const { settled } = await turn.deliver();
  turn.end('failed');
  expect(await settled).toBe('It broke.');
  expect(turn.emitted('returned')).toEqual([]);
});

test.for([
  ['Compact', 't1'],
  ['Review', 'an id that its end does not have'],
])('mail waits out a turn of the kind %s', async ([kind, id]) => {
  const turn = setUp(() => Promise.reject(new RemoteError(`ActiveTurnNotSteerable { turn_kind: ${kind} }`, -32603)));
  turn.begin(id);
  await turn.deliver();
  expect(turn.emitted('returned')).toEqual([]);
  turn.end('completed');
  expect(turn.emitted('returned')).toEqual(RETURNED);
});

test('any other refusal fails the mail', async () => {
  const turn = setUp(() => Promise.reject(new RemoteError('Invalid request', -32600)));
  expect(await (await turn.deliver()).settled).toBe('Invalid request');
});

test.for([
  ['agentMessage', ['turn/interrupt', 'turn/start']],
  ['commandExecution', ['turn/steer']],
] as const)('where a steer does not cut, an open %s leads to %j in one turn of Nexus', async ([type, asked]) => {
  const turn = setUp(() => Promise.resolve({ turn: { id: 't2' } }), false);
  turn.begin();
  turn.see('item/started', { item: { type } });
  await turn.deliver();
  if (asked.length > 1) turn.end('interrupted');
  await setImmediate();
  expect(turn.asked).toEqual(asked);
  expect(turn.emitted('turn_end')).toEqual([]);
});
