import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import type { Message } from '../../src/protocol/message.js';
import { batches, hold, seen, STAND_IN_MANIFEST, worldWith } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';

async function busy(world: World) {
  const { directive, release } = hold(world);
  const { id } = await world.dm('ada', directive);
  await world.untilMessage(id, 'delivered');
  return { id, release };
}

const outcomes = (world: World) => seen(world, 'turn_end').map(({ outcome }) => outcome);

test('mail that yields waits for the turn, says why, and goes out as one batch in order', async () => {
  const world = await worldWith('ada');
  const { release } = await busy(world);
  expect(await world.dm('ada', 'one', '--timing', 'yield_turn')).toMatchObject({
    state: 'queued',
    heldBecause: 'busy',
  });
  expect(await world.nexus('dm', 'ada', 'two', '--timing', 'after_tool_loop')).toContain('held (busy)');
  const dropped = await world.dm('ada', 'dropped', '--timing', 'yield_turn');
  const asking = world.ask('ada', 'three', '--timing', 'steer');
  await expect.poll(() => world.show('ada')).toMatchObject({ queued: 4 });
  expect(await world.json('message', 'cancel', dropped.id)).toMatchObject({ state: 'cancelled' });

  release();
  expect(await asking).toBe('echo: one | two | three');
  expect(outcomes(world)).toEqual(['completed', 'completed']);
  expect(await world.failure(['message', 'cancel', dropped.id])).toMatchObject({ exitCode: 1 });
});

test('by default a message cuts the turn, and whoever waited for that turn gets the answer of the next', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'ONE');
  const waiting = world.dm('ada', hold(world).directive, '--wait');
  await expect.poll(() => batches(world)).toHaveLength(2);
  await world.dm('ada', 'patient', '--timing', 'yield_turn');

  expect(await world.ask('ada', 'TWO')).toBe('echo: patient | TWO');
  expect(await waiting).toMatchObject({ state: 'done', turn: 2, answer: 'echo: patient | TWO' });
  expect(outcomes(world)).toEqual(['completed', 'interrupted', 'completed']);
});

test('a slow confirmation is not taken for a loss, even across a daemon restart', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world, 'silent');
  const { id } = await world.dm('ada', `${directive} [[say here]]`);
  await expect.poll(() => batches(world)).toHaveLength(1);
  await world.killDaemon();
  expect(await world.nexus('message', 'show', id)).toContain('is on its way');
  expect(await world.message(id)).toMatchObject({ state: 'sending', deliveredAt: null });

  release();
  await world.untilMessage(id, 'done');
  expect(outcomes(world)).toEqual(['completed']);
});

test('a turn that never confirms can still be cut, and one that dies unconfirmed ends as unknown', async () => {
  const world = await worldWith('ada');
  await world.dm('ada', hold(world, 'silent').directive);
  expect(await world.ask('ada', 'wake up')).toBe('echo: wake up');

  const { id } = await world.dm('ada', '[[exit 3]]');
  const { error } = await world.untilMessage(id, 'failed');
  expect(error).toMatchObject({
    code: 'outcome_unknown',
    message: expect.stringMatching(/code 3.*last words/s) as string,
  });
  expect(await world.json('admin', 'dlq', 'list')).toMatchObject([{ id }]);
  expect(await world.json('admin', 'dlq', 'purge', id)).toHaveLength(1);
  expect(await world.json('admin', 'dlq', 'list')).toEqual([]);
});

test("a pause lets the turn finish, holds a human's mail, survives a restart and does not revive", async () => {
  const world = await worldWith('ada', 'bea');
  const { id, release } = await busy(world);
  await world.nexus('pause', 'ada');
  expect(await world.nexus('dm', 'ada', 'held')).toMatch(/held \(paused\).*nexus resume ada/);
  release();
  await world.untilMessage(id, 'done');
  await world.killHarness('ada');
  await world.killDaemon();
  expect(await world.until('ada', 'offline')).toMatchObject({ paused: true, queued: 1 });
  expect(await world.failure(['dm', 'ada', 'too', '--wait', '--timeout', '10ms'])).toMatchObject({ exitCode: 4 });
  expect(await world.failure(['wait', 'ada', '--timeout', '10ms'])).toMatchObject({ exitCode: 4 });

  expect(await world.json('resume', '--all')).toHaveLength(2);
  await world.nexus('wait', 'ada');
  expect(batches(world).at(-1)).toEqual(['held', 'too']);
  expect(outcomes(world)).toEqual(['completed', 'completed']);
});

