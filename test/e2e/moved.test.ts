// Whatever Nexus knows by its path is copied, moved or replaced between two commands.
import { copyFileSync, existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/system/processes.js';
import type { Finding } from '../../src/ui/findings.js';
import { installCopy } from '../support/install-copy.js';
import { addSubmodule } from '../support/repository.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { batches, hold, installStandIn, worldWith } from '../support/stand-in/install.js';
import { createWorld, NEXUS_BIN, type World } from '../support/world.js';
import { withRepository } from './worktrees/setting.js';

async function agentFindings(world: World, env?: Record<string, string>) {
  const findings = JSON.parse((await world.attempt(['doctor', '--json'], { env })).stdout) as Finding[];
  return findings
    .flatMap(({ check, message, fix }) => (check.startsWith('agent ') ? `${message} ${fix}` : []))
    .join('\n');
}

async function copyHome(world: World, flags = '-a') {
  const env = { NEXUS_HOME: join(world.root, 'copy') };
  await world.run('cp', [flags, world.nexusHome, env.NEXUS_HOME]);
  return { env, inCopy: (...args: string[]) => world.attempt(args, { env }) };
}

test("a copy of a home touches none of the original's processes, panes, mail or worktrees", async () => {
  const { world, git, launch } = await withRepository();
  installStandInTui(world);
  const { agent, path } = await launch('ada');
  const bea = await world.launch('--name', 'bea', '--tmux', 'claude');
  await world.launch('--name', 'cy', 'stand-in');
  const { directive, release } = hold(world);
  await world.untilMessage((await world.dm('cy', directive)).id, 'delivered');
  await world.dm('cy', 'once', '--timing', 'yield_turn');
  const { env, inCopy } = await copyHome(world);

  expect(await agentFindings(world, env)).toMatch(/ada runs under the home .*nexus.*worktree of ada cannot be used/s);
  expect((await inCopy('resume', 'bea')).stderr).toContain(`bea runs under the home ${world.nexusHome}`);
  await inCopy('rename', 'bea', 'other');
  await inCopy('stop', '--all');
  await inCopy('rm', 'other');
  expect((await inCopy('rm', 'ada', '--force')).stdout).toContain('of which this one is a copy');
  await inCopy('worktrees', 'prune', '--force');

  expect(await world.show('ada')).toMatchObject({ state: 'idle', pid: agent.pid });
  expect(await world.show('bea')).toMatchObject({ state: 'idle', pid: bea.pid });
  expect(await world.tmux('list-sessions', '-F', '#{session_name}')).toBe('nexus-bea');
  expect(await git(path, 'status', '--short', '--branch')).toBe('## nexus/ada');
  release();
  await world.nexus('wait', 'cy');
  expect(batches(world).flat()).toEqual([directive, 'once']);

  await world.nexus('stop', 'cy');
  expect((await inCopy('dm', 'cy', 'hello', '--wait')).stdout).toContain('hello');
  expect((await world.attempt(['resume', 'cy'])).stderr).toContain(`cy runs under the home ${env.NEXUS_HOME}`);
});

test('a copy that is made during a setup leaves that running, and one of hard links is refused', async () => {
  const { world, launch, settings } = await withRepository();
  settings(`setup = 'until [ -e ${world.root}/go ]; do sleep 0.05; done'`);
  const launching = launch('ada');
  await expect.poll(() => world.json('members')).toMatchObject([{ detail: expect.stringContaining('setup') as '' }]);
  const { inCopy } = await copyHome(world);
  expect((await inCopy('resume', 'ada')).exitCode).toBe(1);
  await inCopy('rm', 'ada');
  await inCopy('daemon', 'stop');
  world.write('go', '');
  expect((await launching).agent.state).toBe('idle');

  rmSync(join(world.root, 'copy'), { recursive: true });
  const linked = await copyHome(world, '-al');
  expect((await linked.inCopy('rm', 'ada')).stderr).toContain('hard links');
  expect(await world.show('ada')).toMatchObject({ state: 'idle' });
});

test('a home that is moved keeps its agents, and its worktrees follow it', async () => {
  const { world, git, launch, rm } = await withRepository();
  await addSubmodule(world, git);
  const before = await launch('ada');
  world.write(join(before.path, 'draft'), 'mine');
  const { host } = world.descriptor(before.agent).runtime!;
  const moved = join(world.root, 'moved');
  renameSync(world.nexusHome, moved);
  world.env.NEXUS_HOME = moved;

  expect(await agentFindings(world)).toMatch(/ada still looks for its home in .*nexus restart ada/);
  const { id, heldBecause } = await world.dm('ada', 'hello');
  expect(heldBecause).toBe('moved');
  await world.nexus('restart', 'ada');
  await world.untilMessage(id, 'done');
  const { cwd } = await world.show('ada');
  expect([cwd, isAlive(host), await agentFindings(world)]).toEqual([
    join(moved, 'worktrees/my project-ada'),
    false,
    '',
  ]);
  await git(world.project, 'worktree', 'prune');
  expect(await git(cwd, 'status', '--porcelain')).toBe('?? draft');
  expect((await rm('ada', '--force')).worktreeKept).toBeNull();
});

test('a home that is replaced by its backup gets a daemon of its own', async () => {
  const world = await worldWith('ada');
  await world.nexus('stop', 'ada');
  await copyHome(world);
  await world.nexus('rename', 'ada', 'later');
  await world.run('sh', ['-c', 'mv nexus old && mv copy nexus'], { cwd: world.root });
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

test('doctor names the cure for a repository that has moved, and one that was replaced loses nothing', async () => {
  const { world, git, launch, rm } = await withRepository();
  const [ada, bea] = [await launch('ada'), await launch('bea')];
  await world.launch('--name', 'cy', '--cwd', 'app', 'stand-in');
  const moved = join(world.root, 'moved');
  renameSync(world.project, moved);
  await git(world.root, 'init', world.project);

  const findings = await agentFindings(world);
  expect(findings).toContain(`The directory of cy, ${world.project}/app, has gone`);
  expect((await rm('bea', '--force')).worktreeKept).toContain('git does not know it any more');
  expect(existsSync(join(bea.path, 'app'))).toBe(true);
  await world.run('sh', ['-c', /git worktree repair '.*?'/.exec(findings)![0]], { cwd: moved });
  expect((await rm('ada')).worktreeKept).toBeNull();
  expect([existsSync(ada.path), await git(moved, 'branch', '--list', 'nexus/ada')]).toEqual([false, '']);
});

test("doctor's cure for a worktree that was deleted under its agent works", async () => {
  const { world, launch } = await withRepository();
  const { path } = await launch('ada');
  await world.nexus('stop', 'ada');
  rmSync(path, { recursive: true });
  await world.run('sh', ['-c', /\((git .*)\)/.exec(await agentFindings(world))![1]!]);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

test('a restart leaves an agent running that could not come back', async () => {
  const world = await worldWith();
  const { pid } = await world.launch('--name', 'ada', '--cwd', world.directory('shop'), 'stand-in');
  renameSync(join(world.root, 'shop'), join(world.root, 'moved'));
  expect((await world.failure(['restart', 'ada'])).message).toMatch(/^ada is left running.*shop does not exist/);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  expect(await world.show('ada')).toMatchObject({ pid });
});

test('in a directory that has been deleted, doctor works and a launch says so', async () => {
  const world = await worldWith();
  const inDeleted = (command: string) =>
    world.run('sh', ['-c', `mkdir gone; cd gone; rmdir ../gone; nexus ${command}`]);
  expect((await inDeleted('doctor')).stdout).toContain('daemon');
  for (const command of ['launch stand-in', 'up'])
    expect((await inDeleted(command)).stderr).toContain('The current directory has been deleted');
});

test('launches and revivals work after the Node of the daemon has been uninstalled', async () => {
  const world = createWorld();
  installStandIn(world);
  const oldNode = join(world.directory('v20'), 'node');
  // A Node may find its libraries from its own path.
  symlinkSync(join(process.execPath, '../../lib'), join(world.root, 'lib'));
  copyFileSync(process.execPath, oldNode);
  for (const name of ['ada', 'bea']) await world.run(oldNode, [NEXUS_BIN, 'launch', '--name', name, 'stand-in']);
  const { id } = await world.dm('ada', hold(world).directive);
  await world.untilMessage(id, 'delivered');
  await world.dm('ada', 'after', '--timing', 'yield_turn');
  const ada = await world.show('ada');
  rmSync(oldNode);

  // No command comes first, so the old daemon has to revive her.
  process.kill(ada.pid!, 'SIGKILL');
  await expect.poll(() => batches(world).flat()).toContain('after');
  expect(await world.launch('--name', 'cy', 'stand-in')).toMatchObject({ state: 'idle' });
  expect(await agentFindings(world)).toBe(`bea runs on ${oldNode}, which has gone. Run "nexus restart bea".`);
});

test('the same build, installed elsewhere, takes over from one that has been uninstalled', async () => {
  const world = createWorld();
  installStandIn(world);
  const { root } = installCopy(world);
  await world.launch('--name', 'ada', 'stand-in');
  rmSync(root, { recursive: true });
  world.nexusBin = NEXUS_BIN;
  expect(await world.json('restart', 'ada')).toMatchObject({ state: 'idle' });
});
