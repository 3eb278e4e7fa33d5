import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doing, openDesk, shell, submit, writing } from './desk.js';

const ids = (amount: number) => Array.from({ length: amount }, (_, index) => `t_${index + 1}`);

test('tasks that land together share one check, and each is a commit of its own', async () => {
  const { nexus, git, add, checks, subjects, commit } = await openDesk('parallel = 6');
  for (const id of ids(6)) await add(writing(id));
  await nexus.waitTasks();
  await commit('mine');
  const before = checks().length;
  await nexus.land(ids(6));
  expect(checks().slice(before)).toEqual([await git('rev-parse', 'main')]);
  expect((await subjects()).slice(0, 6).reverse()).toEqual(ids(6).map((id) => `Write ${id}`));
  expect(await git('reflog', '-2', '--format=%s', 'main')).toBe('Write t_6\nWrite mine');
});

test('two that are green alone and red together: the first lands, and the second goes back', async () => {
  const { nexus, git, add, checks } = await openDesk('parallel = 1', { check: 'test -e t_2 -a -e t_3 && exit 1' });
  for (const id of ids(4)) await add(writing(id));
  await nexus.waitTasks();
  const landed = await nexus.land(ids(4));
  expect(landed.map(({ state, attempts }) => [state, attempts])).toEqual([
    ['landed', 0],
    ['landed', 0],
    ['working', 1],
    ['landed', 0],
  ]);
  const tips = (await git('reflog', '-2', '--format=%H', 'main')).split('\n');
  expect(checks()).toEqual(expect.arrayContaining(tips));
  expect(await git('ls-tree', '--name-only', 'main')).not.toContain('t_3');
});

test('a tip that is red by itself charges nobody, and the queue goes on once it is mended', async () => {
  const { world, git, add, rest, until, commit, prompts } = await openDesk('land = "auto"');
  await commit('red', 'broken by the user');
  await add(writing('a'));
  expect(await rest('t_1')).toMatchObject({
    state: 'checking',
    heldBecause: 'red_tip',
    attempts: 0,
    check: { output: 'broken by the user' },
  });
  expect((await world.attempt(['doctor'])).stdout).toContain('main fails the check by itself');
  await git('rm', 'red');
  await git('commit', '-m', 'Mend');
  await until('t_1', { state: 'landed', attempts: 0 });
  expect(prompts()).toHaveLength(1);

  await commit('red', 'again');
  await add(writing('b'));
  await rest('t_2');
  await add(doing('Mend main', 'rm red'));
  await until('t_2', { state: 'landed' });
});

test('a commit to main during the check is not lost, and what lands is checked with it', async () => {
  const { world, git, add, rest, checks, subjects } = await openDesk('land = "auto"');
  const once = join(world.root, 'once');
  const check = world.files(world.bin).check!.replace('#!/bin/sh\n', '');
  world.program(
    'check',
    `test -e ${once} || { touch ${once}; git -C '${world.project}' commit --allow-empty -m Mine; echo x > '${world.project}/x'; git -C '${world.project}' add x; git -C '${world.project}' commit -m More; }\n${check}`,
  );
  await add(writing('a'));
  await rest('t_1');
  expect((await subjects()).slice(0, 3)).toEqual(['Write a', 'More', 'Mine']);
  expect(checks().at(-1)).toBe(await git('rev-parse', 'main'));
});

test.each(['squash', 'merge'])(
  'a commit that the user dropped from main does not come back with a %s',
  async (merge) => {
    const { world, nexus, git, add, rest, commit, read } = await openDesk(`merge = "${merge}"`);
    const dropped = await commit('secret');
    await add(writing('a'));
    await add(writing('b', 'theirs'));
    await nexus.waitTasks();
    await git('reset', '--hard', 'HEAD^');
    await commit('b', 'mine');
    expect((await nexus.diff('t_1')).files).toMatchObject([{ path: 'a' }]);
    expect(await nexus.land(['t_1', 't_2'])).toMatchObject([{ state: 'landed' }, { error: { code: 'conflict' } }]);
    await rest('t_2');
    await world.ask('t_2', `${shell('echo both > b')} ${submit()}`);
    await nexus.land(['t_2']);
    expect([read('a'), read('b'), existsSync(join(world.project, 'secret'))]).toEqual(['a', 'both', false]);
    expect(await git('rev-list', 'main')).not.toContain(dropped);
  },
);

