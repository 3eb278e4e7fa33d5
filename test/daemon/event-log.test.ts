import { expect, test } from 'vitest';
import { EventLog } from '../../src/daemon/event-log.js';
import { Events } from '../../src/daemon/events.js';
import type { Agent } from '../../src/protocol/agent.js';
import type { NexusEvent } from '../../src/protocol/events.js';

function smallLog(agent?: Agent) {
  const events = new Events();
  const views = { agents: () => (agent ? [agent] : []), agentById: () => agent, message: () => expect.fail() };
  const log = new EventLog(
    { events, views, viewOfMachine: () => undefined, tasks: { view: () => expect.unreachable() } },
    { keptEvents: 3, keptEventBytes: 100 },
  );
  const say = (...texts: string[]) =>
    texts.forEach((text) => events.emit('alerted', { kind: 'loop', agent: '', text }));
  const read = async (after?: string) => {
    const got: NexusEvent[] = [];
    const take = (run: Iterable<NexusEvent>) => Promise.resolve(void got.push(...run));
    await expect(log.follow(after, AbortSignal.abort(), take)).rejects.toThrow('aborted');
    return got;
  };
  return { events, say, read };
}

test('a cursor gives all that came after it, for as long as that is kept', async () => {
  const { say, read } = smallLog();
  const { cursor } = (await read())[0]!;
  expect(await read(cursor)).toEqual([]);
  say('a', 'b', 'c');
  const kept = await read(cursor);
  expect(kept).toMatchObject([{ text: 'a' }, { text: 'b' }, { text: 'c' }]);

  say('d');
  expect(await read(cursor)).toMatchObject([{ type: 'roster', missed: true }]);
  expect(await read(kept[0]!.cursor)).toMatchObject([{ text: 'b' }, { text: 'c' }, { text: 'd' }]);
  say('x'.repeat(100));
  expect(await read(kept[2]!.cursor)).toMatchObject([{ type: 'roster', missed: true }]);
});

test("another daemon's cursor, or one from the future, gives a roster that says so", async () => {
  const [{ cursor }] = (await smallLog().read()) as [NexusEvent];
  const { read } = smallLog();
  const [own] = await read();
  for (const after of [cursor, own!.cursor.replace(/\d+$/, '9')])
    expect(await read(after)).toMatchObject([{ type: 'roster', missed: true }]);
});

test('a reader whose roster caught a state that no event told of hears when that has passed, and once', async () => {
  const agent = { sessionId: 's_bea', reachable: true } as Agent;
  const { events, read } = smallLog(agent);
  await read();
  agent.reachable = false;
  const { cursor } = (await read())[0]!;

  agent.reachable = true;
  events.emit('agent', 's_bea');
  await read();
  events.emit('agent', 's_bea');

  expect(await read(cursor)).toMatchObject([{ type: 'agent', agent: { reachable: true } }]);
});
