import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Screen } from '../../../src/backends/pty/screen.js';
import { CLEAR } from '../../../src/backends/pty/sequences.js';
import { relay } from '../../../src/backends/tmux/relay.js';
import { deferred } from '../../../src/system/deferred.js';
import { findProgram } from '../../../src/system/programs.js';
import type { World } from '../../support/world.js';
import { about, panes, tmuxWorld } from './desk.js';

const LAYOUT = '#{session_name} #{window_index} #{window_active} #{pane_id} #{pane_active} #{window_layout}';

/** Runs a script in a pane that is marked as an agent's. */
async function agentPane(world: World, script: string, how = ['new-session', '-s', 'work', '-x', '100', '-y', '30']) {
  const id = await world.tmux(...how, '-d', '-P', '-F', '#{pane_id}', 'sh', '-c', script);
  await world.tmux('set-option', '-p', '-t', id, '@nexus_agent', 's_bea');
  return id;
}

async function watch(world: World, id: string, size = { columns: 60, rows: 12 }) {
  const [socket, pid] = (await about(world, id, '#{socket_path} #{pane_pid}')).split(' ') as [string, string];
  const place = { program: findProgram('tmux', world.env)!, socket, placement: 'session', pane: { socket, id, pid } };
  const screen = new Screen(size, () => {});
  const viewer = { screen, all: '', pace: Promise.resolve(), text: () => screen.lastLines() };
  const open = await relay(
    { home: dirname(world.directory('nexus/run')), sessionId: 's_bea', label: 'bea', runtimeId: 'r_1', place },
    {
      size,
      async show(frame) {
        await viewer.pace;
        if (frame.type === 'ended') return;
        viewer.all += (frame.type === 'screen' ? frame.history : '') + frame.text;
        await screen.write((frame.type === 'screen' ? CLEAR : '') + frame.text);
      },
    },
  );
  onTestFinished(() => open.close());
  return Object.assign(viewer, { open, type: (bytes: string) => open.send({ type: 'keys', bytes }) });
}

test('every byte arrives as typed, in copy mode too, and a paste is bracketed only for a program that asked', async () => {
  const world = tmuxWorld('set -g synchronize-panes on', 'set -g detach-on-destroy off');
  const typed = world.write('typed', '');
  const modes = String.raw`printf '\033[?1002h\033[?1006hready'`;
  const id = await agentPane(world, `stty raw -echo; ${modes}; cat > '${typed}'`);
  await expect.poll(() => world.tmux('capture-pane', '-p', '-t', id)).toContain('ready');
  await world.tmux('copy-mode', '-t', id);
  const viewer = await watch(world, id);
  await expect.poll(() => viewer.all).toMatch(/\[\?1002h.*\[\?1006h.*\[\?2004h.*ready/s);

  const bytes = `${String.fromCharCode(...Array(256).keys())}\r~.#{pid}$HOME;`;
  viewer.type(bytes);
  viewer.type('\x1b[200~one\rtwo\x1b[20');
  viewer.type('1~;');
  await expect.poll(() => readFileSync(typed, 'latin1')).toBe(`${bytes}one\rtwo;`);
  await expect.poll(() => world.tmux('list-buffers')).toBe('');

  await world.tmux('copy-mode', '-q', '-t', id);
  world.write(await about(world, id, '#{pane_tty}'), '\x1b[?2004h\x1b[6n\x1bPtmux;\x1b\x1b]11;?\x07\x1b\\asked');
  await expect.poll(viewer.text).toContain('asked');
  expect(viewer.all).not.toMatch(/\[6n|tmux;/);
  const paste = `\x1b[200~${'long line\r'.repeat(20_000)}\x1b[201~\0`;
  viewer.type(paste);
  await expect.poll(() => readFileSync(typed, 'latin1').endsWith(`R${paste}`)).toBe(true);
});

test('a window takes the size of its viewer, gives its history, and leaves the other windows alone', async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d', '-s', 'work', '-x', '100', '-y', '30');
  const id = await agentPane(world, 'seq 1 50; while read line; do echo "$line at $(stty size)"; done', ['new-window']);
  const [own] = await panes(world, LAYOUT);
  await expect.poll(() => world.tmux('capture-pane', '-p', '-t', id)).toContain('50');
  const viewer = await watch(world, id);
  await expect.poll(viewer.text).toContain('50');
  expect(viewer.all).toMatch(/^1 *\r\n2 *\r\n/);
  viewer.type(Buffer.from('世界\r').toString('latin1'));
  await expect.poll(viewer.text).toContain('世界 at 12 60');
  viewer.open.send({ type: 'size', size: { columns: 50, rows: 10 } });
  await expect.poll(() => about(world, id, '#{pane_width}x#{pane_height}')).toBe('50x10');

  viewer.open.close();
  await viewer.open.ended;
  await expect.poll(() => about(world, id, '#{pane_pipe}')).toBe('0');
  expect(await world.tmux('show-options', '-w', '-t', id)).toBe('');
  expect((await panes(world, LAYOUT))[0]).toBe(own);
});

test('of a split only that pane shows, the layout stays, and the relay follows the pane until it is closed', async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d', '-s', 'work', '-x', '100', '-y', '30', 'echo private; cat');
  const id = await agentPane(world, 'seq 1 40; cat', ['split-window', '-h']);
  const before = await panes(world, LAYOUT);
  const viewer = await watch(world, id);
  viewer.type('below the edge\r');
  await expect.poll(viewer.text).toMatch(/40\s+below the edge\s+below the edge/);
  expect(viewer.all).not.toContain('private');
  expect((await panes(world, LAYOUT)).slice(0, 2)).toEqual(before);

  await world.tmux('break-pane', '-d', '-s', id, '-t', 'work:');
  viewer.type('moved\r');
  await expect.poll(() => about(world, id, '#{pane_width}x#{pane_height}')).toBe('60x12');
  await expect.poll(viewer.text).toMatch(/moved\s+moved/);
  await world.tmux('kill-pane', '-t', id);
  await viewer.open.ended;
});

test("a pipe of the user's stays, and two viewers both see the pane", async () => {
  const world = tmuxWorld();
  const id = await agentPane(world, 'cat');
  const log = world.write('log', '');
  await world.tmux('pipe-pane', '-t', id, `cat > '${log}'`);
  const first = await watch(world, id);
  first.type('logged\r');
  await expect.poll(first.text).toMatch(/logged\s+logged/);
  await expect.poll(() => readFileSync(log, 'utf8')).toContain('logged');

  await world.tmux('pipe-pane', '-t', id);
  const second = await watch(world, id, { columns: 40, rows: 8 });
  second.type('both\r');
  for (const viewer of [first, second]) await expect.poll(viewer.text).toMatch(/both\s+both/);
});

test('a viewer that has stopped reading holds up no output, and catches up with the screen', async () => {
  const world = tmuxWorld();
  const id = await agentPane(world, 'echo ready; read go; seq 1 400000; echo over; cat');
  const viewer = await watch(world, id);
  await expect.poll(viewer.text).toContain('ready');
  const reading = deferred();
  viewer.pace = reading.promise;
  viewer.type('\r');
  await expect.poll(() => world.tmux('capture-pane', '-p', '-t', id)).toContain('over');
  reading.resolve();
  await expect.poll(viewer.text).toMatch(/400000\s+over$/);
  expect(viewer.all.length).toBeLessThan(1_000_000);
});