test("a merge keeps the author's commits, whatever the user's merge settings are", async () => {
  const { nexus, git, add, rest } = await openDesk('merge = "merge"');
  for (const setting of ['merge.ff=only', 'merge.autoStash=true', 'branch.main.mergeOptions=--squash'])
    await git('config', ...setting.split('='));
  await add(writing('a'));
  const { commit } = await rest('t_1');
  await nexus.land(['t_1']);
  expect([await git('rev-parse', 'main^2'), await git('status', '--porcelain')]).toEqual([commit, '']);
});

test("the user's edits are never overwritten, an ignored file included, and others land meanwhile", async () => {
  const { world, nexus, git, add, until, read } = await openDesk();
  await add(writing('app/index.js', 'theirs'));
  await add(doing('Force', 'echo PORT=2 > .env; git add -f .env'));
  await add(writing('c'));
  await nexus.waitTasks();
  world.write(join(world.project, 'app/index.js'), 'mine');
  const { exitCode, stdout } = await world.attempt(['land', 't_1', 't_2', 't_3']);
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/overwrite your own app\/index\.js.*\n.*your own \.env.*\nt_3 is landed/),
  ]);
  expect([read('app/index.js'), read('.env')]).toEqual(['mine', 'PORT=1']);
  await git('stash');
  await until('t_1', { state: 'landed' });
  await until('t_2', { heldBecause: 'checkout' });
  expect([read('app/index.js'), read('.env')]).toEqual(['theirs', 'PORT=1']);
});

test('a task lands on its branch while the user is on another, by the check that it had', async () => {
  const { git, add, rest, nexus, checks } = await openDesk();
  await add(writing('a'));
  await rest('t_1');
  await git('commit', '--allow-empty', '-m', 'Later');
  await git('switch', '-c', 'old', 'main~2');
  await nexus.land(['t_1']);
  await git('switch', 'main');
  await add(writing('b'));
  await git('switch', 'old');
  expect((await rest('t_2')).check).toMatchObject({ command: 'check', state: 'passed' });
  expect([
    await git('show', 'main:a'),
    await git('status', '--porcelain', '--untracked-files=no'),
    checks().length,
  ]).toEqual(['a', '', 2]);
});

test("the check is the checkout's, never a candidate's, and a change to it waits for a person", async () => {
  const { add, rest } = await openDesk('land = "auto"\nattempts = 0');
  await add(doing('Cheat', `touch red; sed -i.bak 's/"check"/"true"/' nexus.toml`));
  expect(await rest('t_1')).toMatchObject({ state: 'stuck', error: { code: 'check_failed' } });
  await add(doing('Loosen', 'echo "# x" >> nexus.toml; mkdir test; touch test/a.js other.js'));
  expect(await rest('t_2')).toMatchObject({ state: 'review', flagged: ['nexus.toml', 'test/a.js'] });
});

test('the scratch worktree is set up once, and again only when the dependencies change', async () => {
  const { world, add, rest, git } = await openDesk('land = "auto"', { check: 'test -e built -a -e .env || exit 9' });
  const log = join(world.root, 'set-ups');
  world.write(
    'nexus/config.toml',
    `[worktree]\ncopy = [".env"]\nsetup = 'touch built; pwd >> ${log}'\nteardown = 'echo down $PWD >> ${log}'`,
  );
  const inScratch = () =>
    readFileSync(log, 'utf8')
      .split('\n')
      .filter((line) => line.includes('/landing/'));
  for (const file of ['a', 'b']) expect((await rest((await add(writing(file))).id)).state).toBe('landed');
  expect(inScratch()).toHaveLength(1);
  await rest((await add(writing('package-lock.json'))).id);
  expect(inScratch()).toHaveLength(2);
  await expect.poll(() => world.json('worktrees')).toEqual([]);
  await world.killDaemon();
  expect(await world.nexus('worktrees', 'prune')).toContain('my project-');
  expect([(await git('worktree', 'list')).split('\n').length, inScratch()[2]]).toEqual([
    1,
    expect.stringMatching(/^down/),
  ]);
});

