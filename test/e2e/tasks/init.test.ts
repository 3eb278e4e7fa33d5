import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { commitFile, makeRepository } from '../../support/repository.js';
import { installStandIn } from '../../support/stand-in/install.js';
import { createWorld } from '../../support/world.js';
import { writing } from './desk.js';

test('after init, a task is set up, checked and landed', async () => {
  const world = createWorld();
  installStandIn(world);
  // No vendor of this machine may be chosen.
  for (const program of ['git', 'ps', 'sh']) symlinkSync(which.sync(program), join(world.bin, program));
  world.env.PATH = world.bin;
  world.program('npm', 'case $1 in ci) : > built ;; test) test -e built && test -e price && echo tested ;; esac');
  const git = await makeRepository(world);
  const manifest = JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '4' } });
  await commitFile(world, git, world.project, 'package.json', manifest);
  await commitFile(world, git, world.project, 'package-lock.json', '{}');

  await world.nexus('init');
  await world.nexus('task', 'add', writing('price'));
  expect(await world.json('task', 'wait')).toMatchObject([
    { state: 'review', harness: 'stand-in', check: { command: 'npm test', state: 'passed', output: 'tested' } },
  ]);
  await world.nexus('land', 't_1');
  expect(await git(world.project, 'show', '--format=%s', '--name-only', 'main')).toBe('Write price\n\nprice');
});
