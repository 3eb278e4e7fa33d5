import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Pruned, Worktree } from '../../../src/protocol/worktree.js';
import { addSubmodule } from '../../support/repository.js';
import { follow } from '../../support/stream.js';
import { withRepository } from './setting.js';

test('a commit made in a submodule keeps the worktree, merged or not, until it is somewhere else', async () => {
  const { world, git, launch, rm, commit } = await withRepository();
  await addSubmodule(world, git);
  const { path } = await launch('ada');
  const only = await commit(join(path, 'lib'), 'fix.js');
  await git(path, 'commit', '-am', 'Move lib on');
  await git(world.project, 'merge', 'nexus/ada');

  expect((await rm('ada')).worktreeKept).toBe('it has 1 commit in lib that no other repository has');
  await git(path, 'submodule', 'deinit', '--force', 'lib');
  expect(await world.nexus('worktrees', 'prune')).toContain('stays: it has 1 commit in lib');

  const module = join(await git(path, 'rev-parse', '--absolute-git-dir'), 'modules/lib');
  await git(join(world.project, 'lib'), 'fetch', module, `${only}:refs/heads/fix`);
  expect(await world.json('worktrees', 'prune')).toMatchObject([{ worktreeKept: null, savedAs: null }]);
  expect(existsSync(path)).toBe(false);
});

const HIDING_PLACES: Record<string, [script: string, reason: string]> = {
  'an untracked file that the settings hide': [
    'git config status.showUntrackedFiles no; echo WORK > new',
    'changes in 1 file',
  ],
  'a file assumed unchanged': [
    'git update-index --assume-unchanged app/index.js; echo WORK > app/index.js',
    'changes in 1 file',
  ],
  'a skipped file': ['git update-index --skip-worktree app/index.js; echo WORK > app/index.js', 'changes in 1 file'],
  'the index alone': ['echo WORK > new; git add new; rm new', 'changes in 1 file'],
  'a detached HEAD': [
    'git switch --detach; echo WORK > new; git add new; git commit -m x',
    '1 commit that no other branch has',
  ],
  'a ref of the worktree': [
    'echo WORK > new; git add new; git commit -m x; git update-ref refs/worktree/x HEAD; git reset --hard HEAD~',
    '1 commit that no other branch has',
  ],
  'the autostash of a rebase': [
    'echo WORK > app/index.js; GIT_SEQUENCE_EDITOR="echo break >" git rebase -i --autostash HEAD~',
    'an unfinished rebase',
  ],
  "a submodule's stash": ['cd lib; echo WORK > README; git stash', 'commits in lib'],
  'a submodule that the settings ignore': [
    'git config submodule.lib.ignore all; echo WORK > lib/new',
    'changes in 1 file in lib',
  ],
  'a repository in an ignored folder': [
    'git init built/x; cd built/x; echo WORK > new; git add new; git commit -m x',
    '1 commit in built/x',
  ],
  'a repository with no commit': ['git init built; echo WORK > built/new', 'changes in 1 file in built'],
  'a bare repository': [
    'git init -q $HOME/r; (cd $HOME/r; echo WORK > new; git add new; git commit -m x); git clone --bare $HOME/r built/x.git',
    '1 commit in built/x.git',
  ],
  'a shallow clone': [
    'git clone --depth 1 "file://$PWD" built; cd built; echo WORK > new; git add new; git commit -m x',
    '1 commit in built',
  ],
};

test.each(Object.keys(HIDING_PLACES))('work in %s keeps the worktree, and --force saves it', async (place) => {
  const [script, reason] = HIDING_PLACES[place]!;
  const { world, git, launch, rm } = await withRepository();
  await addSubmodule(world, git);
  const { path } = await launch('ada');
  expect(await world.run('sh', ['-ec', script], { cwd: path })).toMatchObject({ exitCode: 0 });
  expect((await rm('ada')).worktreeKept).toContain(reason);

  const [pruned] = await world.json<Pruned[]>('worktrees', 'prune', 'nexus/ada', '--force');
  expect(pruned).toMatchObject({
    worktreeKept: null,
    discarded: expect.arrayContaining([expect.stringContaining(reason)]) as [],
  });
  expect(existsSync(path)).toBe(false);
  await git(world.project, 'gc', '--prune=now');
  const commits = (await git(world.project, 'rev-list', pruned!.savedAs!)).split('\n');
  expect(await git(world.project, 'grep', '-h', 'WORK', ...commits)).toContain('WORK');
  await git(world.project, 'fsck', '--strict');
});

