// The part of a worktree's removal that depends on how processes are found.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRemote } from '../../support/repository.js';
import { withRepository } from './setting.js';

test('it stays while an agent lives there, stopped or not, or a process works there', async () => {
  const { world, launch, rm } = await withRepository();
  const { path } = await launch('ada');
  await world.launch('--name', 'bea', '--cwd', join(path, 'app'), 'stand-in');
  expect((await rm('ada', '--force')).worktreeKept).toBe('bea lives there');
  await world.nexus('stop', 'bea');
  expect(await world.nexus('worktrees', 'prune')).toContain('stays: bea lives there.');
  expect(await world.ask('bea', 'hello')).toBe('echo: hello');

  await rm('bea');
  const shell = world.run('sleep', ['600'], { cwd: path });
  const refused = await world.attempt(['worktrees', 'prune', path]);
  expect([refused.exitCode, refused.stdout]).toEqual([
    1,
    expect.stringContaining(`in use by process ${shell.pid} (sleep)`),
  ]);
  shell.kill();
  await shell;
  expect(await world.nexus('worktrees', 'prune')).toBe(`The worktree ${path} is removed.`);
});

test("a setup's server ends with the worktree, and a committed fixture or a clean clone does not keep that", async () => {
  const { world, git, launch, rm, settings } = await withRepository();
  await git(world.project, 'clone', '--bare', await makeRemote(world, git, 'sample'), 'fixture.git');
  world.write(join(world.project, 'fixture.git/refs/keep'), '');
  await git(world.project, 'add', '.');
  await git(world.project, 'commit', '-m', 'Add a fixture');
  settings(`setup = 'git clone -q ${world.root}/sample.git built; chmod -R a-w built; sleep 600 &'`);
  await launch('ada');
  expect(await rm('ada')).toMatchObject({ worktreeKept: null, savedAs: null });
  expect(await world.agentProcesses()).toEqual([]);
});
