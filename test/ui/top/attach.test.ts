import { expect, test } from 'vitest';
import { IDLE_TUI, launch, paneOf, sitDown, tmuxWorld } from '../../backends/tmux/desk.js';
import { nexusInTerminal } from '../../support/terminal.js';

const PREFIX = '\x02';

test.each([
  ['tmux', `${PREFIX}d`],
  ['pty', '\x1d'],
])('Enter attaches over %s, every key goes to the agent, and detaching comes back', async (backend, detach) => {
  const world = tmuxWorld();
  await launch(world, 'ada', '--backend', backend);
  const top = nexusInTerminal(world, ['top']);
  await top.shows('▸ ada');
  top.type('\r');
  await top.shows(IDLE_TUI);
  top.type('qué 世界\r');
  await top.shows('echo: qué 世界');

  top.type(detach);
  await top.shows(/▸ ada[^]*echo: qué 世界[^]*q quit/);
  top.type('q');
  expect(await top.exited).toBe(0);
});

test('the picker in a plain terminal revives the agent, attaches, and ends with the detach', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  await launch(world, 'bea');
  await world.nexus('stop', 'bea');
  const picker = nexusInTerminal(world, ['attach']);
  await picker.shows('Pick an agent');
  picker.type('j\r');
  await picker.shows('[nexus-bea');
  picker.type(`${PREFIX}d`);
  expect(await picker.exited).toBe(0);
});

test('the picker in a tmux popup switches the client and closes, or closes at Esc', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await user.launch('ada');
  await user.launch('bea');
  await world.tmux('source-file', world.write('init.conf', await world.nexus('tmux', 'init')));
  const closes = () => expect.poll(() => user.terminal.screen()).not.toContain('┌');

  user.terminal.type(`${PREFIX}A`);
  await user.terminal.shows(/┌[^]*Pick an agent[^]*▸ ada[^]*q quit/);
  user.terminal.type('\x1b');
  await closes();
  expect(await user.focus()).toBe(user.pane);

  user.terminal.type(`${PREFIX}A`);
  await user.terminal.shows('Pick an agent');
  user.terminal.type('/be\r');
  await closes();
  await user.terminal.shows(IDLE_TUI);
  expect(await user.focus()).toBe(await paneOf(world, 'bea'));
});
