import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepository } from '../support/repository.js';
import { seen, worldWith } from '../support/stand-in/install.js';

const TEAM = `project = "shop"

[agents.ada]
harness = "stand-in"
role = "reviewer"
args = ["--model", "opus"]

[agents.Bea]
harness = "stand-in"
cwd = "app"
`;

test('up launches, changes nothing the second time, revives the dead and reports a changed entry', async () => {
  const world = await worldWith();
  const file = world.write(join(world.project, 'nexus.toml'), TEAM);
  const app = world.directory(join(world.project, 'app'));
  expect(await world.json('up')).toMatchObject([
    { action: 'launched', agent: { name: 'ada', project: 'shop', role: 'reviewer', cwd: world.project } },
    { action: 'launched', agent: { name: 'bea', cwd: app } },
  ]);
  world.write(file, `\ufeff${TEAM.replaceAll('\n', '\r\n\r\n')}`);
  const again = await world.attempt(['up', '--json'], { cwd: app });
  expect(JSON.parse(again.stdout)).toMatchObject([0, 1].map(() => ({ action: 'running', changed: false })));
  expect(seen(world, 'start')).toHaveLength(2);

  await world.ask('ada', 'APPLE');
  expect(await world.json('down', world.project)).toMatchObject([{ state: 'offline' }, { state: 'offline' }]);
  world.write(file, TEAM.replace('opus', 'haiku'));
  expect(await world.nexus('up')).toMatch(/ada is idle \(revived\)\n {2}Its entry has changed/);
  expect(await world.ask('ada', '[[history]]')).toContain('APPLE');
});

test('the whole file is checked before anything starts, and one failed launch does not undo the others', async () => {
  const world = await worldWith();
  const file = world.write(join(world.project, 'nexus.toml'), `${TEAM}[agents.cy]\nharness = "nope"`);
  expect((await world.failure(['up'])).message).toMatch(
    /Nothing was started.*bea: The directory .*cy: There is no harness/s,
  );
  world.write(file, TEAM.replace('role', 'rol'));
  expect((await world.failure(['up'])).message).toBe(`${file}:5: Unknown key "agents.ada.rol". Did you mean "role"?`);
  expect(await world.json('members')).toEqual([]);

  world.write('nexus/harnesses/quitter.toml', '[command]\nprogram = "false"');
  world.write(file, '[agents.ada]\nharness = "stand-in"\n[agents.bea]\nharness = "quitter"');
  const { exitCode, stdout } = await world.attempt(['up']);
  expect(exitCode).toBe(1);
  expect(stdout).toContain('bea failed: quitter exited with code 1');
  expect(await world.json('members')).toMatchObject([{ name: 'ada', state: 'idle' }]);
});

test('a worktree is ready to run, and rm never deletes uncommitted or unmerged work', async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  world.write('nexus/config.toml', '[worktree]\ncopy = [".env", "absent"]\nsetup = "cat .env > built"');
  const [clean, dirty, ahead, merged] = await Promise.all([
    world.launch('--name', 'clean', '--cwd', 'app', '--worktree', 'stand-in'),
    world.launch('--name', 'dirty', '--worktree=fix/it', 'stand-in'),
    world.launch('--name', 'ahead', '--worktree', 'stand-in'),
    world.launch('--name', 'merged', '--worktree', 'stand-in'),
  ]);
  expect(clean.cwd).toBe(join(clean.worktree!.path, 'app'));
  expect(world.files(clean.worktree!.path).built).toBe('PORT=1');
  expect(await git(dirty.cwd, 'branch', '--show-current')).toBe('fix/it');

  world.write(join(dirty.cwd, 'new.js'), '');
  for (const { cwd, name } of [ahead, merged]) await git(cwd, 'commit', '--allow-empty', '-m', name!);
  await git(world.project, 'merge', 'nexus/merged');
  expect(await world.nexus('rm', 'dirty')).toContain('stays: it has uncommitted changes in 1 file');
  expect(await world.nexus('rm', 'ahead')).toContain('stays: it has 1 commit that no other branch has');
  for (const name of ['clean', 'merged']) expect(await world.json('rm', name)).toMatchObject({ worktreeKept: null });
  expect([clean, dirty, ahead, merged].map(({ cwd }) => existsSync(cwd))).toEqual([false, true, true, false]);

  world.write('nexus/config.toml', '[worktree]\nsetup = "echo no lock file; exit 9"');
  expect((await world.failure(['launch', '--name', 'cy', '--worktree', 'stand-in'])).message).toMatch(
    /code 9:\nno lock file/,
  );
  expect(await git(world.project, 'branch', '--format=%(refname:short)')).toBe('fix/it\nmain\nnexus/ahead');
});

test('a worktree needs a commit, and can start in a directory that git does not track', async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  const fresh = world.directory('fresh');
  await git(fresh, 'init');
  expect((await world.failure(['launch', '--cwd', fresh, '--worktree', 'stand-in'])).message).toMatch(/has none\./);

  world.write(join(world.project, 'drafts/idea'), '');
  const ada = await world.launch('--name', 'ada', '--cwd', 'drafts', '--worktree', 'stand-in');
  expect(seen(world, 'start')).toMatchObject([{ cwd: join(ada.worktree!.path, 'drafts') }]);
});
