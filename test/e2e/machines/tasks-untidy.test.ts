import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hold } from '../../support/stand-in/install.js';
import { doing, shell, writing } from '../tasks/desk.js';
import { openFarDesk } from './far-desk.js';

test('a shallow clone works, also once it is deepened and has merged an old branch', async () => {
  const { world, git, add, rest, commit } = await openFarDesk('on = "box"\nland = "auto"');
  await git('switch', '-qc', 'old');
  await commit('early');
  await git('switch', '-q', 'main');
  await commit('one');
  await commit('two');
  const cwd = join(world.root, 'a clone');
  await git('clone', '-q', '--depth=1', '--no-single-branch', `file://${world.project}`, cwd);
  await add(writing('first'), { cwd });
  expect(await rest('t_1')).toMatchObject({ state: 'landed', error: null });
  await git('-C', cwd, 'fetch', '-q', '--unshallow');
  await git('-C', cwd, 'merge', '-q', '--no-edit', 'origin/old');
  await add(doing('Count', 'git rev-list --count HEAD > count'), { cwd });
  expect(await rest('t_2')).toMatchObject({ state: 'landed', error: null });
  expect(await git('-C', cwd, 'show', 'main:count')).toBe(await git('-C', cwd, 'rev-list', '--count', 'main^'));
});

test('a partial clone asks its remote for nothing that another machine names, and says when it needs it', async () => {
  const { world, git, add, rest, commit } = await openFarDesk('on = "box"\nland = "auto"');
  for (const version of '123456') await commit('file', version);
  await git('config', 'uploadpack.allowFilter', 'true');
  const [cwd, asked] = [join(world.root, 'clone'), join(world.root, 'asked')];
  await git('clone', '-q', '--filter=blob:none', `file://${world.project}`, cwd);
  mkdirSync(asked);
  world.program('counted', `touch '${asked}'/$$; exec git upload-pack "$@"`);
  await git('-C', cwd, 'config', 'remote.origin.uploadpack', 'false');
  await add(writing('first'), { cwd });
  expect((await rest('t_1')).error?.message).toMatch(/partial clone.*remote/);
  await git('-C', cwd, 'config', 'remote.origin.uploadpack', 'counted');
  await world.nexus('task', 'retry', 't_1');
  await add(writing('second'), { cwd });
  expect([await rest('t_1'), await rest('t_2')]).toMatchObject([{ state: 'landed' }, { state: 'landed' }]);
  expect(readdirSync(asked)).toHaveLength(1);
});

test('SHA-256, a team file in a subdirectory with "on" at its top, and a branch that becomes a folder', async () => {
  const { world, git, add, rest, prompts, farPrompts } = await openFarDesk('');
  const top = join(world.root, 'my répo');
  const cwd = join(top, 'a part');
  const inTop = (...args: string[]) => git('-C', top, ...args);
  await git('init', '-q', '--object-format=sha256', '--initial-branch=release', top);
  world.write(join(cwd, 'nexus.toml'), 'on = "box"\n[work]\nharness = "stand-in"\nreviewer = "stand-in"\n');
  await inTop('add', '.');
  await inTop('commit', '-qm', 'Begin');
  await add(`Make it\n${shell('touch made; nexus task submit -m Fine')}`, { cwd });
  expect(await rest('t_1')).toMatchObject({ state: 'review', machine: 'box', verdict: { approved: true } });
  expect([farPrompts().length, prompts().length]).toEqual([1, 1]);
  await world.nexus('land', 't_1');
  expect(existsSync(join(cwd, 'made'))).toBe(true);
  await inTop('branch', '-m', 'release/1');
  await add(`Look\n${shell('nexus task submit -m Seen')}`, { cwd, noCode: true });
  expect(await rest('t_2')).toMatchObject({ state: 'answered', error: null });
});

test('a file that needs a git filter is neither left behind as a pointer nor landed without it', async () => {
  const { world, far, add, rest, until, commit, git, setWork } = await openFarDesk('on = "box"\nland = "auto"');
  far.write(join(far.home, '.gitconfig'), '[filter "lfs"]\nclean = echo pointer\nsmudge = false\nrequired\n');
  await git('config', 'filter.lfs.clean', 'tr a-z A-Z');
  await commit('.gitattributes', '*.bin filter=lfs');
  await commit('old.bin', 'pointer');
  await add(writing('new.bin', 'content'));
  expect((await rest('t_1')).detail).toMatch(/new.bin needs a git filter.*retry t_1 --harness stand-in/);
  expect(await git('show', 'nexus/t_1-write-new-bin:new.bin')).toBe('content');
  setWork('land = "auto"');
  await world.nexus('task', 'retry', 't_1', '--harness', 'stand-in');
  await until('t_1', { state: 'landed' });
  expect(await git('show', 'main:new.bin')).toBe('CONTENT');
});

test('a cancel leaves there what a commit cannot hold, and says so', async () => {
  const { world, far, add, git } = await openFarDesk('on = "box"');
  const { directive } = hold(world);
  const nest =
    'git init -q inner; echo only > inner/copy; git -C inner add .; git -C inner -c user.name=a -c user.email=a@b commit -qm x';
  await add(`Nest\n${shell(`${nest}; touch plain`)} ${directive}`);
  await expect.poll(async () => (await world.attempt(['diff', 't_1'])).stdout).toContain('plain');
  const { path } = (await far.show('t_1')).worktree!;
  await world.nexus('task', 'cancel', 't_1');
  await expect.poll(() => world.nexus('inbox')).toContain('t_1 has left files on box');
  expect(existsSync(join(path, 'inner/copy'))).toBe(true);
  expect(await git('ls-tree', '--name-only', 'nexus/t_1-nest')).toContain('plain');
});
