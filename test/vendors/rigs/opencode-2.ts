import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../support/world.js';
import { askQuestion, opencodeRig } from './opencode.js';
import { VENDORS, type Rig } from './rig.js';

const tuiSettings = (world: World) => join(world.home, '.config/opencode/cli.json');
const shell = (command: string) => ({ name: 'shell', input: { command } });

/** Adds to the user's `opencode.json`. */
export function addSettings(world: World, settings: object) {
  const file = opencodeRig.settingsFiles(world)[0]!;
  world.write(file, JSON.stringify({ ...(JSON.parse(readFileSync(file, 'utf8')) as object), ...settings }));
}

/** It reads the settings of OpenCode 1, as it does for a user who has upgraded. */
export const opencode2Rig: Rig = {
  ...opencodeRig,
  bin: join(VENDORS, 'opencode-2/node_modules/.bin'),
  next: true,
  prepare(world, modelUrl) {
    opencodeRig.prepare(world, modelUrl);
    world.env.OPENCODE_DISABLE_FILEWATCHER = '1';
    // A screen that moves by itself never rests.
    world.write(tuiSettings(world), JSON.stringify({ animations: false }));
    // The scripted model takes any length, whatever context it declares.
    addSettings(world, { experimental: { todo: true }, compaction: { auto: false } });
  },
  settingsFiles: (world) => [...opencodeRig.settingsFiles(world), tuiSettings(world)],
  tools: {
    ...opencodeRig.tools,
    shell,
    read: (path) => ({ name: 'read', input: { path } }),
    write: (path, content) => ({ name: 'write', input: { path, content } }),
    guarded: (path) => shell(`install /dev/null '${path}'`),
  },
  tui: { ...opencodeRig.tui, byHand: { argv: ['--log-level', 'warn'], name: 'usual' } },
  requests: {
    question: askQuestion,
    edit: (path, oldString, newString) => [{ name: 'edit', input: { path, oldString, newString } }],
  },
};
