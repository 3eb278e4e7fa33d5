import { join } from 'node:path';
import { expect, test } from 'vitest';
import { about, IDLE_TUI, launch, paneOf, sitDown, tmuxWorld } from '../../backends/tmux/desk.js';
import { seen, worldWith } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';
import { openDesk, writing } from '../tasks/desk.js';

const SOON = ['--sleep-after', '300ms'];

function untilAwakeFor(world: World, reason: string) {
  return expect.poll(async () => (await world.show('ada')).awakeBecause).toBe(reason);
}

test('a setting reaches a running agent, which ends whole and wakes in its conversation', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'remember me');
  world.write(join(world.nexusHome, 'config.toml'), 'sleep_after = "300ms"');
  expect(await world.until('ada', 'asleep')).toMatchObject({ state: 'asleep', pid: null });
  expect(await world.agentProcesses()).toEqual([]);
  expect(await world.json('wait', 'ada')).toMatchObject({ state: 'asleep' });

  await world.nexus('daemon', 'restart');
  expect(await world.ask('ada', '[[history]]')).toContain('remember me');
  await world.until('ada', 'asleep');
  expect(await world.json('stop', 'ada')).toMatchObject({ state: 'offline' });
});

test('mail that races with sleep arrives once and in order', async () => {
  const world = await worldWith();
  await world.launch('--name', 'ada', '--sleep-after', '1ms', 'stand-in');
  const nexus = await world.client();
  for (const body of 'abcdef') expect((await nexus.ask('ada', body)).answer).toBe(`echo: ${body}`);
  expect(seen(world, 'prompt')).toHaveLength(6);
});

test('its pane keeps its place and its last screen, and a key, mail or an attach wakes it there', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await user.launch('ada', '--split');
  await world.ask('ada', '[[say the last word]]');
  const pane = await paneOf(world, 'ada');
  const layout = await about(world, pane, '#{window_layout}');
  await world.nexus('set', 'ada', ...SOON);
  await untilAwakeFor(world, 'a viewer');

  await world.tmux('new-window', '-t', 'work');
  const wakers = [
    () => world.press('ada', 'Up'),
    () => world.ask('ada', 'hello'),
    () => world.attempt(['attach', 'ada']),
  ];
  for (const [round, wake] of wakers.entries()) {
    await world.until('ada', 'asleep');
    await expect.poll(() => world.screen('ada')).toContain('any key wakes');
    if (round === 0) expect(await world.screen('ada')).toContain('the last word');
    await wake();
    await expect.poll(() => seen(world, 'start')).toHaveLength(round + 2);
    expect(await about(world, pane, '#{window_layout}')).toBe(layout);
  }
  await world.until('ada', 'asleep');
  await world.nexus('rm', 'ada');
  expect(await world.tmux('list-panes', '-a', '-F', '#{pane_id}')).not.toContain(pane);
  expect((await world.agentProcesses()).filter(({ args }) => args.includes('asleep'))).toEqual([]);
});

test('a draft and a request keep it awake, and it comes back if its pane was closed meanwhile', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  await expect.poll(() => world.screen('ada')).toMatch(IDLE_TUI);
  await world.press('ada', 'x');
  await world.nexus('set', 'ada', ...SOON);
  await untilAwakeFor(world, 'a draft');
  await world.dm('ada', '[[ask Bash]]');
  await world.until('ada', 'waiting');
  await world.nexus('approve', 'ada');
  await untilAwakeFor(world, 'a draft');

  await world.press('ada', 'Enter');
  await world.until('ada', 'asleep');
  await world.tmux('kill-server');
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

test('a pane that the user has given to a program of their own is not taken back', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada', ...SOON);
  await world.until('ada', 'asleep');
  const pane = await paneOf(world, 'ada');
  await world.tmux('respawn-pane', '-k', '-t', pane, 'cat');
  const theirs = await about(world, pane, '#{pane_pid}');
  await world.ask('ada', 'hello');
  await world.nexus('rm', 'ada');
  expect(await about(world, pane, '#{pane_pid}')).toBe(theirs);
});

test('the author of a task in review sleeps, and its work still lands', async () => {
  const { world, nexus, add, rest } = await openDesk('sleep-after = "300ms"');
  const { id } = await add(writing('a'));
  await rest(id);
  await world.until(id, 'asleep');
  expect(await nexus.land([id])).toMatchObject([{ state: 'landed' }]);
  await expect.poll(() => nexus.worktrees()).toEqual([]);
});
