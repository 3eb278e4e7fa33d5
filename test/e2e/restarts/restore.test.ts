import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Agent, Restored } from '../../../src/client/index.js';
import { findDaemonProcess } from '../../../src/store/daemon-process.js';
import { isAlive } from '../../../src/system/processes.js';
import { about, configureTmux, killServer, launch, panes, sitDown, tmuxWorld } from '../../backends/tmux/desk.js';
import { batches, hold, seen, worldWith } from '../../support/stand-in/install.js';
import { installRestorer } from '../../support/stand-in-restore/install.js';
import type { World } from '../../support/world.js';
import { doing, openDesk } from '../tasks/desk.js';

const hostOf = (world: World, agent: Agent) => world.descriptor(agent).runtime!.host;

async function restore(world: World, dryRun = false) {
  const entries = await (await world.client()).restore({ dryRun });
  return entries.map(({ name, outcome, cut }) => `${name} ${outcome}${cut ? ` cut ${cut.turn}` : ''}`).sort();
}

async function states(world: World) {
  return Object.fromEntries((await (await world.client()).members()).map(({ name, state }) => [name!, state]));
}

async function launchAll<const Names extends string[]>(world: World, ...names: Names) {
  const client = await world.client();
  const launches = names.map((name) => client.launch({ name, harness: 'stand-in', cwd: world.project }));
  return (await Promise.all(launches)) as { [Index in keyof Names]: Agent };
}

async function busy(world: World, agent: string) {
  const message = await (await world.client()).send(agent, hold(world).directive);
  return world.untilMessage(message.id, 'delivered');
}

test('after a power cut, and another, it brings back exactly those that ran, and names the cut turn', async () => {
  const world = await worldWith();
  const client = await world.client();
  const [, , , , crashed] = await launchAll(world, 'busy', 'paused', 'stopped', 'exited', 'crashed', 'mailed');
  await client.register('program');
  process.kill(hostOf(world, crashed).pid, 'SIGKILL');
  await Promise.all([client.pause('paused'), client.stop('stopped'), client.ask('exited', '[[exit 0]]')]);
  await world.until('exited', 'offline');
  const cut = await busy(world, 'busy');
  await expect.poll(() => world.descriptor(crashed)).toMatchObject({ runtime: null, lost: null });

  await world.reboot();
  expect(await restore(world, true)).toEqual(['busy restored cut 1', 'mailed restored', 'paused restored']);
  await world.reboot();
  await client.ask('mailed', 'hello');
  expect(await client.calls.call('troubles', {})).toMatchObject([{ about: 'restore', cure: 'Run "nexus restore".' }]);

  const printed = await world.nexus('restore');
  expect(printed).toMatch(/^busy +restored +Turn 1 was cut short\. Send its mail again with "nexus retry busy"\.$/m);
  expect(printed).toMatch(/^paused +restored, paused$/m);
  expect(printed).toMatch(/^mailed +back already$/m);
  expect(await states(world)).toEqual({
    ...{ busy: 'idle', paused: 'idle', mailed: 'idle' },
    ...{ stopped: 'offline', exited: 'offline', crashed: 'offline', program: 'offline' },
  });
  expect((await world.show('paused')).paused).toBe(true);
  expect(
    batches(world)
      .flat()
      .filter((body) => body === cut.body),
  ).toHaveLength(1);

  expect(await world.nexus('restore')).toBe('There is nothing to restore.');
  expect((await world.nexus('inbox')).match(/Restored.*/g)).toEqual([
    'Restored 3 agents after a reboot; 1 turn was cut short.',
  ]);
  expect((await client.retry('busy')).retried).toEqual([cut.id]);
});

test('in an orderly shutdown, it does not matter who goes first, nor that mail revives one at the last', async () => {
  const world = await worldWith();
  const [ada, bea, cal, dee] = await launchAll(world, 'ada', 'bea', 'cal', 'dee');
  await busy(world, 'ada');
  process.kill(hostOf(world, ada).pid, 'SIGTERM');
  process.kill(bea.pid!, 'SIGTERM');
  process.kill(hostOf(world, cal).pid, 'SIGHUP');
  for (const agent of [ada, bea, cal]) await expect.poll(() => world.descriptor(agent).runtime).toBeNull();
  await (await world.client()).ask('cal', 'hello');

  const daemon = findDaemonProcess(world.nexusHome)!;
  process.kill(daemon.pid, 'SIGTERM');
  await expect.poll(() => isAlive(daemon)).toBe(false);
  for (const agent of [cal, dee]) process.kill(hostOf(world, agent).pid, 'SIGTERM');
  await expect.poll(() => world.processes()).toEqual([]);
  expect(await restore(world)).toEqual(['ada restored cut 1', 'bea restored', 'cal restored', 'dee restored']);
});

