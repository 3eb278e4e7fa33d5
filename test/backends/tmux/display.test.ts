import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { alertClients } from '../../../src/backends/tmux/alert.js';
import { tmuxInitLines } from '../../../src/backends/tmux/init.js';
import { hold, installStandIn } from '../../support/stand-in/install.js';
import { inTerminal } from '../../support/terminal.js';
import type { World } from '../../support/world.js';
import { IDLE_TUI, launch, logTmuxCalls, paneOf, sitDown, tmuxWorld } from './desk.js';

const PREFIX = '\x02';
const COUNTS = '#{@nexus_busy} #{@nexus_waiting} #{@nexus_limited}';
/** An alert covers the status line and freezes the screen while it shows. */
const NO_MESSAGES = '[alerts]\nmessage = false\n';

function configure(world: World, settings: string) {
  world.write(join(world.nexusHome, 'config.toml'), settings);
}

async function sourceInit(world: World, lines?: string[]) {
  await world.tmux('source-file', world.write('init.conf', lines?.join('\n') ?? (await world.nexus('tmux', 'init'))));
}

function tellHuman(world: World, agent: string, message: string) {
  return world.ask(agent, `[[mcp dm ${JSON.stringify({ to: 'human', message })}]]`);
}

test('the status segment counts agents of every kind, and goes with the daemon', async () => {
  const world = tmuxWorld('set -g status-right "my own"');
  installStandIn(world);
  configure(world, NO_MESSAGES);
  const user = await sitDown(world);
  await sourceInit(world);
  await user.launch('ada');
  for (const name of ['bea', 'cy']) await world.launch('--name', name, 'stand-in');

  const turn = hold(world);
  await world.dm('ada', turn.directive);
  await world.dm('bea', '[[ask Deploy]]');
  await world.dm('cy', '[[limit]]');
  await user.terminal.shows('1 busy 1 waiting 1 limited my own');
  turn.release();
  await user.terminal.shows(/ {2}1 waiting 1 limited 1 done ada: .* my own/);
  expect(await world.tmux('show-options', '-g')).not.toContain('#(');

  await world.nexus('daemon', 'stop');
  await user.terminal.shows('   my own');
  expect((await world.tmux('show-options', '-g')).match(/^@nexus\w+/gm)).toEqual(['@nexus_status']);
});

test('sourcing the lines again changes nothing more', async () => {
  const world = tmuxWorld();
  await world.tmux('new-session', '-d');
  const settings = () => world.tmux('show-options', '-g', ';', 'list-keys');
  const before = await settings();
  await sourceInit(world);
  const once = await settings();
  expect(once).not.toBe(before);
  await sourceInit(world);
  expect(await settings()).toBe(once);
});

test('the picker key runs `nexus attach` in a popup, wherever Nexus is installed', async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  const nexus = world.write(`it's "a" #{pid} $HOME;/nexus`, '#!/bin/sh\necho "ran: $*"; exec cat', 0o700);
  await sourceInit(world, tmuxInitLines([nexus]));
  user.terminal.type(`${PREFIX}A`);
  await user.terminal.shows(/ran: attach +[^\w ]/);
  expect(await user.focus()).toBe(user.pane);
});

test('the jump key goes to the agent that has waited longest, or opens the picker for one that has no pane', async () => {
  const world = tmuxWorld();
  installStandIn(world);
  configure(world, NO_MESSAGES);
  const user = await sitDown(world);
  await sourceInit(world, tmuxInitLines([world.program('picker', 'echo picking; exec cat')]));
  user.terminal.type(`${PREFIX}W`);
  await user.terminal.shows('No agent is waiting.');

  await user.launch('ada');
  await user.launch('bea', '--window');
  await world.launch('--name', 'cy', 'stand-in');
  for (const name of ['bea', 'ada', 'cy']) {
    await world.dm(name, `[[ask ${name}]]`);
    await world.until(name, 'waiting');
  }
  for (const [name, waiting] of Object.entries({ bea: 3, ada: 2 })) {
    await user.terminal.shows(`${waiting} waiting`);
    user.terminal.type(`${PREFIX}W`);
    await user.terminal.shows(`Allow ${name}?`);
    expect(await user.focus()).toBe(await paneOf(world, name));
    user.terminal.type('\r');
  }
  await user.terminal.shows('1 waiting');
  user.terminal.type(`${PREFIX}W`);
  await user.terminal.shows('picking');
});

test('each kind of alert reaches every client, on the server of the agent and on that of a viewer', async () => {
  const world = tmuxWorld();
  const users = [await sitDown(world), await sitDown(world, 'other'), await sitDown(world, 'far', ['-L', 'second'])];
  await launch(world, 'ada');
  await world.attempt(['members'], { env: users[2]!.env });
  const allHear = async (text: string | RegExp, bells: number) => {
    await Promise.all(users.map(({ terminal }) => terminal.shows(text)));
    await expect.poll(() => users.map(({ terminal }) => terminal.bells)).toEqual([bells, bells, bells]);
  };

  await world.dm('ada', '[[ask Deploy]]');
  await allHear(/ada.*Deploy/, 1);
  await world.nexus('approve', 'ada');
  await world.until('ada', 'idle');

  const text = '-x #(id) #{pid} #[fg=red] ##[ #S %H 100% é go;';
  await Promise.all([tellHuman(world, 'ada', `\x1b[2J${text}`), allHear(text, 2)]);

  await world.dm('ada', '[[limit]]');
  await allHear(/ada.*limit/, 3);
});

