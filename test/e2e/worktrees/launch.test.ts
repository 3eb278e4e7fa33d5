import { once } from 'node:events';
import { existsSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addSubmodule, makeRemote } from '../../support/repository.js';
import { withRepository } from './setting.js';

test('a branch that only a remote has is checked out and tracked, and two remotes are an ambiguity', async () => {
  const { world, git, launch, commit, rm, branches } = await withRepository();
  await git(world.project, 'switch', '-c', 'coupons');
  const tip = await commit(world.project, 'coupons.js');
  await git(world.project, 'switch', 'main');
  await git(world.root, 'clone', '--bare', world.project, 'origin.git');
  await git(world.project, 'branch', '-D', 'coupons');
  await git(world.project, 'remote', 'add', '-f', 'origin', join(world.root, 'origin.git'));

  const { path, said } = await launch('ada', '--worktree=coupons');
  expect(said).toContain('starts from origin/coupons and tracks it');
  expect(await git(path, 'rev-parse', 'HEAD', '--abbrev-ref', '@{upstream}')).toBe(`${tip}\norigin/coupons`);
  expect(await rm('ada')).toMatchObject({ worktreeKept: null, savedAs: null });
  expect(await branches()).toEqual(['main']);

  await git(world.project, 'remote', 'add', '-f', 'fork', join(world.root, 'origin.git'));
  expect((await world.failure(['launch', '--worktree=coupons', 'stand-in'])).message).toContain(
    'fork/coupons, origin/coupons',
  );
  const bea = await launch('bea', '--worktree=fork/coupons');
  expect(await git(bea.path, 'rev-parse', '--abbrev-ref', 'HEAD', '@{upstream}')).toBe('coupons\nfork/coupons');
});

test('--base starts the branch at a branch, tag or commit, and is refused when it means nothing', async () => {
  const { world, git, launch, commit } = await withRepository();
  const first = await git(world.project, 'rev-parse', 'HEAD');
  await git(world.project, 'tag', '-a', '-m', 'One', 'v1');
  await commit(world.project, 'later');
  for (const [name, base] of Object.entries({ ada: 'v1', bea: 'main~1' }))
    expect(await git((await launch(name, '--base', base)).path, 'rev-parse', 'HEAD')).toBe(first);

  for (const base of ['nope', '--output=x', '']) {
    const { exitCode, message } = await world.failure(['launch', '--worktree', `--base=${base}`, 'stand-in']);
    expect([exitCode, message]).toEqual([2, expect.stringContaining('is no branch, tag or commit')]);
  }
  expect((await world.failure(['launch', '--base', 'v1', 'stand-in'])).message).toContain('Add --worktree');

  const team = 'base = "v1"\n[agents.cy]\nharness = "stand-in"\nworktree = true\n[agents.di]\nharness = "stand-in"';
  world.write(join(world.project, 'nexus.toml'), team);
  await world.nexus('up');
  expect(await git((await world.show('cy')).cwd, 'rev-parse', 'HEAD')).toBe(first);
});

test('an agent moves back into the worktree that rm kept, and a failed launch there harms nothing', async () => {
  const { world, git, launch, rm, commit, settings, branches } = await withRepository();
  settings(`setup = "echo ran >> ${world.root}/set-ups"`);
  const before = await launch('bea');
  await commit(before.path, 'done.js');
  world.write(join(before.path, 'draft.js'), 'mine');
  await git(before.path, 'switch', '--detach');
  expect((await rm('bea')).worktreeKept).not.toBeNull();

  world.write('nexus/harnesses/broken.toml', '[command]\nprogram = "false"');
  expect((await world.failure(['launch', '--name', 'bea', '--worktree', 'broken'])).message).toContain('stays');
  await world.nexus('daemon', 'restart');
  const after = await launch('bea');
  expect(after.said).toContain(`bea moves into ${before.path}`);
  expect((await world.show('bea')).worktree).toEqual({ ...before.agent.worktree, dirtyFiles: 1, ahead: 1 });
  expect([world.files(after.path)['draft.js'], world.files(world.root)['set-ups']]).toEqual(['mine', 'ran\n']);

  expect((await rm('bea', '--force')).worktreeKept).toBeNull();
  expect(await branches()).toEqual(['main']);
});

