// Random work in a worktree, with real git, and then its removal. Each piece of work is a word that occurs once.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addSubmodule } from '../../support/repository.js';
import { withRepository } from './setting.js';

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 40);

const COMMIT = 'echo $WORD > $WORD; git add $WORD; git commit -m step';
/** Shell commands, run in the worktree. One that git refuses is a step like any other. */
const STEPS = {
  edit: 'echo $WORD >> app/index.js',
  create: 'echo $WORD > $WORD',
  stage: 'git add -A',
  'stage and overwrite': 'echo $WORD > staged; git add staged; : > staged',
  'edit unwatched': 'git update-index --assume-unchanged .gitignore; echo $WORD >> .gitignore',
  ignored: 'mkdir -p built; echo output > built/file',
  commit: COMMIT,
  'commit all': 'git add -A; git commit -m all',
  amend: `${COMMIT}; git rm $WORD; git commit --amend --allow-empty -m amended`,
  reset: `${COMMIT} && git reset --keep HEAD~`,
  stash: 'echo $WORD > $WORD; git stash -u',
  branch: 'git switch -c side-$WORD',
  detach: 'git switch --detach',
  'switch back': 'git switch $BRANCH',
  'start a rebase': 'GIT_SEQUENCE_EDITOR="echo break >" git rebase -i --autostash main',
  'rebase into a conflict': `echo $WORD > clash; git add clash; git commit -m ours; (cd "$MAIN"; date +%N > clash; git add clash; git commit -m theirs); git rebase main`,
  'edit in the submodule': 'echo $WORD >> lib/README',
  'commit in the submodule': `cd lib; ${COMMIT}; cd ..; git commit -m bump lib`,
  'abandon in the submodule': `cd lib; ${COMMIT}; git switch --detach HEAD~`,
  'stash in the submodule': 'cd lib; echo $WORD > $WORD; git stash -u',
  'push the submodule': 'git -C lib push origin HEAD:refs/heads/$WORD',
  'nest a repository': `git init built/$WORD; cd built/$WORD; ${COMMIT}`,
  push: 'git push origin HEAD:refs/heads/$BRANCH',
};
/** Run in the user's checkout. */
const MERGES = {
  none: ':',
  merge: 'git merge --no-ff -m merge $BRANCH',
  'fast-forward': 'git merge --ff-only $BRANCH',
  squash: 'git merge --squash $BRANCH && git commit -m squash',
  rebase: 'git cherry-pick HEAD..$BRANCH',
};

const story = fc.record({
  steps: fc.array(fc.constantFrom(...(Object.keys(STEPS) as (keyof typeof STEPS)[])), { maxLength: 6 }),
  merge: fc.constantFrom(...(Object.keys(MERGES) as (keyof typeof MERGES)[])),
  ending: fc.constantFrom('rm', 'rm', 'prune', 'rm --force'),
});

/** Prints the files of each object that the repository in the working directory reaches from these starts. */
const reachable = (starts: string) =>
  `git rev-list --objects --no-object-names --filter=object:type=blob ${starts} | git cat-file --batch`;
/** Whatever a determined person could find in a worktree: files, indexes, refs, reflogs and stashes, at any depth. */
const IN_WORKTREE = `find . -type f ! -path '*/.git/*' -exec cat {} +
  for dot in $(find . -name .git -prune); do (cd "$(dirname "$dot")"
    ${reachable('--all --reflog --indexed-objects $(cat "$(git rev-parse --git-path rebase-merge/autostash)")')}) done`;
/** Reflogs expire, so elsewhere only refs count. */
const ELSEWHERE = `for repository in "$MAIN" "$MAIN/lib" "$MAIN/../lib.git"; do (cd "$repository"
  ${reachable('--single-worktree --all $(git stash list --format=%H)')}) done`;

test('whatever is not an ignored plain file can be found after rm or prune', { timeout: RUNS * 30_000 }, async () => {
  const { world, git, launch } = await withRepository();
  await addSubmodule(world, git);
  await git(world.root, 'init', '--bare', 'origin.git');
  await git(world.project, 'remote', 'add', 'origin', join(world.root, 'origin.git'));
  const start = await git(world.project, 'rev-parse', 'HEAD');
  const outcomes = new Set<string>();
  let number = 0;

  const property = fc.asyncProperty(story, async ({ steps, merge, ending }) => {
    const name = `run${++number}`;
    await git(world.project, 'reset', '--hard', start);
    const { path } = await launch(name);
    const shell = async (script: string, cwd: string, WORD = '') =>
      (await world.run('sh', ['-c', script], { cwd, env: { WORD, MAIN: world.project, BRANCH: `nexus/${name}` } }))
        .stdout;
    const words = async (script: string, cwd: string) =>
      (await shell(script, cwd)).match(new RegExp(`^${name}word\\d+$`, 'gm')) ?? [];

    if (ending === 'prune') {
      await shell('touch hold', path);
      await world.nexus('rm', name);
      await shell('rm hold', path);
    }
    for (const [index, step] of steps.entries()) await shell(STEPS[step], path, `${name}word${index}`);
    await shell(`${MERGES[merge]} || { git cherry-pick --abort; git reset --hard; }`, world.project);
    const before = await words(IN_WORKTREE, path);

    await world.attempt(ending === 'prune' ? ['worktrees', 'prune', path] : [...ending.split(' '), name]);
    const stays = existsSync(path);
    const after = [...(stays ? await words(IN_WORKTREE, path) : []), ...(await words(ELSEWHERE, world.project))];
    expect(before.filter((word) => !after.includes(word))).toEqual([]);
    if (ending === 'rm --force') expect(stays).toBe(false);
    if (before.length > 0) outcomes.add(`${ending}: ${stays ? 'stays' : 'goes'}`);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  // Keeping everything would pass too.
  expect([...outcomes]).toEqual(expect.arrayContaining(['rm: goes', 'rm: stays', 'rm --force: goes']));
});
