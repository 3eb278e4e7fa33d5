import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { stopDaemon } from '../../../src/client/daemon-control.js';
import type { Message } from '../../../src/protocol/message.js';
import { comebackFlags } from '../../../src/store/comeback.js';
import { findDaemonProcess } from '../../../src/store/daemon-process.js';
import { batches, hold, worldWith } from '../../support/stand-in/install.js';
import { createWorld, REPOSITORY, type World } from '../../support/world.js';

// None of these looks starts a daemon.
const running = async (world: World, pattern: RegExp) =>
  (await world.processes()).filter(({ args }) => pattern.test(args)).map(({ pid }) => pid);
const guards = (world: World) => running(world, / nexus-guard /);
const expectNoneLeft = (world: World) => expect.poll(() => running(world, /run\.cjs daemon| nexus-guard /)).toEqual([]);
const pauses = (world: World) => world.files(world.directory('pauses')).log?.trim().split('\n') ?? [];

async function notes(world: World) {
  return (await world.json<Message[]>('inbox')).map(({ body }) => body);
}

/** ada is in a turn, and mail waits behind it. The guard's pauses are logged, and last while the file `slow` is there. */
async function atWork() {
  const world = await worldWith();
  const [log, slow] = [join(world.directory('pauses'), 'log'), join(world.root, 'slow')];
  world.program('sleep', `echo "$1" >> '${log}'; while test -e '${slow}'; do /bin/sleep 0.02; done`);
  await world.launch('--name', 'ada', 'stand-in');
  const turn = hold(world);
  await world.dm('ada', turn.directive);
  await world.until('ada', 'busy');
  await world.dm('ada', 'next', '--timing', 'yield_turn');
  return { world, turn, slow };
}

test('a daemon that is killed with mail waiting comes back, delivers it, and says so', async () => {
  const { world, turn } = await atWork();
  // One that is killed is replaced.
  const [first] = await guards(world);
  process.kill(first!, 'SIGKILL');
  await expect.poll(async () => (await guards(world)).filter((pid) => pid !== first)).toHaveLength(1);

  await world.killDaemon({ spared: true });
  turn.release();
  await expect.poll(() => batches(world).flat()).toEqual([turn.directive, 'next']);
  expect(await notes(world)).toEqual([
    expect.stringMatching(/^The daemon was killed at \d\d:\d\d, and came back by itself\.$/),
  ]);

  // With the work done, it stays dead.
  await expect.poll(() => comebackFlags(world.nexusHome)).toEqual([]);
  await world.killDaemon({ spared: true });
  await expectNoneLeft(world);
  expect(pauses(world)).toEqual(['1']);
});

test('it comes back for timed mail, and for an idle agent that has a budget to keep', async () => {
  const world = await worldWith('ada');
  await expect.poll(() => comebackFlags(world.nexusHome)).toEqual([]);
  const { id } = await world.dm('ada', 'later', '--in', '1h');
  expect(comebackFlags(world.nexusHome)).toHaveLength(1);
  await world.nexus('message', 'cancel', id);
  await expect.poll(() => comebackFlags(world.nexusHome)).toEqual([]);

  await world.launch('--name', 'bea', '--budget', '1000000', 'stand-in');
  await world.killDaemon({ spared: true });
  await expect.poll(() => findDaemonProcess(world.nexusHome)).toBeDefined();
  await world.nexus('stop', 'bea');
  await expect.poll(() => comebackFlags(world.nexusHome)).toEqual([]);
});