test.each(['git', 'rm -rf'])(
  'after a kept worktree is removed with %s, its branch is reused and announced',
  async (how) => {
    const { world, git, launch, rm, commit } = await withRepository();
    const { path } = await launch('ada');
    const tip = await commit(path, 'cart.js');
    await rm('ada');
    await git(world.project, 'merge', '--squash', 'nexus/ada');
    await git(world.project, 'commit', '-m', 'Squashed');
    if (how === 'git') await git(world.project, 'worktree', 'remove', path);
    else rmSync(path, { recursive: true });

    const again = await launch('ada');
    expect(again.said).toContain(
      'nexus/ada exists, and is used as it is: 1 commit ahead of main and 1 behind, which has its changes',
    );
    expect([again.path, await git(path, 'rev-parse', 'HEAD')]).toEqual([path, tip]);
  },
);

test('submodules are checked out at any depth, from the local copies, with their real remotes', async () => {
  const { world, git, launch, rm, commit } = await withRepository();
  const remote = await addSubmodule(world, git);
  const lib = join(world.project, 'lib');
  await addSubmodule(world, git, lib, 'deep');
  await commit(lib, 'unpushed');
  await git(world.project, 'commit', '-am', 'Move lib on');
  await addSubmodule(world, git, world.project, 'private');
  await git(world.project, 'submodule', 'deinit', 'private');
  rmSync(join(world.root, 'private.git'), { recursive: true });

  const { path, said } = await launch('ada');
  expect(world.files(path)).toMatchObject({ 'lib/unpushed': 'unpushed', 'lib/deep/README': 'deep' });
  expect(said).toContain('The submodule private stays empty');
  expect(await git(join(path, 'lib'), 'remote', 'get-url', 'origin')).toBe(remote);
  expect(await git(join(path, 'lib'), 'rev-parse', 'origin/main')).toBe(await git(remote, 'rev-parse', 'main'));
  expect(await git(path, 'status', '--porcelain')).toBe('');
  expect(await rm('ada')).toMatchObject({ worktreeKept: null, savedAs: null });
  expect(await git(world.project, 'submodule', 'status', 'lib')).toMatch(/^ /);
});

test.each(['has', 'has not'])(
  "a submodule's commit that only another worktree has is found, where the user %s checked it out",
  async (has) => {
    const { world, git, launch, rm, commit } = await withRepository();
    await addSubmodule(world, git);
    await git(world.project, 'config', '--global', 'protocol.file.allow', 'always');
    const { path } = await launch('ada');
    await commit(join(path, 'lib'), 'hers');
    await git(path, 'commit', '-am', 'Move lib on');
    if (has === 'has not') await git(world.project, 'submodule', 'deinit', 'lib');
    await git(world.project, 'merge', 'nexus/ada');

    expect(world.files((await launch('bea')).path)['lib/hers']).toBe('hers');
    expect(await world.nexus('rm', 'ada')).toContain(`"nexus worktrees prune 'my project-ada'" tries again`);
    expect(await rm('bea')).toMatchObject({ worktreeKept: null, savedAs: null });
  },
);

