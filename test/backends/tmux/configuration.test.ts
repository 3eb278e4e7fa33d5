import { join } from 'node:path';
import { expect, test } from 'vitest';
import { batches, hold } from '../../support/stand-in/install.js';
import { nexusInTerminal } from '../../support/terminal.js';
import type { World } from '../../support/world.js';
import { about, IDLE_TUI, launch, paneOf, panes, revive, sitDown, tmuxWorld } from './desk.js';

async function globalSettings(world: World) {
  const options = ['-s', '-g', '-gw'].flatMap((scope) => ['show-options', scope, ';']);
  const hooks = ['-g', '-gw'].flatMap((scope) => ['show-hooks', scope, ';']);
  const lines = (await world.tmux(...options, ...hooks, 'show-environment', '-g', ';', 'list-keys')).split('\n');
  return lines.filter((line) => !line.startsWith('@nexus'));
}

test('agents start at once in an unusual tmux, and leave its layout, focus and settings as they were', async () => {
  const world = tmuxWorld(
    'set -g base-index 1',
    'set -g pane-base-index 1',
    'set -g destroy-unattached on',
    'set -g remain-on-exit on',
    'set-hook -g session-created "set -g @seen 1"',
    'bind y display hello',
  );
  const user = await sitDown(world);
  await world.tmux('split-window', '-d', '-t', user.pane);
  // A shell that never finishes starting.
  const shell = world.program('slow-shell', 'exec cat');
  await world.tmux('set', '-g', 'default-shell', shell, ';', 'set', '-g', 'default-command', shell);
  const [settings, layout] = [await globalSettings(world), await about(world, user.pane, '#{window_layout}')];
  const before = await panes(world);

  const names = ['ada', 'bea', 'cy', 'dan'];
  await Promise.all(names.map((name, index) => user.launch(name, ...(index < 2 ? ['--window'] : []))));
  expect(await Promise.all(names.map((name) => world.ask(name, name)))).toEqual(names.map((name) => `echo: ${name}`));
  expect(await user.focus()).toBe(user.pane);
  expect(await about(world, user.pane, '#{window_layout}')).toBe(layout);
  expect(await globalSettings(world)).toEqual(settings);

  await world.killHarness('ada');
  await Promise.all(names.slice(1).map((name) => world.nexus('stop', name)));
  await expect.poll(() => panes(world)).toEqual(before);
  expect(await globalSettings(world)).toEqual(settings);
});

test('under exit-unattached an agent gets a private server, and a notice', async () => {
  const world = tmuxWorld('set -s exit-unattached on');
  const user = await sitDown(world);
  const { pid, stderr } = await user.launch('ada');
  expect(stderr).toMatch(/exit-unattached.*private server/);
  expect(await world.tmux('show-options', '-sv', 'exit-unattached')).toBe('on');

  await user.terminal.hangUp();
  await expect.poll(() => panes(world)).toEqual([]);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  expect(await world.show('ada')).toMatchObject({ pid });

  // This time it has to start the user's server to learn of the setting.
  await revive(world, 'ada');
  await nexusInTerminal(world, ['attach', 'ada']).shows('echo: wake up');
});

test('in copy mode under synchronize-panes, mail and Esc reach the agent and nothing else', async () => {
  const world = tmuxWorld('set -g synchronize-panes on');
  const user = await sitDown(world);
  await user.launch('ada', '--split');
  const pane = await paneOf(world, 'ada');
  await world.tmux('respawn-pane', '-k', '-t', user.pane, 'cat', '-v', ';', 'set-buffer', '-b', 'mine', 'copied');

  for (const copyMode of [false, true]) {
    if (copyMode) await world.tmux('copy-mode', '-t', pane);
    const { id } = await world.dm('ada', hold(world).directive);
    await expect.poll(() => world.message(id)).toMatchObject({ state: 'delivered' });
    await world.nexus('interrupt', 'ada');
    await world.until('ada', 'idle');
  }
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');

  const ends = (await world.rows('ada')).flatMap((row) => (row.kind === 'turn_end' ? row.outcome : []));
  expect(ends).toEqual(['interrupted', 'interrupted', 'completed']);
  expect(await about(world, pane, '#{pane_in_mode}')).toBe('1');
  expect((await world.tmux('capture-pane', '-p', '-t', user.pane)).trim()).toBe('');
  expect(await world.tmux('list-buffers', '-F', '#{buffer_name}')).toBe('mine');
});

test("mail arrives byte for byte and leaves the user's draft alone", async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  const terminal = nexusInTerminal(world, ['attach', 'ada']);
  await terminal.shows(IDLE_TUI);
  terminal.type('rename the');
  await terminal.shows('> rename the');

  const bodies = ['go;', '-n hi', 'Enter', '😀 #(id)', 'line\n'.repeat(20_000) + 'end'];
  for (const input of bodies) await world.attempt(['dm', 'ada', '--stdin', '--wait'], { input });
  expect(batches(world)).toEqual(bodies.map((body) => [body]));
  await terminal.shows(/idle\n> rename the\n/);
});

test('with no UTF-8 locale, an agent in a non-ASCII directory is found, renamed and heard to the last', async () => {
  const world = tmuxWorld();
  world.env.LANG = 'C';
  const { pane } = (await launch(world, 'ada', '--cwd', world.directory('café'))).tmux!;
  expect(await about(world, pane, '#{pane_current_path}')).toBe(join(world.root, 'café'));
  await world.nexus('rename', 'ada', 'bea');
  await expect.poll(() => about(world, pane, '#{session_name}')).toBe('nexus-bea');
  await nexusInTerminal(world, ['attach', 'bea']).shows(IDLE_TUI);

  await world.dm('bea', '[[say adiós]] [[exit 3]]');
  expect((await world.until('bea', 'offline')).detail).toMatch(/code 3.*adiós/s);
});
