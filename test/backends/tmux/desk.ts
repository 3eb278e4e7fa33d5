import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { identify, isAlive } from '../../../src/system/processes.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { inTerminal } from '../../support/terminal.js';
import { createWorld, type World } from '../../support/world.js';

/** What the stand-in TUI shows when it is ready for a prompt. */
export const IDLE_TUI = /stand-in \d+x\d+ idle/;

/** A world with the stand-in TUI, whose user has these lines in tmux.conf. */
export function tmuxWorld(...configuration: string[]) {
  const world = createWorld();
  installStandInTui(world);
  world.env.PS1 = 'shell> ';
  world.write(join(world.home, '.tmux.conf'), ['set -g default-command /bin/sh', ...configuration, ''].join('\n'));
  return world;
}

export function launch(world: World, name: string, ...flags: string[]) {
  return world.launch('--tui', '--detach', '--name', name, ...flags, 'claude');
}

/** A user at a terminal, attached to a new session with a shell in it. */
export async function sitDown(world: World, session = 'work', server: string[] = []) {
  const terminal = inTerminal(world, ['tmux', ...server, 'new-session', '-s', session], { columns: 120, rows: 40 });
  await terminal.shows(`[${session}]`);
  const tmux = (...args: string[]) => world.tmux(...server, ...args);
  const ask = (format: string) => tmux('display-message', '-p', '-t', `=${session}:`, format);
  const pane = await ask('#{pane_id}');
  const env = { TMUX: (await ask('#{socket_path},#{pid},#{session_id}')).replace(/\$(\d+)$/, '$1'), TMUX_PANE: pane };
  const client = await tmux('list-clients', '-t', `=${session}:`, '-F', '#{client_name}');
  return {
    terminal,
    pane,
    env,
    /** Launches an agent as from the user's pane, without going to it. */
    async launch(name: string, ...flags: string[]) {
      const args = ['launch', '--json', '--tui', '--detach', '--name', name, ...flags, 'claude'];
      const { exitCode, stdout, stderr } = await world.attempt(args, { env });
      expect(exitCode, stdout + stderr).toBe(0);
      return { ...(JSON.parse(stdout) as Agent), stderr };
    },
    /** The pane that the user's keys go to. */
    async focus() {
      const clients = (await tmux('list-clients', '-F', '#{client_name} #{pane_id}')).split('\n');
      return clients.find((line) => line.startsWith(`${client} `))?.split(' ')[1];
    },
  };
}

/** A tmux format, as expanded for a pane. */
export function about(world: World, pane: string, format: string) {
  return world.tmux('display-message', '-p', '-t', pane, format);
}

export async function paneOf(world: World, agent: string) {
  return (await world.show(agent)).tmux!.pane;
}

/** A tmux format, as expanded for each pane of the default server. None if it is not running. */
export async function panes(world: World, format = '#{pane_id}') {
  const { stdout } = await world.run('tmux', ['-u', 'list-panes', '-a', '-F', format]);
  return stdout.split('\n').filter(Boolean);
}

/** Stops the agent, and has a message bring it back. */
export async function revive(world: World, agent: string) {
  await world.nexus('stop', agent);
  expect(await world.ask(agent, 'wake up')).toBe('echo: wake up');
  return paneOf(world, agent);
}

/** Logs each run of tmux from now on, and returns a way to read the log. */
export async function logTmuxCalls(world: World) {
  const { stdout: tmux } = await world.run('sh', ['-c', 'command -v tmux']);
  const log = world.write('calls/tmux', '');
  world.program('tmux', `echo "$*" >> '${log}'; exec '${tmux}' "$@"`);
  // Nexus always names the socket, and the tests' own calls do not.
  return () => world.files(join(log, '..')).tmux!.match(/^-u -S .*/gm) ?? [];
}

/** Ends the default server, and waits until it has gone. */
export async function killServer(world: World) {
  const server = identify(Number(await world.tmux('display-message', '-p', '#{pid}')))!;
  await world.tmux('kill-server');
  await expect.poll(() => isAlive(server)).toBe(false);
}

/** Ends the daemon, the default server and all that ran in it. */
export async function reboot(world: World) {
  await world.killDaemon();
  await killServer(world);
  await expect.poll(() => world.agentProcesses()).toEqual([]);
}

/** Adds lines to the user's tmux.conf. */
export function configureTmux(world: World, ...lines: string[]) {
  appendFileSync(join(world.home, '.tmux.conf'), [...lines, ''].join('\n'));
}