test("the bell goes through tmux, once to a terminal, and so follows the user's own bell settings", async () => {
  const world = tmuxWorld();
  const seats = [await sitDown(world), await sitDown(world, 'quiet'), await sitDown(world, 'visual')];
  const twin = inTerminal(world, ['tmux', 'attach-session', '-t', '=work']);
  await twin.shows('[work]');
  await world.tmux('set-option', '-t', 'quiet:', 'bell-action', 'none');
  await world.tmux('set-option', '-t', 'visual:', 'visual-bell', 'on');
  const terminals = [twin, ...seats.map(({ terminal }) => terminal)];
  await launch(world, 'ada');

  await Promise.all([tellHuman(world, 'ada', 'green'), seats[2]!.terminal.shows('green')]);
  const bells = () => terminals.map((terminal) => terminal.bells);
  await expect.poll(bells).toEqual([1, 1, 0, 0]);
  await world.nexus('daemon', 'stop');
  for (const { terminal } of seats) terminal.type('echo $((6 * 7))\r');
  await Promise.all(terminals.map((terminal) => terminal.shows('42')));
  expect(bells()).toEqual([1, 1, 0, 0]);
  expect(seats[2]!.terminal.output).not.toContain('Bell in');
});

test('with one tmux inside another, only the inner one is asked to ring', async () => {
  const world = tmuxWorld();
  configure(world, NO_MESSAGES);
  const calls = await logTmuxCalls(world);
  const outer = await sitDown(world, 'outer', ['-L', 'second']);
  await launch(world, 'ada');
  outer.terminal.type('nexus attach ada\r');
  await outer.terminal.shows(IDLE_TUI);

  await tellHuman(world, 'ada', 'green');
  await expect.poll(() => outer.terminal.bells).toBeGreaterThan(0);
  await world.nexus('daemon', 'stop');
  const serversAsked = (command: string) => calls().flatMap((call) => call.match(`\\w+(?= ${command})`) ?? []);
  expect(serversAsked('list-clients').sort()).toEqual(['default', 'second']);
  expect(serversAsked('run-shell')).toEqual(['default']);
});

test('each server that cannot be alerted gives its own fault', async () => {
  const world = tmuxWorld();
  const program = world.program('broken', 'echo broken >&2; exit 1');
  const servers = ['first', 'second'].map((name) => ({ program, socket: join(world.root, name) }));
  const outcomes = await Promise.allSettled(alertClients(servers, 'green', { message: true, bell: true }));
  const faults = outcomes.map((outcome) => outcome.status === 'rejected' && String(outcome.reason));
  expect(faults.map((fault) => fault && /-S (\S+)/.exec(fault)?.[1])).toEqual(servers.map(({ socket }) => socket));
});

test.each([
  { off: 'message', shown: false, bells: 1 },
  { off: 'bell', shown: true, bells: 0 },
])("an alert's $off can be turned off, and a command of the user's hears it", async ({ off, shown, bells }) => {
  const world = tmuxWorld();
  const heard = join(world.root, 'heard');
  configure(world, `[alerts]\n${off} = false\ncommand = 'echo "$NEXUS_ALERT_AGENT: $NEXUS_ALERT" > ${heard}'\n`);
  const { terminal } = await sitDown(world);
  await launch(world, 'ada');
  await tellHuman(world, 'ada', 'green');
  await expect.poll(() => existsSync(heard) && readFileSync(heard, 'utf8')).toMatch(/^ada: .*green/);

  const alerted = () => ({ shown: terminal.output.includes('green'), bells: terminal.bells });
  await expect.poll(alerted).toEqual({ shown, bells });
  // Whatever else the daemon had begun has reached the terminal by the time that it has stopped.
  await world.nexus('daemon', 'stop');
  terminal.type('echo $((6 * 7))\r');
  await terminal.shows('42');
  expect(alerted()).toEqual({ shown, bells });
});

test('tmux is run only when a count changes, and a new server gets the counts afresh', async () => {
  const world = tmuxWorld();
  installStandIn(world);
  const calls = await logTmuxCalls(world);
  const counts = () => world.tmux('display-message', '-p', COUNTS);
  await world.tmux('new-session', '-d');
  await world.launch('--name', 'ada', 'stand-in');
  await expect.poll(counts).toBe('0 0 0');
  expect(calls()).toHaveLength(1);

  await world.launch('--name', 'bea', 'stand-in');
  await world.nexus('stop', 'bea');
  await world.nexus('members');
  await world.dm('ada', hold(world).directive);
  await expect.poll(counts).toBe('1 0 0');
  expect(calls()).toHaveLength(2);

  await world.tmux('kill-server');
  await expect.poll(() => world.run('tmux', ['new-session', '-d'])).toMatchObject({ exitCode: 0 });
  await world.nexus('members');
  await expect.poll(counts).toBe('1 0 0');
});
