import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { World } from '../../support/world.js';
import { openDesk, writing } from './desk.js';

/** Runs a script before every git. In it, `git` is the real one. */
async function beforeGit(world: World, script: string) {
  const { stdout: git } = await world.run('sh', ['-c', 'command -v git']);
  world.program('git', `git() { '${git}' "$@"; }\n${script}\nexec '${git}' "$@"`);
}

/** The first git whose arguments match is killed. `damage` stands for what it had done by then. */
async function killOnce(world: World, pattern: string, damage = ':') {
  const trap = world.write('trap', '');
  const kill = `rm '${trap}' 2>/dev/null && { ${damage}; kill -9 $$; }`;
  await beforeGit(world, `case " $* " in ${pattern}) ${kill};; esac`);
  return () => !existsSync(trap);
}

test.for([
  ['looks at a worktree', `*' status '*`, ':'],
  [
    'makes a branch',
    `*' worktree add '*`,
    'mkdir -p .git/refs/heads/nexus; : > .git/refs/heads/nexus/t_1-write-a.lock',
  ],
  ['deletes a branch', `*' branch -D '*`, ': > packed-refs.lock; : > config.lock'],
  ['removes a worktree', `*' worktree remove '*`, 'for last; do :; done; rm "$last/a" "$last/.git"'],
  ['has opened a file of the checkout', `*' --ff-only '*`, ': > a; : > .git/index.lock'],
] as const)('a git that is killed as it %s leaves nothing behind', async ([, pattern, damage]) => {
  const desk = await openDesk('land = "auto"');
  const { world, nexus, git, add, read } = desk;
  const wasKilled = await killOnce(world, pattern, damage);
  await add(writing('a'));
  await desk.until('t_1', { state: 'landed' });
  await expect.poll(() => git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect([wasKilled(), read('a'), await git('status', '--porcelain')]).toEqual([true, 'a', '']);
  expect(readdirSync(join(world.project, '.git')).filter((name) => name.endsWith('.lock'))).toEqual([]);
  expect(await nexus.worktrees()).toEqual([]);
});

test('a worktree goes though the daemon was killed once its agent had gone', async () => {
  const { world, nexus, git, add } = await openDesk('land = "auto"');
  const wasKilled = await killOnce(world, `*' worktree remove '*`, 'kill -9 $PPID');
  await add(writing('a'));
  await expect.poll(wasKilled).toBe(true);
  await expect.poll(() => nexus.worktrees()).toEqual([]);
  await expect.poll(() => git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test.for([
  ['before its pointer', ': > .git; rm -r "$own/HEAD" "$own/index" "$own/commondir"; : > "$own/locked"'],
  ['as it cleans up', 'rm -r "$own"'],
  ['as it is removed', 'rm .git'],
] as const)('a checkout that dies with the daemon %s is set aside, and made again', async ([, damage]) => {
  const desk = await openDesk('land = "auto"');
  const { world, add } = desk;
  const made = `git "$@"; cd "$NEXUS_HOME"/worktrees/*-t_1; own=$(git rev-parse --absolute-git-dir); : > mine`;
  const wasKilled = await killOnce(world, `*' worktree add '*`, `${made}; ${damage}; kill -9 $PPID`);
  await add(writing('a'));
  await expect.poll(wasKilled).toBe(true);
  expect(await desk.rest('t_1')).toMatchObject({ state: 'landed' });
  const kept = readdirSync(join(world.nexusHome, 'worktrees'), { recursive: true });
  expect(kept).toContainEqual(expect.stringMatching(/-unfinished-\d+\/mine$/));
});

test.for([
  ['with the daemon', 'en', '$GIT $DAEMON'],
  ['with the daemon, in German', 'de', '$GIT $DAEMON'],
  ['alone', 'en', '$GIT'],
] as const)('a checkout that dies %s, written but still locked, is made again', async ([, language, victims]) => {
  const desk = await openDesk('land = "auto"');
  const { world, nexus, git, add } = desk;
  const speak = `export LC_ALL=C.UTF-8 LANGUAGE=\${LANGUAGE:-${language}}`;
  await beforeGit(world, `${speak}\ncase " $* " in *' worktree add '*) export GIT=$$ DAEMON=$PPID;; esac`);
  const trap = world.write('trap', '');
  const hook = `#!/bin/sh\ntest "$GIT" && rm '${trap}' 2>/dev/null && echo mine > mine && kill -9 ${victims} $PPID\nexit 0\n`;
  world.write(join(world.project, '.git/hooks/post-index-change'), hook, 0o700);
  await add(writing('a'));
  await expect.poll(() => existsSync(trap)).toBe(false);
  expect(await desk.rest('t_1')).toMatchObject({ state: 'landed' });
  await expect.poll(() => nexus.worktrees()).toEqual([]);
  const saved = await git('for-each-ref', '--format=%(refname)', 'refs/nexus/saved');
  expect(await git('show', `${saved}:mine`)).toBe('mine');
});

test("half a landing is taken back after the user has committed, and the user's edits stay", async () => {
  const { world, git, add, rest, commit, read } = await openDesk('land = "auto"');
  await commit('mine', 'one');
  const theirs = 'echo two > mine; git commit -qm Two mine; echo three > mine; : > red';
  await killOnce(world, `*' --ff-only '*`, `echo a > a; git add a; ${theirs}; git add red; git commit -qm Red red`);
  await add(writing('a'));
  expect(await rest('t_1')).toMatchObject({ heldBecause: 'red_tip' });
  expect([await git('status', '--porcelain'), read('mine')]).toEqual([' M mine', 'three']);
});

test("half a merge does not pass for the author's work", async () => {
  const { world, nexus, git, add, rest, commit, worktreeOf } = await openDesk();
  await commit('other', 'old');
  await killOnce(world, `*' --no-commit '*`, 'rm other; echo "<<<<<<< half" > a');
  await add(writing('a'));
  await rest('t_1');
  await commit('a', 'theirs');
  await commit('other', 'new');
  await nexus.land(['t_1']);
  await rest('t_1');
  const inWorktree = ['-C', await worktreeOf('t_1')];
  expect(await git(...inWorktree, 'status', '--porcelain')).toBe('AA a\nM  other');
  expect(await git(...inWorktree, 'show', 'HEAD:a')).toBe('a');
});

test("a landing goes on once another git has let go of the checkout's lock", async () => {
  const desk = await openDesk('land = "auto"');
  const { world, add } = desk;
  // The lock is gone again before Nexus hears of it.
  const once = `rm '${world.write('trap', '')}' 2>/dev/null`;
  const locked = `: > .git/index.lock; git "$@"; code=$?; rm .git/index.lock; exit $code`;
  await beforeGit(world, `case " $* " in *' --ff-only '*) ${once} && { ${locked}; };; esac`);
  await add(writing('a'));
  await desk.until('t_1', { state: 'landed' });
});