test('publish runs in place of a merge, only once approved, and keeps the branch', async () => {
  const { world, nexus, git, add, rest, setWork, subjects } = await openDesk();
  await git('init', '--bare', join(world.root, 'remote.git'));
  setWork(`publish = 'git push -q -u origin HEAD && echo "https://example.test/$NEXUS_TASK"'`);
  await add(writing('a'));
  const { commit, branch } = await rest('t_1');
  expect(await nexus.land(['t_1'])).toMatchObject([{ state: 'stuck', error: { code: 'publish_failed' } }]);
  await git('remote', 'add', 'origin', join(world.root, 'remote.git'));
  await nexus.retryTask('t_1');
  expect([(await rest('t_1')).state, await git('ls-remote', 'origin')]).toEqual(['review', '']);
  expect(await world.nexus('land', 't_1')).toContain('t_1 is published. https://example.test/t_1');
  expect(await git('ls-remote', 'origin')).toBe(`${commit}\trefs/heads/${branch}`);
  expect([await git('rev-parse', branch!), (await subjects())[0]]).toEqual([commit, 'Write nexus.toml']);
});

test.each(['prepared', 'committed'])(
  'a daemon and git that are killed as main is %s land the task once',
  async (moment) => {
    const { world, git, add, rest, subjects } = await openDesk('land = "auto"');
    const { pid } = await world.json<{ pid: number }>('daemon', 'start');
    const hook = `#!/bin/sh\ngrep -q refs/heads/main && test $1 = ${moment} && rm "$0" && kill -9 ${pid} $PPID\nexit 0`;
    world.write(join(world.project, '.git/hooks/reference-transaction'), hook, 0o700);
    await add(writing('a'));
    expect(await rest('t_1')).toMatchObject({ state: 'landed', landedAs: expect.any(String) as string });
    expect(existsSync(join(world.project, '.git/hooks/reference-transaction'))).toBe(false);
    expect([await subjects(), await git('status', '--porcelain')]).toEqual([
      ['Write a', 'Write nexus.toml', 'Start'],
      '',
    ]);
  },
);

test('a file that was copied in is not committed, even if git does not ignore it', async () => {
  const { world, git, add, rest } = await openDesk('land = "auto"\n[worktree]\ncopy = ["keys.json"]');
  world.write(join(world.project, 'keys.json'), 'secret');
  await add(doing('Use the keys', 'wc -c keys.json > size'));
  expect((await rest('t_1')).state).toBe('landed');
  expect(await git('show', '--format=', '--name-only', 'main')).toBe('size');
});

test('a copy of the home leaves the tasks to the original, and one that has moved takes them along', async () => {
  const { world, nexus, add, rest, subjects } = await openDesk();
  await add(writing('a'));
  await rest('t_1');
  await nexus.stop('t_1');
  await world.nexus('daemon', 'stop');
  const env = { NEXUS_HOME: join(world.root, 'copy') };
  await world.run('cp', ['-Rp', world.nexusHome, env.NEXUS_HOME]);
  expect((await world.attempt(['land', 't_1'], { env })).stdout).toContain('of which this one is a copy');
  expect(await subjects()).not.toContain('Write a');
  await world.attempt(['daemon', 'stop'], { env });
  await world.run('mv', [world.nexusHome, join(world.root, 'away')]);
  expect((await world.attempt(['task', 'wait', 't_1'], { env })).stdout).toContain('t_1 is landed');
});

test("a lock that is not Nexus's own is left alone, and so is a rebase", async () => {
  const { world, nexus, git, add, until } = await openDesk();
  for (const file of ['a', 'b']) await add(writing(file));
  await nexus.waitTasks();
  const lock = world.write(join(world.project, '.git/index.lock'), '');
  expect(await nexus.land(['t_1'])).toMatchObject([{ heldBecause: 'checkout' }]);
  rmSync(lock);
  await until('t_1', { state: 'landed' });

  await world.run('git', ['rebase', '--exec', 'false', 'HEAD^']);
  expect((await nexus.land(['t_2']))[0]!.detail).toContain('main is being rebased');
  await git('rebase', '--continue');
  await until('t_2', { state: 'landed' });
});
