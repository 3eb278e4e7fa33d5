import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { STAND_IN_TUI } from '../../../support/stand-in-tui/install.js';
import type { World } from '../../../support/world.js';
import { about, IDLE_TUI, tmuxWorld } from '../desk.js';

export const BASH = ['bash', '--norc'];
export const HISTORY = '[[history]]';

export function handWorld(before = '') {
  return installAsTyped(tmuxWorld(), before);
}

/** Gives the world a stand-in TUI with the command line of an installed `claude`. `before` runs ahead of it. */
export function installAsTyped(world: World, before = '') {
  const script = join(world.directory('package'), 'claude');
  symlinkSync(STAND_IN_TUI, script);
  world.program('claude', `${before}\nexec '${process.execPath}' '${script}' "$@"`);
  return world;
}

/** A person's pane, with that program as its own process. */
export async function openPane(world: World, ...command: string[]) {
  const pane = await world.tmux('new-session', '-d', '-x', '100', '-y', '30', '-P', '-F', '#{pane_id}', ...command);
  const screen = () => world.tmux('capture-pane', '-p', '-J', '-t', pane);
  const sees = (wanted: string | RegExp) => expect.poll(screen).toMatch(wanted);
  const press = (...keys: string[]) => world.tmux('send-keys', '-t', pane, ...keys);
  const enter = (line: string) => press(line, 'Enter');
  return { pane, screen, sees, press, enter, about: (format: string) => about(world, pane, format) };
}

/** A pane whose TUI has had the turn "early". With a `line`, the pane's program is a shell at which that is typed. */
export async function startByHand(world: World, command: string[], line?: string) {
  const person = await openPane(world, ...command);
  if (line) await person.enter(line);
  await person.sees(IDLE_TUI);
  await person.enter('early');
  await person.sees('echo: early');
  return person;
}

/** The stand-in TUIs that run. */
export async function tuis(world: World) {
  return (await world.agentProcesses()).filter(({ args }) => args.includes('/package/claude')).map(({ pid }) => pid);
}