test('a stop, a SIGTERM, a stop in the gap and a replaced home each end it for good', async () => {
  const { world, slow } = await atWork();
  const start = async () => (await world.json<{ pid: number }>('daemon', 'start')).pid;
  await world.nexus('daemon', 'stop');
  await expectNoneLeft(world);

  process.kill(await start(), 'SIGTERM');
  await expectNoneLeft(world);

  await start();
  world.write(slow, '');
  await world.killDaemon({ spared: true });
  await expect.poll(() => pauses(world)).toEqual(['1']);
  await world.nexus('daemon', 'stop');
  rmSync(slow);
  await expectNoneLeft(world);

  await start();
  const copy = `${world.nexusHome}-copy`;
  await world.run('cp', ['-a', world.nexusHome, copy]);
  renameSync(world.nexusHome, `${world.nexusHome}-moved`);
  renameSync(copy, world.nexusHome);
  world.write(`${world.nexusHome}-moved/config.toml`, '');
  await expectNoneLeft(world);
  expect(pauses(world)).toEqual(['1']);
});

test('a command that gets there before the guard leaves one daemon, which tells of the kill', async () => {
  const { world, slow } = await atWork();
  world.write(slow, '');
  await world.killDaemon({ spared: true });
  await expect.poll(() => pauses(world)).toEqual(['1']);
  await expect
    .poll(() => notes(world))
    .toEqual([expect.stringMatching(/^The daemon was killed at .*, and came back\.$/)]);
  rmSync(slow);
  await expect.poll(() => guards(world)).toHaveLength(1);
  expect(await running(world, /run\.cjs daemon/)).toHaveLength(1);
});

test('a frozen daemon that a stop has to kill stays dead', async () => {
  const { world } = await atWork();
  process.kill(findDaemonProcess(world.nexusHome)!.pid, 'SIGSTOP');
  await world.nexus('daemon', 'stop');
  await expectNoneLeft(world);
  expect(pauses(world)).toEqual([]);
});

test('a daemon that keeps dying is tried ever more slowly, then left down, and the next one says so', async () => {
  const { world } = await atWork();
  await world.killDaemon({ spared: true });
  await expect.poll(() => findDaemonProcess(world.nexusHome)).toBeDefined();
  const fromTheFuture = world.write(join(world.nexusHome, 'agents/s_future/descriptor.json'), '{"format":99}');
  await world.killDaemon({ spared: true });
  await expectNoneLeft(world);
  expect(pauses(world)).toEqual(['1', '2', '5', '15', '60', '300']);
  expect(await world.nexus('daemon', 'logs')).toContain('The daemon keeps dying, so it stays down');

  rmSync(fromTheFuture);
  expect((await notes(world)).at(-1)).toMatch(/^The daemon kept dying, and stayed down from \d\d:\d\d\./);
});

test('after an upgrade has removed its files, the nexus on the PATH takes its place', async () => {
  const { world, turn } = await atWork();
  await world.nexus('daemon', 'stop');
  const old = world.directory('old');
  for (const part of ['bin', 'dist', 'package.json', 'oclif.manifest.json'])
    cpSync(join(REPOSITORY, part), join(old, part), { recursive: true });
  await world.run(process.execPath, [join(old, 'bin/nexus.cjs'), 'members']);
  const { pid } = findDaemonProcess(world.nexusHome)!;
  rmSync(old, { recursive: true });
  process.kill(pid, 'SIGKILL');
  turn.release();
  await expect.poll(() => batches(world).flat()).toContain('next');
});

test('a stop returns only once the process has ended', async () => {
  const world = createWorld();
  // In this process, since a command's own exit would mostly hide the gap.
  vi.stubGlobal('NEXUS_BUILD', {});
  const { caller } = (await world.client()).calls;
  for (let round = 0; round < 10; round++) {
    await world.nexus('daemon', 'start');
    await stopDaemon(caller);
    expect(findDaemonProcess(world.nexusHome)).toBeUndefined();
  }
});

test('a daemon in the foreground has no guard', async () => {
  const { world } = await atWork();
  await world.nexus('daemon', 'stop');
  const run = world.attempt(['daemon', 'run']);
  await expect.poll(() => findDaemonProcess(world.nexusHome)).toBeDefined();
  await world.killDaemon({ spared: true });
  expect((await run).exitCode).toBe(1);
  await expectNoneLeft(world);
  expect(pauses(world)).toEqual([]);
});
