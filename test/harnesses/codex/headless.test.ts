import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterMode } from '../../../src/harnesses/codex/user-config.js';
import { makeRepository } from '../../support/repository.js';
import { createWorld } from '../../support/world.js';

const trusted = { '/code': { trust_level: 'trusted' } };

test.for([
  [{}, 'read-only'],
  [{ projects: trusted }, 'workspace-write'],
  [{ projects: { '/cod': { trust_level: 'trusted' } } }, 'read-only'],
  [{ projects: { ...trusted, '/code/shop': { trust_level: 'untrusted' } } }, 'read-only'],
  [{ projects: trusted, sandbox_mode: 'read-only' }, 'read-only'],
  [{ sandbox_mode: 'danger-full-access' }, 'workspace-write'],
  [{ sandbox_mode: 'danger-full-access', approval_policy: 'never' }, 'agent-full-access'],
  [{ sandbox_mode: 'workspace-write', approvals_reviewer: 'auto_review' }, 'agent'],
  [{ default_permissions: 'mine' }, 'permission-profile:mine'],
] as const)('the settings %j give the mode %s', ([config, mode]) => {
  expect(adapterMode({ config: { projects: {}, ...config }, layers: [] }, '/code/shop')).toBe(mode);
});

test('a worktree is trusted as its main checkout is, unless it has an entry of its own', async () => {
  const world = createWorld();
  const { root, project } = world;
  const [tree, copy] = [join(root, 'tree'), join(root, 'copy')];
  const git = await makeRepository(world);
  await git(project, 'worktree', 'add', tree);
  cpSync(tree, copy, { recursive: true });
  const [yes, no] = [{ trust_level: 'trusted' }, { trust_level: 'untrusted' }];
  const modeIn = (cwd: string, projects: Record<string, typeof yes>) =>
    adapterMode({ config: { projects }, layers: [] }, join(cwd, 'app'));

  expect(modeIn(tree, { [project]: yes, [root]: no })).toBe('workspace-write');
  expect(modeIn(tree, { [project]: no, [root]: yes })).toBe('read-only');
  expect(modeIn(tree, { [project]: yes, [tree]: no })).toBe('read-only');
  expect(modeIn(tree, {})).toBe('read-only');
  expect(modeIn(copy, { [project]: yes })).toBe('read-only');
});