test('a typed limit fails that attempt and holds later mail until a resume; the words alone do nothing', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', '[[say 429 rate limit reached]]');
  expect(await world.failure(['dm', 'ada', '[[fail 429]]', '--wait'])).toMatchObject({
    exitCode: 1,
    code: 'harness_error',
  });
  expect(await world.show('ada')).toMatchObject({ state: 'idle' });

  expect(await world.failure(['dm', 'ada', '[[limit]]', '--wait'])).toMatchObject({
    exitCode: 1,
    code: 'provider_limit',
  });
  expect(await world.show('ada')).toMatchObject({ state: 'limited' });
  await world.dm('ada', 'one');
  await world.killDaemon();
  await world.killHarness('ada');
  await world.until('ada', 'offline');
  expect(await world.dm('ada', 'two')).toMatchObject({ heldBecause: 'limited' });
  expect(seen(world, 'start')).toHaveLength(1);

  await world.nexus('resume', 'ada');
  await world.nexus('wait', 'ada');
  expect(batches(world).at(-1)).toEqual(['one', 'two']);
});

test("a manifest's error codes count as a limit, and a requeued letter that was seen is marked as a repeat", async () => {
  const world = await worldWith();
  world.write('nexus/harnesses/coded.toml', `${STAND_IN_MANIFEST}[limits]\nerror_codes = [429]`);
  await world.launch('--name', 'ada', 'coded');
  const { id } = await world.dm('ada', '[[fail 429]]');
  expect(await world.untilMessage(id, 'failed')).toMatchObject({ error: { code: 'provider_limit' } });
  await world.dm('ada', '[[say first]]');
  expect(await world.json('admin', 'dlq', 'requeue', id)).toMatchObject([
    { id, state: 'queued', heldBecause: 'limited', error: null },
  ]);

  await world.nexus('resume', 'ada');
  await expect.poll(() => batches(world)[1]).toEqual(['[[say first]]', '[[fail 429]]']);
  expect(seen(world, 'prompt')[1]!.text).toContain(`id="${id}" repeat="true"`);
});

test('an approval has an id and is answered once; a message never answers it', async () => {
  const world = await worldWith('ada');
  const asking = world.ask('ada', '[[ask delete it all]] [[ask and more]]');
  const [first] = (await world.until('ada', 'waiting')).approvals;
  expect(await world.nexus('show', 'ada')).toContain(`${first!.id}\n  delete it all`);
  expect(await world.dm('ada', '1', '--timing', 'yield_turn')).toMatchObject({ heldBecause: 'waiting' });
  const own = { NEXUS_TOKEN: world.descriptor(await world.show('ada')).token! };
  expect((await world.failure(['approve', 'ada'], { env: own })).message).toContain('cannot approve its own');
  expect(seen(world, 'approval')).toEqual([]);

  await world.killDaemon();
  await world.nexus('approve', 'ada', first!.id);
  await world.until('ada', 'waiting');
  expect(await world.failure(['approve', 'ada', first!.id])).toMatchObject({ exitCode: 1 });
  await world.nexus('deny', 'ada');
  expect(await asking).toBe('allowed\n\ndenied');
});

test.each([
  ['allow', 'allowed'],
  ['deny', 'denied'],
])('--permissions %s answers by itself, also after a revival', async (policy, answer) => {
  const world = await worldWith();
  await world.launch('--name', 'ada', '--permissions', policy, 'stand-in');
  await world.nexus('restart', 'ada');
  expect(await world.ask('ada', '[[ask go on?]]')).toBe(answer);
});

test('interrupt ends the turn, and the same key sends once', async () => {
  const world = await worldWith('ada');
  const { id } = await busy(world);
  expect(await world.json<Agent>('interrupt', 'ada')).toMatchObject({ state: 'idle' });
  expect(await world.message(id)).toMatchObject({ state: 'done' });

  const sent = await Promise.all([1, 2, 3].map(() => world.dm('ada', 'once', '--key', 'k')));
  await world.killDaemon();
  const again = await world.dm('ada', 'other text', '--key', 'k', '--wait');
  expect(new Set([...sent, again].map((message) => message.id)).size).toBe(1);
  expect(again.answer).toBe('echo: once');
  expect(await world.json<Message[]>('messages', 'ada', '--limit', '1')).toMatchObject([{ body: 'once' }]);
});
