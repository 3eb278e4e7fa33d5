import { readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { paths } from '../../src/install/home.js';
import { claudeRig } from '../vendors/rigs/claude.js';
import { codexRig } from '../vendors/rigs/codex.js';
import { opencodeRig } from '../vendors/rigs/opencode.js';
import { installVendor, VENDORS } from '../vendors/rigs/rig.js';
import { installed, installedWorld } from './installs.js';

test.for([claudeRig, opencodeRig])('the real $harness loads the installed plugin, and is revived', async (rig) => {
  const world = installedWorld('tarball');
  const model = await installVendor(world, rig);
  model.when('Remember the plum', { say: 'I will.' });
  model.when('Which fruit', { say: 'That one.' });
  await world.launch('--name', 'ada', '--tmux', rig.harness, ...rig.argv('headed'));
  expect(await world.ask('ada', 'Remember the plum')).toBe('I will.');

  await world.killHarness('ada');

  expect(await world.ask('ada', 'Which fruit')).toBe('That one.');
  expect(model.timesSeen('Remember the plum')).toBe(1);
});

test.for([claudeRig, codexRig])('$harness runs headless on the adapter from `harness setup`', async (rig) => {
  const world = installedWorld('tarball');
  const model = await installVendor(world, rig);
  // The vendor's CLI stays on PATH, and the adapter beside it does not.
  symlinkSync(join(VENDORS, 'node_modules/.bin', rig.harness), join(world.bin, rig.harness));
  world.env.PATH = [world.bin, '/usr/bin', '/bin'].join(delimiter);
  const adapters = paths.adapters(installed('nexus'));
  symlinkSync(adapters, paths.adapters(world.directory(world.nexusHome)));
  model.when('Are you there', { say: 'Through the adapter.' });

  await world.launch('--name', 'ada', '--headless', rig.harness, ...rig.argv('headless'));

  expect(await world.ask('ada', 'Are you there')).toBe('Through the adapter.');
  const packages = readdirSync(join(adapters, rig.harness, 'node_modules'), { recursive: true, encoding: 'utf8' });
  const copiesOfTheCli = packages.filter((name) => /^@[^/]+\/[^/]+-(linux|darwin)-[^/]+$/.test(name));
  expect(copiesOfTheCli).toEqual([]);
});