test.each([
  ['git worktree lock --reason "on a stick" .', 'it is locked (on a stick)'],
  ['git worktree lock .', 'it is locked, until'],
  ['git worktree add built/inner', 'it holds built/inner'],
  ['git submodule deinit lib; echo mine > lib/notes', 'files in lib, a submodule that is not checked out'],
  ['git -C lib worktree add "$HOME/lib"', 'lib has worktrees of its own'],
])('after %s, not even --force removes it', async (script, reason) => {
  const { world, git, launch, rm } = await withRepository();
  await addSubmodule(world, git);
  const { path } = await launch('ada');
  expect(await world.run('sh', ['-ec', script], { cwd: path })).toMatchObject({ exitCode: 0 });
  const before = world.files(path);
  expect((await rm('ada', '--force')).worktreeKept).toContain(reason);
  expect(world.files(path)).toEqual(before);
});

test.each([
  ['a squash', 'git merge --squash nexus/ada; git commit -m All'],
  [
    'a squash that was edited later',
    'git merge --squash nexus/ada; git commit -m All; echo more >> one; git commit -am More',
  ],
  ['a rebase', 'git cherry-pick main..nexus/ada'],
  [
    'a squash on the remote',
    'git merge --squash nexus/ada; git commit -m All; git update-ref refs/remotes/origin/main HEAD; git reset --hard HEAD~',
  ],
])('%s counts as merged, and the old commits keep a ref', async (_, script) => {
  const { world, git, launch, rm, commit, branches } = await withRepository();
  const { path } = await launch('ada');
  await commit(path, 'one');
  const tip = await commit(path, 'two');
  await commit(world.project, 'meanwhile');
  expect(await world.run('sh', ['-ec', script])).toMatchObject({ exitCode: 0 });

  expect(await world.json('worktrees')).toMatchObject([{ merged: true, keptBecause: null }]);
  const { worktreeKept, savedAs, discarded } = await rm('ada');
  expect([worktreeKept, discarded, await branches()]).toEqual([null, [], ['main']]);
  await git(world.project, 'merge-base', '--is-ancestor', tip, savedAs!);
});

test('a commit after the squash is not merged, a pushed branch stays, and two copies cannot vouch for each other', async () => {
  const { world, git, launch, rm, commit, branches } = await withRepository();
  const [ada, bea, cy] = await Promise.all([launch('ada'), launch('bea'), launch('cy')]);
  await commit(ada.path, 'one');
  await git(world.project, 'merge', '--squash', 'nexus/ada');
  await git(world.project, 'commit', '-m', 'All');
  await commit(ada.path, 'two');
  await git(bea.path, 'merge', 'nexus/ada');
  const kept = (await Promise.all([rm('ada'), rm('bea')])).map(({ worktreeKept }) => worktreeKept);
  expect(kept.filter(Boolean)).toEqual(['it has 2 commits that no other branch has']);

  await git(cy.path, 'update-ref', 'refs/remotes/origin/nexus/cy', await commit(cy.path, 'three'));
  expect(await rm('cy')).toMatchObject({ worktreeKept: null, savedAs: null });
  expect(await branches()).toContain('nexus/cy');
});

test('rm --force says what it discards and how to get it back, and that works', async () => {
  const { world, git, launch, commit, branches } = await withRepository();
  const { path } = await launch('ada');
  await commit(path, 'done.js');
  world.write(join(path, 'draft.js'), 'mine');
  const events = follow<{ type: string }>(world, ['events']);
  await events.until(({ type }) => type === 'roster');

  const said = await world.nexus('rm', 'ada', '--force');
  expect(said).toContain('\n  uncommitted changes in 1 file (draft.js)\n  1 commit that no other branch has\n');
  expect(await branches()).toEqual(['main']);
  await events.until(({ type }) => type === 'worktree_removed');
  await world.run('sh', ['-c', /git switch .*/.exec(said)![0]]);
  expect(world.files(world.project)).toMatchObject({ 'draft.js': 'mine', 'done.js': 'done.js' });
  expect(await git(world.project, 'log', '-1', '--format=%s', 'HEAD~')).toBe('Write done.js');
});

