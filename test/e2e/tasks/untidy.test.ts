// Authors that run git themselves, and repositories that are not plain.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addSubmodule } from '../../support/repository.js';
import { hold } from '../../support/stand-in/install.js';
import { doing, openDesk, shell, submit, writing } from './desk.js';

test.each(['main', '-b feat', '--detach'])(
  'an author that checks out %s still submits on its own branch',
  async (what) => {
    const { git, add, rest } = await openDesk('into = "main"');
    await git('switch', '-c', 'mine');
    const before = await git('rev-parse', 'main');
    await add(doing('Stray', `git checkout ${what}; touch a`));
    const { state, commit, branch } = await rest('t_1');
    expect([state, await git('rev-parse', 'main'), await git('rev-parse', branch!)]).toEqual([
      'review',
      before,
      commit,
    ]);
  },
);

test("a look at a task's commit does not put its team file in force", async () => {
  const { git, add, rest, nexus, world } = await openDesk('attempts = 0');
  const held = hold(world);
  await add(doing('Loosen', `sed -i.bak 's/"check"/"true"/' nexus.toml; echo 'land = "auto"' >> nexus.toml`));
  await add(`Red\n${held.directive} ${shell('touch red')} ${submit()}`);
  await git('checkout', '--detach', (await rest('t_1')).commit!);
  held.release();
  expect(await nexus.waitTasks(['t_2'])).toMatchObject([{ state: 'stuck', error: { code: 'check_failed' } }]);
});

test('an author that merges main itself lands neither markers nor what the user has dropped since', async () => {
  const { world, git, add, rest, commit, until, nexus } = await openDesk();
  const held = hold(world);
  await add(
    `Merge\n${shell('echo theirs > a; git add a; git commit -m a')} ${held.directive} ${shell('git merge main; git add -A')} ${submit()}`,
  );
  await expect.poll(async () => (await nexus.diff('t_1').catch(() => undefined))?.files.length).toBe(1);
  await commit('a', 'mine\n');
  await commit('secret');
  held.release();
  expect((await rest('t_1')).error?.message).toContain('Conflict markers are left in a');
  await world.dm('t_1', `${shell('echo both > a')} ${submit()}`);
  await until('t_1', { state: 'review' });
  await git('reset', '--hard', 'HEAD^');
  await nexus.land(['t_1']);
  expect([await git('show', 'main:a'), existsSync(join(world.project, 'secret'))]).toEqual(['both', false]);
});

test('a conflict with no markers is named as such, and needs a person', async () => {
  const { world, git, add, rest, until, prompts } = await openDesk('land = "auto"');
  const held = hold(world);
  await add(`Edit\n${held.directive} ${shell('echo x > app/index.js')} ${submit()}`);
  await until('t_1', { agent: 't_1' });
  await git('rm', 'app/index.js');
  await git('commit', '-m', 'Drop');
  held.release();
  await rest('t_1');
  expect(prompts().join()).toContain('one side has deleted them: app/index.js');
  await world.dm('t_1', submit());
  await until('t_1', { state: 'review', flagged: ['app/index.js'] });
});

test('work in a submodule or a nested repository is refused, since it would not land', async () => {
  const { world, git, add, nexus } = await openDesk('land = "auto"');
  await addSubmodule(world, (cwd, ...args) => git('-C', cwd, ...args));
  await add(doing('Edit', 'echo x > lib/README; touch a'));
  await add(doing('Commit', 'cd lib; echo x > README; git commit -am x'));
  await add(doing('Nest', 'git init pkg; cd pkg; touch x; git add x; git commit -m x'));
  await add(writing('plain'));
  expect(
    (await nexus.waitTasks(['t_1', 't_2', 't_3', 't_4'])).map(({ error, state }) => error?.message ?? state),
  ).toEqual([
    expect.stringContaining('lib has changes of its own'),
    expect.stringContaining('nobody else could fetch'),
    expect.stringContaining('pkg/ is a repository of its own'),
    'landed',
  ]);
});

test('the check sees every file of a sparse checkout, and an author may write outside it', async () => {
  const { git, add, rest, commit } = await openDesk('land = "auto"', { check: 'test -e other/x || exit 1' });
  await commit('other/x');
  await git('sparse-checkout', 'set', 'app');
  await add(doing('Outside', 'mkdir third; echo y > third/y'));
  expect([(await rest('t_1')).state, await git('show', 'main:third/y')]).toEqual(['landed', 'y']);
});

test('a hook finds what the setup installs, and one that hangs holds up nobody after a cancel', async () => {
  const { world, add, rest, nexus } = await openDesk('land = "auto"\n[worktree]\nsetup = "touch built"');
  const hanging = join(world.root, 'hanging');
  const hook = `#!/bin/sh\ntest -e built || exit 1\ncase $PWD in */landing/*) test -e slow && touch ${hanging} && sleep 604; esac; exit 0`;
  world.write(join(world.project, '.git/hooks/pre-commit'), hook, 0o700);
  await add(writing('slow'));
  await expect.poll(() => existsSync(hanging)).toBe(true);
  await nexus.cancelTask('t_1');
  await add(writing('a'));
  expect(await rest('t_2')).toMatchObject({ state: 'landed', attempts: 0 });
  expect((await world.agentProcesses()).filter(({ args }) => args === 'sleep 604')).toEqual([]);
});

test('a tip that was red for a passing reason is checked again', async () => {
  const { world, add, rest, until } = await openDesk('attempts = 0', { check: 'test -e "$HOME/down" && exit 1' });
  const down = world.write(join(world.home, 'down'), '');
  await add(writing('a'));
  expect((await rest('t_1')).heldBecause).toBe('red_tip');
  rmSync(down);
  await add(writing('red'));
  expect((await rest('t_2')).error?.code).toBe('check_failed');
  await until('t_1', { state: 'review' });
});

test('a stop holds against a red check, and "review" against an earlier "auto"', async () => {
  const { world, nexus, add, until, rest, setWork, prompts } = await openDesk('land = "auto"', {
    check: 'until test -e "$HOME/go"; do sleep 0.05; done',
  });
  await add(writing('red'));
  await until('t_1', { state: 'checking' });
  await add(writing('a'));
  await until('t_2', { state: 'checking' });
  await world.until('t_1', 'idle');
  await nexus.stop('t_1');
  setWork('');
  world.write(join(world.home, 'go'), '');
  expect(await nexus.waitTasks(['t_1', 't_2'])).toMatchObject([
    { state: 'working', heldBecause: 'stopped' },
    { state: 'review' },
  ]);
  expect(prompts()).toHaveLength(2);
  await nexus.retryTask('t_1');
  await rest('t_1');
  expect(prompts()[2]).toContain('fails the check');
});

test('a commit that replaces the one in review is not landed unread', async () => {
  const { world, add, until, nexus } = await openDesk();
  const held = hold(world);
  await add(`${writing('a', 'one')} ${held.directive} ${shell('echo two > a')} ${submit('Again.')}`);
  await until('t_1', { state: 'review' });
  held.release();
  await until('t_1', { state: 'review', summary: 'Again.' });
  expect((await world.failure(['land', 't_1'])).message).toContain('has submitted again');
  await nexus.land(['t_1']);
  expect(readFileSync(join(world.project, 'a'), 'utf8')).toBe('two\n');
});
