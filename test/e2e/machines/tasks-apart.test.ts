import { expect, test } from 'vitest';
import { hold, seen } from '../../support/stand-in/install.js';
import { shell, submit, writing } from '../tasks/desk.js';
import { openFarDesk } from './far-desk.js';

test('each machine has its own places, and one that is out of reach keeps its tasks and gets no more', async () => {
  const desk = await openFarDesk('on = ["box", "local"]\nparallel = { box = 2, local = 1 }\nland = "auto"');
  const { world, far, nexus, add, until, task, subjects, farPrompts, cleared } = desk;
  const { directive, release } = hold(world);
  for (const name of ['a', 'b', 'c']) await add(`Write ${name}\n${shell(`touch ${name}`)} ${directive} ${submit()}`);
  await add(writing('d'));
  await expect.poll(() => farPrompts().length).toBe(2);
  expect((await nexus.tasks()).map(({ machine, heldBecause }) => heldBecause ?? machine)).toEqual([
    'box',
    null,
    'box',
    'parallel',
  ]);

  await desk.unplug();
  release();
  expect(await until('t_4', { state: 'landed' })).toMatchObject({ machine: null });
  expect(await task('t_1')).toMatchObject({ state: 'working', heldBecause: 'unreachable', agent: 't_1@box' });
  await expect.poll(() => seen(far, 'turn_end').length).toBe(2);
  expect(await far.nexus('log', 't_1')).toContain('t_1 is submitted as');

  await world.killDaemon();
  await far.killDaemon();
  await desk.plugIn();
  await world.nexus('task', 'wait');
  expect((await subjects()).filter((subject) => /^Write .$/.test(subject)).sort()).toEqual(
    [...'abcd'].map((name) => `Write ${name}`),
  );
  expect([farPrompts().length, seen(far, 'start').length]).toEqual([2, 2]);
  await cleared();
});

test('a cancel brings back what was not committed, and a retry goes on from it on any machine', async () => {
  const desk = await openFarDesk('on = "box"');
  const { world, far, add, until, git, setWork, cleared, farPrompts } = desk;
  const { directive, release } = hold(world);
  await add(`Draft\n${shell('echo line >> draft')} ${directive} ${submit()}`);
  await expect.poll(async () => (await world.attempt(['diff', 't_1'])).stdout).toContain('+line');
  await desk.unplug();
  expect((await world.failure(['task', 'retry', 't_1'])).code).toBe('unreachable');
  expect(await world.nexus('task', 'cancel', 't_1')).toContain('until box can be reached');
  expect((await world.failure(['task', 'retry', 't_1'])).code).toBe('unreachable');
  await add(writing('later'));
  expect((await until('t_2', { state: 'queued', heldBecause: 'unreachable' })).detail).toContain(
    'box cannot be reached',
  );

  await desk.plugIn();
  await until('t_2', { state: 'review' });
  await world.nexus('land', 't_2');
  await cleared();
  expect(await git('show', 'nexus/t_1-draft:draft')).toBe('line');
  release();
  setWork('on = "local"');
  await world.nexus('task', 'retry', 't_1');
  await until('t_1', { state: 'review', machine: null, agent: 't_1' });
  expect(await git('show', 'nexus/t_1-draft:draft')).toBe('line\nline');
  expect([farPrompts().length, await far.json('tasks')]).toEqual([2, []]);
});

test('a machine with tasks is removed only by force, and they can then be retried', async () => {
  const { world, add, until, setWork, farPrompts, read } = await openFarDesk('on = "box"');
  const { directive, release } = hold(world);
  await add(`Wait\n${shell('touch waited')} ${directive} ${submit()}`);
  await add(writing('done'));
  await until('t_2', { state: 'review' });
  await expect.poll(() => farPrompts().length).toBe(2);
  expect((await world.failure(['machine', 'rm', 'box'])).message).toMatch(/t_1.*t_2.*--force/);

  await world.nexus('machine', 'rm', 'box', '--force');
  expect((await until('t_1', { state: 'stuck' })).error?.code).toBe('machine_removed');
  await world.nexus('land', 't_2');
  expect(read('done')).toBe('done');
  await world.nexus('task', 'retry', 't_1');
  expect((await until('t_1', { heldBecause: 'settings' })).detail).toContain('"on" names "box"');
  release();
  setWork('');
  await until('t_1', { state: 'review', machine: null });
});