test('the teardown runs only when the worktree goes, with the variables of its own project, and can hold it back', async () => {
  const { world, launch, rm, settings } = await withRepository();
  const teardown = `kill $(cat built) && echo "[$DATABASE_URL]" >> ${world.root}/torn; test -e ${world.root}/may || { echo still in use; exit 3; }`;
  settings(`setup = 'sleep 600 >/dev/null 2>&1 & echo $! > built'\nteardown = '${teardown}'`);
  world.env.DATABASE_URL = 'shop';
  const [ada, bea] = await Promise.all([launch('ada'), launch('bea')]);
  world.env.DATABASE_URL = 'other';
  world.write(join(bea.path, 'draft'), '');
  await rm('bea');
  expect(world.files(world.root).torn).toBeUndefined();

  expect((await rm('ada')).worktreeKept).toMatch(/^its teardown failed.*code 3:\nstill in use/);
  expect(world.files(world.root).torn).toBe('[shop]\n');
  expect(await world.agentProcesses()).toEqual([{ pid: Number(world.files(bea.path).built), args: 'sleep 600' }]);
  world.write('may', '');
  await world.nexus('worktrees', 'prune');
  expect([existsSync(ada.path), existsSync(bea.path)]).toEqual([false, true]);
});

test("a prune from another project lends the teardown none of that project's variables", async () => {
  const { world, launch, rm, settings } = await withRepository();
  settings(`teardown = 'echo "[$DATABASE_URL]" > ${world.root}/torn'`);
  world.env.DATABASE_URL = 'shop';
  const { path } = await launch('ada');
  world.write(join(path, 'draft'), '');
  await rm('ada');
  await world.attempt(['worktrees', 'prune', '--force'], {
    cwd: world.directory('other'),
    env: { DATABASE_URL: 'other' },
  });
  expect(world.files(world.root).torn).toBe('[]\n');
});

test('worktrees lists all that Nexus made, and prune takes only the safe ones that have no agent', async () => {
  const { world, git, launch, rm, commit } = await withRepository();
  expect(await world.nexus('worktrees')).toContain('No worktrees');
  const [ada, bea, cy] = [await launch('ada'), await launch('bea'), await launch('cy')];
  await commit(bea.path, 'one');
  world.write(join(bea.path, 'big'), 'x'.repeat(2_000_000));
  const draft = world.write(join(cy.path, 'draft'), '');
  await rm('bea');
  await rm('cy');
  rmSync(draft);
  const old = join(world.nexusHome, 'worktrees/my project-old');
  await git(world.project, 'worktree', 'add', '-b', 'nexus/old', old);
  await commit(world.project, 'meanwhile');

  const listed = await world.json<Worktree[]>('worktrees');
  expect(listed).toMatchObject([
    { path: ada.path, agent: 'ada', dirtyFiles: 0, ahead: 0, behind: 1, base: 'main', keptBecause: null },
    { path: bea.path, agent: null, dirtyFiles: 1, ahead: 1, behind: 1, merged: false },
    { path: cy.path, agent: null, keptBecause: null },
    { path: old, branch: 'nexus/old', behind: 1, keptBecause: null },
  ]);
  expect(listed.map(({ bytes }) => bytes! > 2_000_000)).toEqual([false, true, false, false]);
  expect(await world.nexus('worktrees')).toMatch(/my project-bea +none +nexus\/bea +1 +1 +1 +main +\d+ +2.\d+ MB/);
  expect((await world.attempt(['doctor'])).stdout).toContain('left 3 worktrees');

  expect(await world.failure(['worktrees', 'prune', 'my project-ada'])).toMatchObject({ code: 'not_possible' });
  expect(await world.failure(['worktrees', 'prune', 'nope'])).toMatchObject({ exitCode: 3 });
  await world.nexus('worktrees', 'prune');
  expect(await world.json('worktrees')).toMatchObject([{ path: ada.path }, { path: bea.path }]);
});
