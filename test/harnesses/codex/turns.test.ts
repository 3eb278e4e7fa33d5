import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Turns } from '../../../src/harnesses/codex/turns.js';
import { RemoteError } from '../../../src/transport/rpc.js';

const text = '<nexus from="bea" kind="agent" id="m_1">hi</nexus>';
const RETURNED = [{ type: 'returned', ids: ['m_1'] }];

function setUp(reply: () => Promise<unknown> = () => Promise.resolve({ turn: { id: 't1' } })) {
  const events: BridgeEvent[] = [];
  const turns = new Turns({ request: reply }, 'thread', (event) => events.push(event));
  const hear = (clientId: string) => {
    const item = { type: 'userMessage', clientId, content: [{ text }] };
    turns.see({ method: 'item/completed', params: { turnId: 't1', item } });
  };
  return {
    hear,
    begin: () => turns.see({ method: 'turn/started', params: { turn: { id: 't1' } } }),
    end: (status: string) => turns.see({ method: 'turn/completed', params: { turn: { id: 't1', status } } }),
    deliver: () => turns.deliver({ text, ids: ['m_1'], how: 'steer' }),
    returned: () => events.filter(({ type }) => type === 'returned'),
  };
}

test.for(['interrupted', 'failed'])('a steer is given back when its turn is %s before the echo', async (status) => {
  const turn = setUp();
  turn.begin();
  turn.hear('the person');
  await turn.deliver();
  turn.end(status);
  expect(turn.returned()).toEqual(RETURNED);
});

test('also when the turn ends before Codex replies', async () => {
  const turn = setUp();
  const delivered = turn.deliver();
  turn.end('interrupted');
  await delivered;
  expect(turn.returned()).toEqual(RETURNED);
});

test('a steer that was echoed is not', async () => {
  const turn = setUp();
  await turn.deliver();
  turn.hear('nexus-m_1');
  turn.end('interrupted');
  expect(turn.returned()).toEqual([]);
});

test('a prompt that its own turn refuses is not sent round again', async () => {
  const turn = setUp();
  await turn.deliver();
  turn.end('completed');
  expect(turn.returned()).toEqual([]);
});

test('mail waits out a compaction', async () => {
  const turn = setUp(() => Promise.reject(new RemoteError('ActiveTurnNotSteerable { turn_kind: Compact }', -32603)));
  turn.begin();
  await turn.deliver();
  expect(turn.returned()).toEqual([]);
  turn.end('completed');
  expect(turn.returned()).toEqual(RETURNED);
});

test('any other refusal fails the mail', async () => {
  const turn = setUp(() => Promise.reject(new RemoteError('thread not found', -32600)));
  await expect(turn.deliver()).rejects.toThrow('thread not found');
});
