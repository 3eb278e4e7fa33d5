import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newId } from '../../src/protocol/ids.js';
import type { Message } from '../../src/protocol/message.js';
import { batches, worldWith } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';

const inAnHour = () => new Date(Date.now() + 3_600_000);

/** Their time passes while no daemon runs. */
async function fallDue(world: World, ...messages: Message[]) {
  await world.killDaemon();
  const file = join(world.nexusHome, 'journal/messages.jsonl');
  const now = new Date().toISOString();
  world.write(
    file,
    messages.reduce((text, { dueAt }) => text.replaceAll(dueAt!, now), readFileSync(file, 'utf8')),
  );
}

test('timed mail is listed, holds up nothing, can be cancelled, and outlives a daemon', async () => {
  const world = await worldWith('ada');
  const nexus = await world.client();
  const { stdout } = await world.attempt(['dm', 'ada', 'dropped', '--at', '2999-07-01 9am'], {
    env: { TZ: 'America/Los_Angeles' },
  });
  expect(stdout).toMatch(/^m_\w+ goes to ada on Mon 2999-07-01 09:00 PDT, in \d+d/);
  const timed = await world.dm('ada', 'timed', '--in', '2 hours', '--key', 'k');
  expect(timed).toMatchObject({ state: 'queued', heldBecause: 'scheduled' });
  expect(await world.dm('ada', 'again', '--at', '2020-01-01 9am', '--key', 'k')).toEqual(timed);

  expect((await nexus.ask('ada', 'one')).answer).toBe('echo: one');
  await nexus.ask('ada', 'two');
  expect(await nexus.wait('ada')).toMatchObject({ queued: 0, scheduled: 2, nextDueAt: timed.dueAt });
  expect(await world.nexus('show', 'ada')).toMatch(/timed mail +2, the next at/);
  expect((await nexus.messages({ limit: 1 })).map(({ body }) => body)).toEqual(['two', 'timed']);
  expect(await nexus.cancel(stdout.split(' ')[0]!)).toMatchObject({ state: 'cancelled' });

  await fallDue(world, timed);
  expect(await world.untilMessage(timed.id, 'done')).toMatchObject({ acceptedAt: timed.acceptedAt });
  expect(batches(world)).toEqual([['one'], ['two'], ['timed']]);
  expect(await world.show('ada')).toMatchObject({ scheduled: 0, nextDueAt: null });
  expect(await world.nexus('dm', 'ada', 'soon', '--in', '1s', '--wait')).toBe('echo: soon');
});

test('timed mail lifts a stop that came before it, once it is due, and never a later one', async () => {
  const world = await worldWith('ada', 'bea');
  const nexus = await world.client();
  await Promise.all([nexus.stop('ada'), nexus.stop('bea')]);
  const toAda = await nexus.send('ada', 'wake', { at: inAnHour() });
  const toBea = await nexus.send('bea', 'stay', { at: inAnHour() });
  expect(world.descriptor(await world.show('ada'))).toMatchObject({ stopped: true, runtime: null });
  await nexus.resume('bea');
  await nexus.stop('bea');

  await fallDue(world, toAda, toBea);
  await world.untilMessage(toAda.id, 'done');
  expect(await world.message(toBea.id)).toMatchObject({ state: 'queued', heldBecause: 'stopped' });
});

test('a reminder reaches the inbox at its time, and mail to a removed agent is a dead letter', async () => {
  const world = await worldWith('ada');
  const nexus = await world.client();
  const inbox = () => nexus.calls.collect('inbox', {});
  const reminder = await nexus.send('human', 'stretch', { at: inAnHour() });
  await nexus.cancel((await nexus.send('human', 'never', { at: new Date('2999-01-01') })).id);
  expect(await inbox()).toEqual([]);
  await fallDue(world, reminder);
  await expect.poll(inbox).toMatchObject([{ id: reminder.id, state: 'done' }]);

  const { id } = await nexus.send('ada', 'late', { at: inAnHour() });
  await nexus.remove('ada');
  expect(await world.message(id)).toMatchObject({ state: 'failed', error: { code: 'agent_removed' } });
});

test("a wait's time limit starts when the message is due, and a bad time stores nothing", async () => {
  const world = await worldWith('ada');
  const nexus = await world.client();
  const onAccepted = ({ id }: Message) => void world.nexus('message', 'cancel', id);
  expect(await nexus.ask('ada', 'a', { at: inAnHour(), timeoutMs: 1, onAccepted })).toMatchObject({
    state: 'cancelled',
  });
  await nexus.pause('ada');
  await expect(nexus.ask('ada', 'b', { at: new Date(), timeoutMs: 1 })).rejects.toMatchObject({ code: 'timeout' });

  await expect(nexus.send('ada', 'c', { at: new Date(0) })).rejects.toThrow('has passed');
  await expect(nexus.send('ada', 'c', { at: new Date('soon') })).rejects.toThrow('a valid Date');
  await expect(nexus.send('ada', 'c', { at: new Date(8e15) })).rejects.toThrow('too far off');
  expect(await world.failure(['dm', 'ada', 'c', '--at', '9am', '--in', '1h'])).toMatchObject({ exitCode: 2 });
  expect((await world.failure(['dm', 'ada', '--at', '9', 'pm', '-m', 'c'])).message).toContain('needs quotes');
  expect(await world.failure(['reply', 'c', '--at', '9am banana'])).toMatchObject({ exitCode: 2, code: 'bad_usage' });
  expect(await nexus.messages()).toHaveLength(2);
});

test('a wait is not told that timed mail is due when it is cancelled, or its agent removed', async () => {
  const world = await worldWith('ada');
  const nexus = await world.client();
  const endings = { cancelled: (id: string) => nexus.cancel(id), failed: () => nexus.remove('ada') };
  for (const [state, end] of Object.entries(endings)) {
    const told: Message[] = [];
    const request = { id: newId('m'), to: 'ada', body: 'a', at: inAnHour().getTime(), wait: true };
    const outcome = nexus.calls.follow('send', request, { onItem: (message) => void told.push(message) });
    await expect.poll(() => told).toHaveLength(1);
    await end(request.id);
    expect(await outcome).toMatchObject({ state });
    expect(told).toMatchObject([{ heldBecause: 'scheduled' }]);
  }
});

test('an agent that keeps writing to itself for later comes to the hop limit', async () => {
  const world = await worldWith();
  world.write('nexus/config.toml', 'hop_limit = 2');
  const script = world.write(
    'again',
    `[[mcp dm ${JSON.stringify({ to: 'ada', message: 'again', at: 'in 1 second' })}]]`,
  );
  await world.launch('--name', 'ada', '--env', `STAND_IN_SCRIPT=${script}`, 'stand-in');
  const nexus = await world.client();
  expect((await nexus.ask('ada', 'go')).answer).toContain('goes to ada on');
  await expect.poll(() => nexus.messages({ state: 'queued' })).toMatchObject([{ heldBecause: 'loop' }]);
  await expect.poll(() => nexus.calls.collect('inbox', {})).toMatchObject([{ from: 'nexus' }]);
  expect(batches(world)).toEqual([['go'], ['again'], ['again']]);
});