test('one that cannot come back stops no other, and is tried again until it is stopped', async () => {
  const world = await worldWith();
  const client = await world.client();
  const cwd = world.directory('doomed');
  await Promise.all([launchAll(world, 'bea'), client.launch({ name: 'ada', harness: 'stand-in', cwd })]);
  await world.reboot();
  rmSync(cwd, { recursive: true });

  const { exitCode, stdout } = await world.attempt(['restore', '--json']);
  const entries = Object.fromEntries((JSON.parse(stdout) as Restored[]).map((entry) => [entry.name!, entry]));
  expect([exitCode, entries.ada!.outcome, entries.bea!.outcome]).toEqual([1, 'failed', 'restored']);
  expect(entries.ada!.error).toContain(cwd);
  expect(await restore(world)).toEqual(['ada failed']);
  await client.stop('ada');
  expect(await restore(world)).toEqual([]);
});

test('the author of a task goes on by itself, once, and is in the report', async () => {
  const { world, add, until, prompts, nexus } = await openDesk();
  const turn = hold(world);
  await add(`Wait\n${turn.directive}`);
  await expect.poll(prompts).toHaveLength(1);
  const { agent } = await until('t_1', { state: 'working' });
  await world.until(agent!, 'busy');
  await world.reboot();
  expect(await nexus.restore()).toMatchObject([{ name: agent, cut: { turn: 1, task: 't_1' } }]);
  await expect.poll(() => prompts().length).toBeGreaterThan(1);
  expect(seen(world, 'start')).toHaveLength(2);
  expect(await restore(world)).toEqual([]);
});

test('an author that came back before the restore gets its key from the restoring shell, as does the next', async () => {
  const { world, until, prompts, read } = await openDesk('parallel = 1\nland = "auto"');
  const env = { KEY: 'secret' };
  await world.attempt(['task', 'add', `Wait\n${hold(world).directive}`], { env });
  await world.attempt(['task', 'add', doing('Next', 'echo "$KEY$OTHER" > next'), '--after', 't_1'], { env });
  await expect.poll(prompts).toHaveLength(1);
  await world.reboot();
  await until('t_1', { state: 'stuck' });
  expect((await world.show('t_1')).missingVariables).toEqual(['KEY']);

  await world.attempt(['restore'], { env: { ...env, OTHER: 'new' } });

  expect((await world.show('t_1')).missingVariables).toEqual([]);
  await world.dm('t_1', doing('Go on', 'echo "$KEY$OTHER" > first'));
  await until('t_2', { state: 'landed' });
  expect([read('first'), read('next')]).toEqual(['secret', 'secret']);
});

test('an agent that came back without a variable is left alone while its turn waits for an answer', async () => {
  const world = await worldWith();
  await world.attempt(['launch', '--name', 'ada', 'stand-in'], { env: { KEY: 'secret' } });
  await world.reboot();
  await world.dm('ada', '[[ask Bash]]');
  const { pid, requests, missingVariables } = await world.until('ada', 'waiting');
  expect(missingVariables).toEqual(['KEY']);

  await world.attempt(['restore'], { env: { KEY: 'secret' } });

  expect(await world.show('ada')).toMatchObject({ pid, requests });
});

test('agents come back together in a session of the old name, a sleeper asleep, and a closed pane not at all', async () => {
  const world = tmuxWorld('set -g base-index 1');
  const plugin = installRestorer(world);
  const user = await sitDown(world, "it's #1");
  const [closed, unseen] = await Promise.all([
    user.launch('closed', '--window'),
    launch(world, 'unseen'),
    user.launch('ada', '--split'),
    user.launch('nap', '--window', '--sleep-after', '1s'),
    user.launch('bea', '--window'),
    launch(world, 'own'),
  ]);
  await world.until('nap', 'asleep');
  await world.tmux('kill-pane', '-t', closed.tmux!.pane);
  await expect.poll(() => world.descriptor(closed).runtime).toBeNull();
  const host = hostOf(world, unseen);
  await world.nexus('daemon', 'stop');
  await world.tmux('kill-pane', '-t', unseen.tmux!.pane);
  await expect.poll(() => isAlive(host)).toBe(false);
  const layout = () => panes(world, '#{session_name} #{window_index}.#{pane_index} #{@nexus_name}');
  const before = await layout();
  expect(before).toHaveLength(5);
  await plugin.save();
  await killServer(world);
  await expect.poll(() => world.processes()).toEqual([]);

  const elsewhere = await sitDown(world, 'other');
  const { stdout } = await world.attempt(['restore'], { env: elsewhere.env });
  expect(stdout).toContain('Restored 4 agents after a reboot; no turn was cut short.');
  expect((await layout()).filter((line) => !line.startsWith('other'))).toEqual(before);
  expect(await states(world)).toMatchObject({ nap: 'asleep', closed: 'offline', unseen: 'offline', own: 'idle' });
  expect(await about(world, (await elsewhere.focus())!, '#{session_name}')).toBe('other');
  expect(await restore(world)).toEqual([]);

  // With a plugin, they take the places of the shells that it brings back.
  await world.reboot();
  configureTmux(world, `run -b '${plugin.program}'`);
  expect(await restore(world)).toEqual(['ada restored', 'bea restored', 'nap asleep', 'own restored']);
  expect(await layout()).toEqual(before);
});
