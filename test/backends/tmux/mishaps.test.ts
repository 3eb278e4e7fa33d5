import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { closePane } from '../../../src/backends/tmux/pane.js';
import { hold } from '../../support/stand-in/install.js';
import { nexusInTerminal } from '../../support/terminal.js';
import type { World } from '../../support/world.js';
import { about, IDLE_TUI, launch, logTmuxCalls, paneOf, panes, revive, sitDown, tmuxWorld } from './desk.js';

async function interruptTurn(world: World, agent: string) {
  const { id } = await world.dm(agent, hold(world).directive);
  await world.untilMessage(id, 'delivered');
  await world.nexus('interrupt', agent);
  await world.until(agent, 'idle');
  return (await world.rows(agent)).findLast((row) => row.kind === 'turn_end')?.outcome;
}

test.each([
  ['a hook that renames new sessions', `set-hook -g after-new-session 'rename-session -- "x#{session_id}"'`],
  ['a hook that renames them later', `set-hook -g session-created 'rename-session -- "x#{session_id}"'`],
  ['a hook that splits', `set-hook -g after-new-session 'split-window'`],
  ['a hook that fails', `set-hook -g after-new-session 'select-window -t :99'`],
  ['a hook whose script fails', `set-hook -g after-new-session 'run "echo oops; exit 3"'`],
  ['a session made by tmux.conf', 'new-session -s main'],
  ['a slow tmux.conf', `run 'sleep 2'`],
  ['a tmux.conf with mistakes', 'set -g no-such-option 1\nsource-file /missing\nrun "exit 1"'],
  ['a tmux.conf that does not parse', 'no-such-command'],
  ['a job that never ends', `run -b 'sleep 600'`],
  ['exit-empty and detach-on-destroy off', 'set -s exit-empty off\nset -g detach-on-destroy off'],
  ['destroy-unattached', 'set -g destroy-unattached on'],
])('an agent starts the server, answers, and is revived once, under %s', async (_, line) => {
  const world = tmuxWorld(line);
  await launch(world, 'ada');
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  const pane = await revive(world, 'ada');
  expect(await panes(world, '#{?@nexus_agent,#{pane_id},}')).toEqual([pane]);
  expect(await about(world, pane, '#{@nexus_owner}')).toBe((await world.show('ada')).sessionId);
});

test('a window opens under a hook that fails', async () => {
  const world = tmuxWorld(`set-hook -g after-new-window 'select-pane -t :.9'`);
  const user = await sitDown(world);
  await user.launch('ada', '--window');
  expect(await panes(world, '#{session_name} #{@nexus_name}')).toEqual(['work ', 'work ada']);
});

test("a private server neither restores the user's sessions nor saves over them", async () => {
  const world = tmuxWorld('set -s exit-unattached on', 'set -g @continuum-restore on');
  const { socket } = (await launch(world, 'ada')).tmux!;
  const format = '#{@continuum-restore} #{@continuum-save-interval}';
  expect(await world.tmux('-S', socket, 'display-message', '-p', format)).toBe('off 0');
});

test('a running agent is interrupted, attached to and counted after tmux has moved', async () => {
  const world = tmuxWorld();
  await logTmuxCalls(world);
  await launch(world, 'ada');
  rmSync(join(world.bin, 'tmux'));
  expect(await interruptTurn(world, 'ada')).toBe('interrupted');
  await nexusInTerminal(world, ['attach', 'ada']).shows(IDLE_TUI);
  await world.dm('ada', hold(world).directive);
  await expect.poll(() => world.tmux('show-options', '-gqv', '@nexus_busy')).toBe('1');
});

test("a server whose socket's directory was deleted is reached again, and no second one starts", async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  const clean = () => rmSync(dirname(user.env.TMUX.split(',')[0]!), { recursive: true });
  clean();
  await user.launch('ada', '--window');
  clean();
  expect(await interruptTurn(world, 'ada')).toBe('interrupted');
  clean();
  await nexusInTerminal(world, ['attach', 'ada']).shows(IDLE_TUI);
  await world.nexus('stop', 'ada');
  clean();
  await world.ask('ada', 'hello');
  expect(await panes(world)).toEqual([user.pane, await paneOf(world, 'ada')]);
});

test("a copy of a home cannot close the original's pane", async () => {
  const world = tmuxWorld();
  const ada = await launch(world, 'ada');
  const agent = { sessionId: ada.sessionId, label: 'ada', place: world.descriptor(ada).place };
  await closePane({ ...agent, home: world.directory('copy') });
  expect(await panes(world)).toEqual([ada.tmux!.pane]);
  await closePane({ ...agent, home: world.nexusHome });
  expect(await panes(world)).toEqual([]);
});
