import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFile, makeRepository } from '../support/repository.js';
import { createWorld, REPOSITORY } from '../support/world.js';

test('a global install straight from git is refused with the commands that work', async () => {
  const world = createWorld();
  const git = await makeRepository(world);
  const read = (name: string) => readFileSync(join(REPOSITORY, name), 'utf8');
  const { name, version, scripts } = JSON.parse(read('package.json')) as Record<string, object>;
  const manifest = { name, version, scripts: { ...scripts, build: 'true' } };
  await commitFile(world, git, world.project, 'package.json', JSON.stringify(manifest));
  await commitFile(world, git, world.project, 'scripts/prepare.mjs', read('scripts/prepare.mjs'));
  await git(world.root, 'clone', world.project, 'clone');
  const url = `git+file://${world.root}/clone`;
  const env = { npm_config_prefix: world.directory('prefix'), npm_config_offline: 'true' };

  const refused = await world.run('npm', ['install', '--global', url], { env });

  expect(refused.exitCode).toBe(1);
  expect(refused.stderr).toContain(`npm pack '${url}#`);
  expect((await world.run('npm', ['pack', url], { env })).stdout).toMatch(/nexus-orchestrator-.*\.tgz$/);
});
