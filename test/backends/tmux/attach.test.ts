import { expect, test } from 'vitest';
import { installStandIn } from '../../support/stand-in/install.js';
import { nexusInTerminal } from '../../support/terminal.js';
import { IDLE_TUI, launch, paneOf, sitDown, tmuxWorld } from './desk.js';

const PREFIX = '\x02';

test('from a plain terminal: keys and size reach the agent, and detaching leaves it running', async () => {
  const world = tmuxWorld();
  const { pid } = await launch(world, 'ada');
  const terminal = nexusInTerminal(world, ['attach', 'ada'], { columns: 90, rows: 25 });
  await terminal.shows('stand-in 90x24 idle');
  terminal.type('hello\r');
  await terminal.shows('echo: hello');
  terminal.resize(70, 20);
  await terminal.shows('stand-in 70x19');

  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  expect(await world.show('ada')).toMatchObject({ pid });
});

test("a launch from a terminal attaches, and ends with the agent instead of landing in another's session", async () => {
  const world = tmuxWorld('set -g detach-on-destroy off');
  await world.tmux('new-session', '-d', '-s', 'other');
  const terminal = nexusInTerminal(world, ['launch', '--name', 'ada', 'claude']);
  await terminal.shows(IDLE_TUI);
  await world.until('ada', 'idle');
  terminal.type('/exit\r');
  expect(await terminal.exited, await terminal.screen()).toBe(0);
});

test('a dead agent is revived first', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  await world.nexus('stop', 'ada');
  const terminal = nexusInTerminal(world, ['attach', 'ada']);
  await terminal.shows(IDLE_TUI);
  expect((await world.until('ada', 'idle')).pid).not.toBeNull();
});

test("from the same server: the user's own client switches, and comes back when the agent ends", async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  const bystander = await sitDown(world, 'other');
  await user.launch('ada');
  user.terminal.type('nexus attach ada; echo "exit $?"\r');
  await user.terminal.shows(IDLE_TUI);
  expect(await user.focus()).toBe(await paneOf(world, 'ada'));
  expect(await bystander.focus()).toBe(bystander.pane);
  expect((await world.tmux('list-clients')).split('\n')).toHaveLength(2);

  await world.tmux('kill-session', '-t', '=other:');
  await world.nexus('stop', 'ada');
  await user.terminal.shows('exit 0');
});

test.each(['--window', '--split'])('a launch with %s takes the user to the new pane', async (flag) => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  user.terminal.type(`nexus launch ${flag} --name ada claude\r`);
  await user.terminal.shows(IDLE_TUI);
  await expect.poll(() => user.focus()).toBe(await paneOf(world, 'ada'));
  expect(await user.terminal.screen()).toContain('[work]');
});

test('from a popup: the client behind it switches', async () => {
  const world = tmuxWorld('bind g display-popup -E "nexus attach ada"');
  const user = await sitDown(world);
  await user.launch('ada');
  user.terminal.type(`${PREFIX}g`);
  await expect.poll(() => user.focus()).toBe(await paneOf(world, 'ada'));
  await user.terminal.shows(IDLE_TUI);
});

test('from another server: a client opens inside the pane', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  const user = await sitDown(world, 'work', ['-L', 'second']);
  user.terminal.type('nexus attach ada; echo "exit $?"\r');
  await user.terminal.shows(IDLE_TUI);
  user.terminal.type('hello\r');
  await user.terminal.shows('echo: hello');
  user.terminal.type(`${PREFIX}${PREFIX}d`);
  await user.terminal.shows('exit 0');
});

test('from a terminal window that was opened in a pane: that window attaches, and the pane stays', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await user.launch('ada');
  await nexusInTerminal(world, ['attach', 'ada'], { env: user.env }).shows(IDLE_TUI);
  expect(await user.focus()).toBe(user.pane);
});

test("with no terminal it says so, and moves nobody's client", async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  await user.launch('ada');
  const unseen = await world.tmux('new-session', '-dPF', '#{pane_id}');

  for (const env of [{}, { ...user.env, TMUX_PANE: unseen }]) {
    const { exitCode, stderr } = await world.attempt(['attach', 'ada'], { env });
    expect(stderr).toMatch(/Cannot attach to ada, because .*no terminal.*nexus log ada --follow/);
    expect(exitCode).toBe(1);
  }
  expect(await user.focus()).toBe(user.pane);
});

test('a headless agent has nothing to attach to', async () => {
  const world = tmuxWorld();
  installStandIn(world);
  await world.launch('--name', 'ada', 'stand-in');
  const terminal = nexusInTerminal(world, ['attach', 'ada'], { columns: 200 });
  expect(await terminal.exited).toBe(1);
  expect(await terminal.screen()).toMatch(/headless.*nexus log ada --follow/s);
});