test("a submodule's commit that is nowhere is named, and leaves no trace of work", async () => {
  const { world, git, launch, rm } = await withRepository();
  await addSubmodule(world, git);
  await git(world.project, 'config', '--global', 'protocol.file.allow', 'always');
  await git(world.project, 'update-index', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
  await git(world.project, 'commit', '-m', 'Point at nothing');
  await expect(launch('ada')).rejects.toThrow('The submodule lib is at 111111111111, which is in no checkout here');
  expect(await world.json('worktrees')).toEqual([]);

  await git(world.project, 'submodule', 'deinit', '--force', 'lib');
  expect((await launch('ada')).said).toContain('The submodule lib stays empty');
  expect(await rm('ada')).toMatchObject({ worktreeKept: null });
  expect(await git(world.project, 'for-each-ref', 'refs/nexus')).toBe('');
});

test('a submodule that the user has not checked out comes from its remote', async () => {
  const { world, git, launch } = await withRepository();
  await addSubmodule(world, git);
  await git(world.project, 'submodule', 'deinit', 'lib');
  await git(world.project, 'config', '--global', 'protocol.file.allow', 'always');
  expect(world.files((await launch('ada')).path)['lib/README']).toBe('lib');
});

test('copy takes patterns, leaves tracked files and dependencies alone, and names what matches nothing', async () => {
  const { world, launch, commit, settings } = await withRepository();
  await commit(world.project, '.env.example', 'tracked');
  const files = [
    '.env.local',
    '.env.secret',
    'app/.env',
    'a [b]/c/.env',
    'node_modules/x/.env',
    'other/.git/HEAD',
    'other/.env',
  ];
  for (const name of [...files, '.env.example', 'certs[1]/key']) world.write(join(world.project, name), 'local');
  symlinkSync('.env', join(world.project, '.env.link'));
  settings('copy = [".env*", "**/.env", "!.env.secret", "certs[1]/", "*.pem", "absent"]');

  const { path, said } = await launch('ada');
  const copied = Object.entries(world.files(path)).flatMap(([name, text]) => (text === 'local' ? name : []));
  expect(copied.sort()).toEqual(['.env.local', 'a [b]/c/.env', 'app/.env', 'certs[1]/key']);
  expect([world.files(path)['.env'], readlinkSync(join(path, '.env.link'))]).toEqual(['PORT=1', '.env']);
  expect(said.match(/entry "(.*)" matches nothing/g)).toEqual([
    'entry "*.pem" matches nothing',
    'entry "absent" matches nothing',
  ]);

  for (const entry of ['../*', '{.,..}/home', '.git/config']) {
    settings(`copy = ["${entry}"]`);
    expect((await world.failure(['launch', '--worktree', 'stand-in'])).message).toContain('not inside the repository');
  }
});

test('each worktree has a port of its own, which is free, and the same for setup, agent, revival and teardown', async () => {
  const { world, launch, rm, settings } = await withRepository();
  const note = `echo $NEXUS_PORT >> ${world.root}/ports-$(basename "$NEXUS_WORKTREE" | cut -d- -f2)`;
  settings(`setup = '${note}'\nteardown = '${note}'`);
  const [ada, bea] = await Promise.all([launch('ada'), launch('bea')]);
  const port = ada.agent.worktree!.port!;
  expect(port).not.toBe(bea.agent.worktree!.port);
  await world.nexus('stop', 'ada');
  await world.nexus('daemon', 'restart');
  await world.ask('ada', `[[shell echo $NEXUS_PORT >> ${world.root}/ports-ada]]`);
  await rm('ada');
  expect(world.files(world.root)['ports-ada']).toBe(`${port}\n`.repeat(3));

  const server = createServer().listen(port);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect((await launch('ada')).agent.worktree!.port).not.toBe(port);
});

test('bare repositories, linked worktrees, a branch named nexus and a launch from a hook all work', async () => {
  const { world, git, launch, rm, branches } = await withRepository();
  const bare = await makeRemote(world, git, 'shop');
  expect(world.files((await launch('ada', '--cwd', bare)).path).README).toBe('shop');
  expect((await rm('ada')).worktreeKept).toBeNull();

  await git(world.project, 'branch', 'nexus');
  const parent = await launch('bea');
  const child = await launch('cy', '--cwd', parent.path);
  expect(child.agent.worktree!.branch).toBe('nexus-cy');
  for (const name of ['bea', 'cy']) expect((await rm(name)).worktreeKept).toBeNull();
  expect(await branches()).toEqual(['main', 'nexus']);

  const env = { GIT_DIR: join(world.project, '.git'), GIT_INDEX_FILE: join(world.project, '.git/index') };
  await world.attempt(['launch', '--name', 'di', '--worktree', 'stand-in'], { env });
  await world.ask('di', '[[shell touch new && git add new]]');
  expect(await git(world.project, 'status', '--porcelain')).toBe('');
  expect(await git((await world.show('di')).cwd, 'status', '--porcelain')).toBe('A  new');
});

test('a refusal gives the true reason, and leaves nothing', async () => {
  const { world, git, launch, branches } = await withRepository();
  const why = async (...flags: string[]) => (await world.failure(['launch', ...flags, 'stand-in'])).message;
  const { path } = await launch('ada');
  expect(await why('--worktree=main')).toContain(`main is checked out in ${world.project}`);
  expect(await why('--worktree=nexus/ada')).toContain('checked out in the worktree of ada');
  expect(await why('--worktree=main/below')).toContain('refs/heads/main');
  expect(await why('--worktree', '--cwd', world.home)).toContain('is not in one');

  await git(world.project, 'config', 'core.repositoryFormatVersion', '9');
  expect(await why('--worktree')).toContain('version');
  await git(world.root, 'config', '--file', join(world.project, '.git/config'), 'core.repositoryFormatVersion', '0');
  expect(await branches()).toEqual(['main', 'nexus/ada']);
  expect(await world.json('worktrees')).toMatchObject([{ path }]);
  expect(existsSync(path)).toBe(true);
});
