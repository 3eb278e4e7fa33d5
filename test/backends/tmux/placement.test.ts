import { expect, test } from 'vitest';
import { about, launch, paneOf, panes, revive, sitDown, tmuxWorld } from './desk.js';

const WHERE = '#{session_name} #{window_name}';

test('an agent gets a session and a window named after it, which follow a rename until the user names them', async () => {
  const world = tmuxWorld();
  const { pane } = (await launch(world, 'ada')).tmux!;
  expect(await about(world, pane, WHERE)).toBe('nexus-ada ada');

  await world.nexus('rename', 'ada', 'bea');
  await expect.poll(() => about(world, pane, WHERE)).toBe('nexus-bea bea');

  await world.tmux('rename-window', '-t', pane, 'review', ';', 'rename-session', '-t', pane, 'mine');
  await world.nexus('rename', 'bea', 'cy');
  await expect.poll(() => about(world, pane, `#{@nexus_name} ${WHERE}`)).toBe('cy mine review');
});

test("a session of the user's that has the name is left alone", async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d', '-s', 'nexus-ada');
  await launch(world, 'ada');
  expect(await panes(world, '#{session_name}')).toEqual(['nexus-ada', 'nexus-ada-2']);
  await world.nexus('rm', 'ada');
  await expect.poll(() => panes(world, '#{session_name}')).toEqual(['nexus-ada']);
});

test('a revival returns to its own session when the user has kept that open', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  await world.tmux('new-window', '-t', '=nexus-ada:', '-n', 'notes');
  await revive(world, 'ada');
  expect(await panes(world, `${WHERE} #{window_active}`)).toEqual(['nexus-ada ada 0', 'nexus-ada notes 1']);
});

test('--window opens in the current session, and revives there while that exists', async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d', '-s', 'other');
  const user = await sitDown(world);
  const { pane } = (await user.launch('ada', '--window')).tmux!;
  expect(await about(world, pane, `${WHERE} #{window_panes}`)).toBe('work ada 1');
  await user.terminal.shows('1:ada');
  expect(await about(world, await revive(world, 'ada'), WHERE)).toBe('work ada');
  expect(await user.focus()).toBe(user.pane);

  await world.tmux('kill-session', '-t', '=work:');
  expect(await about(world, await revive(world, 'ada'), WHERE)).toBe('nexus-ada ada');
});

test('--split opens beside the current pane, and revives as near to it as is left', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  const window = await about(world, user.pane, '#{window_id}');
  const other = await world.tmux('split-window', '-dhPF', '#{pane_id}', '-t', user.pane);
  await world.tmux('resize-pane', '-Z', '-t', user.pane);
  const { pane } = (await user.launch('ada', '--split')).tmux!;
  expect(await about(world, pane, '#{window_id} #{window_zoomed_flag}')).toBe(`${window} 1`);
  expect(await user.focus()).toBe(user.pane);

  await world.tmux('kill-pane', '-t', user.pane, ';', 'select-pane', '-t', other);
  expect(await about(world, await revive(world, 'ada'), '#{window_id} #{window_panes}')).toBe(`${window} 2`);
  expect(await user.focus()).toBe(other);

  await world.tmux('new-window', '-t', '=work:', ';', 'kill-window', '-t', window);
  expect(await about(world, await revive(world, 'ada'), WHERE)).toBe('work ada');
});

test('a pane too small to split gives a window, and a notice', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await world.tmux('split-window', '-d', '-t', user.pane, ';', 'resize-pane', '-y', '1', '-t', user.pane);
  const { tmux, stderr } = await user.launch('ada', '--split');
  expect(stderr).toContain('no room to split');
  expect(await about(world, tmux!.pane, `${WHERE} #{window_panes}`)).toBe('work ada 1');
});

test.each(['--window', '--split'])('%s outside tmux is refused', async (flag) => {
  const world = tmuxWorld();
  const { exitCode, stderr } = await world.attempt(['launch', flag, 'claude']);
  expect(stderr).toContain(`${flag} needs a current tmux session`);
  expect(exitCode).toBe(2);
  expect(await world.json('members')).toEqual([]);
});

test('an agent opens on the server of the launching shell', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world, 'work', ['-L', 'second']);
  const { tmux } = await user.launch('ada');
  expect(tmux!.socket).toBe(user.env.TMUX.split(',')[0]);
  expect(await panes(world)).toEqual([]);
  expect(await user.focus()).toBe(user.pane);
});

test('a pane that is joined, broken out and renamed is still found', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await user.launch('ada');
  const pane = await paneOf(world, 'ada');
  await world.tmux('join-pane', '-d', '-s', pane, '-t', user.pane);
  expect(await world.ask('ada', 'one')).toBe('echo: one');

  await world.tmux('break-pane', '-d', '-s', pane, '-t', '=work:', ';', 'rename-session', '-t', pane, 'moved');
  expect(await world.ask('ada', 'two')).toBe('echo: two');
  // Only Linux shows tmux the title that a process gives itself.
  if (process.platform === 'linux') await user.terminal.shows('1:ada');
  user.terminal.type('nexus attach ada\r');
  await user.terminal.shows('echo: two');

  await world.nexus('stop', 'ada');
  await expect.poll(() => panes(world)).toEqual([user.pane]);
});
