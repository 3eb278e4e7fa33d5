import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { listProcesses } from '../../../src/system/processes.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { nexusInTerminal, type TerminalOptions } from '../../support/terminal.js';
import { createWorld, type World } from '../../support/world.js';

const ADA = ['--name', 'ada', '--backend', 'pty', 'claude'];
const DETACH = '\x1d';

function standInWorld() {
  const world = createWorld();
  installStandInTui(world);
  return world;
}

async function attach(world: World, options?: TerminalOptions) {
  const user = nexusInTerminal(world, ['attach', 'ada'], options);
  await user.shows('stand-in');
  return user;
}

async function attachedAgent() {
  const world = standInWorld();
  const ada = await world.launch(...ADA);
  return { world, ada, user: await attach(world) };
}

/** Leaves every program on the world's PATH but tmux. */
function uninstallTmux(world: World) {
  const bin = world.directory('no-tmux');
  const directories = world.env.PATH!.split(delimiter).filter(existsSync).reverse();
  const programs = new Map(directories.flatMap((path) => readdirSync(path).map((name) => [name, join(path, name)])));
  programs.delete('tmux');
  for (const [name, path] of programs) symlinkSync(path, join(bin, name));
  world.env.PATH = bin;
}

test('a launch attaches, and a draft is still there after detaching and attaching again', async () => {
  const world = standInWorld();
  const user = nexusInTerminal(world, ['launch', ...ADA], { columns: 90, rows: 25 });
  await user.shows('stand-in 90x25');
  user.type('half a thought');
  await user.shows('> half a thought');
  user.type(DETACH);
  expect(await user.exited).toBe(0);
  await user.shows('Detached from ada. Run "nexus attach ada" to return.');

  const again = await attach(world, { columns: 90, rows: 25 });
  await again.shows('> half a thought');
});

test('two viewers see each other type, and the agent follows their sizes', async () => {
  const { world, user } = await attachedAgent();
  user.resize(120, 35);
  await user.shows('stand-in 120x35');
  const other = await attach(world, { columns: 70, rows: 20 });
  await user.shows('stand-in 70x20');
  other.type('from the other');
  await user.shows('> from the other');
  await other.hangUp();
  await user.shows('stand-in 120x35');
});

test('mail is answered while a viewer is stopped, and the viewer then catches up', async () => {
  const { world, user } = await attachedAgent();
  user.pty.kill('SIGSTOP');
  const answer = await world.ask('ada', 'while you were away');
  user.pty.kill('SIGCONT');
  expect(answer).toBe('echo: while you were away');
  await user.shows('echo: while you were away');
});

test('the agent and its viewer outlive the daemon', async () => {
  const { world, ada, user } = await attachedAgent();
  await world.killDaemon();
  user.type('still here');
  await user.shows('> still here');
  await (await attach(world)).shows('> still here');
  expect((await world.show('ada')).pid).toBe(ada.pid);
});

test('a viewer is told of a death, and attaching revives the agent', async () => {
  const { world, ada, user } = await attachedAgent();
  await world.killHarness('ada');
  await user.shows('ada was ended by SIGKILL. Run "nexus attach ada" to revive it.');
  expect(await user.exited).toBe(0);

  const again = await attach(world);
  again.type('back');
  await again.shows('> back');
  const revived = await world.show('ada');
  expect(revived).toMatchObject({ sessionId: ada.sessionId, backend: 'pty' });
  expect(revived.pid).not.toBe(ada.pid);
});

test('a viewer is told when the host is killed, and the harness does not linger', async () => {
  const { world, ada, user } = await attachedAgent();
  process.kill(listProcesses().find(({ pid }) => pid === ada.pid)!.parent, 'SIGKILL');
  await user.shows('ada has ended.');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
});

test('Ctrl-Z does not leave the agent suspended', async () => {
  const { user } = await attachedAgent();
  user.type('\x1a');
  await user.shows('resumed');
});

test('attaching without a terminal is refused', async () => {
  const world = standInWorld();
  await world.launch(...ADA);
  const { exitCode, stderr } = await world.attempt(['attach', 'ada']);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('needs a terminal');
});

test('without tmux, a launch falls back to a raw PTY and says so', async () => {
  const world = standInWorld();
  uninstallTmux(world);
  const { stdout, stderr } = await world.attempt(['launch', '--json', '--tui', '--name', 'ada', 'claude']);
  expect(JSON.parse(stdout) as Agent).toMatchObject({ backend: 'pty', tmux: null });
  expect(stderr).toMatch(/tmux.*pty/i);
  await (await attach(world)).shows('stand-in 100x30');
});
