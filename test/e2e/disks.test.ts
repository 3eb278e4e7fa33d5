import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canMount, simulatedDisk, smallDisk, type Disk } from '../support/disks.js';
import { batches, hold, installStandIn, worldWith } from '../support/stand-in/install.js';
import { createWorld, type World } from '../support/world.js';

const DISKS: [string, (world: World) => Disk, string][] = [
  ['full (simulated)', (world) => simulatedDisk(world, 'ENOSPC'), 'The disk is full'],
  ['read-only (simulated)', (world) => simulatedDisk(world, 'EROFS'), 'The disk is read-only'],
];
if (canMount()) DISKS.push(['really full', smallDisk, 'The disk is full']);

test.each(DISKS)(
  'on a disk that is %s, dm says why, nothing accepted is lost, and all recovers',
  async (_, makeDisk, why) => {
    const world = createWorld();
    const disk = makeDisk(world);
    installStandIn(world);
    for (const name of ['ada', 'bea']) await world.launch('--name', name, 'stand-in');
    const { directive, release } = hold(world);
    const long = 'x'.repeat(10_000);
    const running = await world.dm('ada', `${directive} [[say ${long}]]`);
    await world.untilMessage(running.id, 'delivered');
    await world.dm('ada', 'accepted', '--timing', 'yield_turn');
    await world.untilMessage((await world.dm('bea', hold(world).directive)).id, 'delivered');
    await world.dm('bea', 'for the revival', '--timing', 'yield_turn');

    disk.spoil();
    expect(await world.failure(['dm', 'ada', long])).toMatchObject({
      exitCode: 1,
      code: 'disk',
      message: expect.stringContaining(why) as string,
    });
    release();
    await world.untilMessage(running.id, 'done');
    await world.killDaemon();
    expect(await world.message(running.id)).toMatchObject({ state: 'done' });
    await world.killHarness('bea');
    await expect.poll(async () => (await world.show('bea')).detail).toContain('disk');

    disk.mend();
    for (const name of ['ada', 'bea']) await world.nexus('wait', name);
    expect(batches(world).flat().slice(2).sort()).toEqual(['accepted', 'for the revival']);
    await expect.poll(() => world.nexus('log', 'ada')).toContain(long);
    expect(existsSync(join(world.nexusHome, 'damaged'))).toBe(false);
  },
);

test('torn lines are dropped; a damaged descriptor is set aside and reported, and the others work', async () => {
  const world = await worldWith('ada', 'bea');
  await world.ask('ada', 'one');
  await world.nexus('pause', 'bea');
  const orphan = await world.dm('bea', 'kept');
  const [ada, bea] = [await world.show('ada'), await world.show('bea')];
  for (const name of ['ada', 'bea']) await world.nexus('stop', name);
  await world.killDaemon();
  appendFileSync(join(world.nexusHome, 'journal/messages.jsonl'), '{"id":"m_torn","se');
  appendFileSync(join(world.nexusHome, 'agents', ada.sessionId, 'activity.jsonl'), '{"seq":9');
  const descriptor = join(world.nexusHome, 'agents', bea.sessionId, 'descriptor.json');
  const whole = readFileSync(descriptor, 'utf8');
  writeFileSync(descriptor, whole.slice(0, -10));

  expect(await world.ask('ada', 'two')).toBe('echo: two');
  expect((await world.rows('ada')).flatMap((row) => (row.kind === 'text' ? row.text : []))).toEqual([
    'echo: one',
    'echo: two',
  ]);
  expect(await world.json('admin', 'dlq', 'list')).toMatchObject([{ id: orphan.id, error: { code: 'agent_removed' } }]);
  const { exitCode, stdout } = await world.attempt(['doctor']);
  const aside = /(\S+-descriptor\.json) could not be read/.exec(stdout)![1]!;
  expect([exitCode, readFileSync(aside, 'utf8')]).toEqual([1, whole.slice(0, -10)]);

  writeFileSync(aside, whole);
  renameSync(aside, descriptor);
  await world.nexus('daemon', 'restart');
  expect(await world.json('admin', 'dlq', 'requeue', '--all')).toMatchObject([{ to: 'bea', heldBecause: 'paused' }]);
});

test('the retention setting trims the records of offline agents, and numbering goes on', async () => {
  const world = await worldWith('ada');
  for (const body of ['one', 'two']) await world.ask('ada', body);
  await world.nexus('stop', 'ada');
  world.write('nexus/config.toml', '[retention]\nrecords = "1ms"');
  await world.nexus('daemon', 'restart');
  await world.ask('ada', 'three');
  expect((await world.rows('ada')).filter(({ kind }) => kind === 'input')).toMatchObject([
    { turn: 2, text: 'two' },
    { turn: 3 },
  ]);
});

test("the daemon's log rotates", async () => {
  const world = createWorld();
  world.write('nexus/logs/daemon.log', `${'x'.repeat(2 * 1024 * 1024 - 10)}\n`);
  await world.nexus('daemon', 'start');
  await world.nexus('daemon', 'restart');
  await expect
    .poll(() => Object.keys(world.files(join(world.nexusHome, 'logs'))).sort())
    .toEqual(['daemon.log', 'daemon1.log']);
});
