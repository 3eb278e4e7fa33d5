import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { installCopy } from '../support/install-copy.js';
import { makeRepository } from '../support/repository.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { ACP_AGENT, installStandIn, seen, worldWith } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';

/** ada's launch, held in its set-up until `release`. Each run of the set-up notes its pid. */
async function slowLaunch(before = '') {
  const world = await worldWith();
  const git = await makeRepository(world);
  const setup = `${before}echo $$ >> ${world.root}/runs; echo fetching; until [ -e ${world.root}/go ]; do sleep 0.05; done`;
  world.write('nexus/config.toml', `[worktree]\nsetup = '${setup}'`);
  const launch = world.attempt(['launch', '--name', 'ada', '--worktree', '--initial-prompt', 'begin', 'stand-in']);
  const runs = () =>
    existsSync(`${world.root}/runs`) ? readFileSync(`${world.root}/runs`, 'utf8').trim().split('\n') : [];
  await expect.poll(runs).toHaveLength(1);
  const setupProcess = identify(Number(runs()[0]))!;
  const prompts = () => seen(world, 'prompt').map(({ text }) => /begin|hello/.exec(text!)?.[0]);
  return { world, git, launch, runs, setupProcess, prompts, release: () => world.write('go', '') };
}

test('a launch shows its progress, and rm undoes it at once and whole', async () => {
  const { world, git, launch, setupProcess, release } = await slowLaunch();
  await expect.poll(() => world.show('ada')).toMatchObject({ state: 'starting', detail: 'setup: fetching' });
  const { id } = await world.dm('ada', 'hello');

  expect(await world.json('rm', 'ada')).toMatchObject({ worktreeKept: null, savedAs: null });
  const { exitCode, stderr } = await launch;
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(
    /^Making a worktree on nexus\/ada…\nRunning the setup: .*\nsetup: fetching\n(Still.*\n)?Error: ada was removed/,
  );
  expect(isAlive(setupProcess)).toBe(false);
  expect(await world.message(id)).toMatchObject({ error: { code: 'agent_removed' } });
  expect(await git(world.project, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(world.files(join(world.nexusHome, 'worktrees'))).toEqual({});

  release();
  expect(await world.launch('--name', 'ada', '--worktree', 'stand-in')).toMatchObject({ state: 'idle' });
});

test('stop ends a launch at once, and resume finishes it', async () => {
  const { world, launch, setupProcess, prompts, release } = await slowLaunch();
  await world.dm('ada', 'hello', '--timing', 'yield_turn');
  expect(await world.json('stop', 'ada')).toMatchObject({ state: 'offline', queued: 1 });
  expect(await launch).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('nexus resume ada') as string });
  expect(isAlive(setupProcess)).toBe(false);

  release();
  await world.nexus('resume', 'ada');
  await world.nexus('wait', 'ada');
  expect(prompts()).toEqual(['begin', 'hello']);
});

test.each(['restart', 'kill'])('a launch and its mail survive a %s of the daemon', async (how) => {
  const { world, launch, runs, setupProcess, prompts, release } = await slowLaunch();
  await world.dm('ada', 'hello', '--timing', 'yield_turn');
  await (how === 'kill' ? world.killDaemon() : world.nexus('daemon', 'restart'));
  await expect.poll(runs).toHaveLength(2);
  expect(isAlive(setupProcess)).toBe(false);

  release();
  expect(await launch).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^ada:s_/) as string });
  await world.nexus('wait', 'ada');
  expect([prompts(), runs().length, seen(world, 'start').length]).toEqual([['begin', 'hello'], 2, 1]);
});

test('a launch that nobody waits for any more is left to finish or remove, and changes in it are saved', async () => {
  const { world, git, launch, setupProcess } = await slowLaunch('echo mine > notes; ');
  launch.kill('SIGKILL');
  await launch;
  await world.killDaemon();

  expect((await world.until('ada', 'offline')).detail).toContain('Its launch was cut short');
  expect(isAlive(setupProcess)).toBe(false);
  const { savedAs } = await world.json<{ savedAs: string }>('rm', 'ada');
  expect(await git(world.project, 'show', `${savedAs}:notes`)).toBe('mine');
  expect(await git(world.project, 'branch', '--format=%(refname:short)')).toBe('main');
});

test('a checkout that hangs in a hook can be ended too, and one that fails there leaves nothing', async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  const hook = (script: string) =>
    world.write(join(world.project, '.git/hooks/post-checkout'), `#!/bin/sh\n${script}`, 0o700);
  hook(`touch ${world.root}/hooked; sleep 600`);
  const launch = world.attempt(['launch', '--name', 'ada', '--worktree', 'stand-in']);
  await expect.poll(() => existsSync(`${world.root}/hooked`)).toBe(true);
  await world.nexus('rm', 'ada');
  expect([(await launch).exitCode, await world.agentProcesses()]).toEqual([1, []]);

  hook('echo no LFS >&2; exit 2');
  expect((await world.failure(['launch', '--name', 'ada', '--worktree', 'stand-in'])).message).toContain('no LFS');
  expect(await git(world.project, 'branch', '--format=%(refname:short)')).toBe('main');
});

test('a launch whose harness is slow to start can be ended too, and its prompt still runs once', async () => {
  const world = await worldWith();
  const gate = `until [ -e ${world.root}/go ]; do sleep 0.05; done`;
  world.program('slow', `${gate}; exec node '${ACP_AGENT}'`);
  world.write('nexus/harnesses/slow.toml', '[command]\nprogram = "slow"');
  for (const [command, said] of [
    ['rm', 'ada was removed'],
    ['stop', 'nexus resume ada'],
  ] as const) {
    const launch = world.failure(['launch', '--name', 'ada', '--initial-prompt', 'begin', 'slow']);
    await expect.poll(() => world.json('members')).toMatchObject([{ pid: expect.any(Number) as number }]);
    await world.nexus(command, 'ada');
    expect((await launch).message).toContain(said);
  }

  world.write('go', '');
  await world.nexus('resume', 'ada');
  await world.nexus('wait', 'ada');
  await world.nexus('restart', 'ada');
  expect(seen(world, 'prompt')).toMatchObject([{ text: 'begin' }]);
});

test('the daemon can launch an agent by itself, with no client', async () => {
  const world = createWorld();
  installStandIn(world);
  const request = { harness: 'stand-in', name: 'ada', cwd: world.project, initialPrompt: 'begin', argv: [] };
  const launch = `launchAgent(daemon,{by:NEXUS_ITSELF,env:process.env},${JSON.stringify(request)})`;
  installCopy(world).patch('daemon.cjs', 'daemon.takeOver()', `daemon.takeOver(),${launch}`);

  await expect.poll(() => world.json('messages')).toMatchObject([{ from: 'nexus', body: 'begin', state: 'done' }]);
  expect(await world.show('ada')).toMatchObject({ launchedBy: 'nexus' });
});

test('a setup that leaves a server running does not hold the launch', async () => {
  const world = await worldWith();
  await makeRepository(world);
  world.write('nexus/config.toml', '[worktree]\nsetup = "sleep 600 &"');
  expect(await world.launch('--worktree', 'stand-in')).toMatchObject({ state: 'idle', launchedBy: 'human' });
});

test("the top of a team file holds defaults, and an agent's own keys win", async () => {
  const world = await worldWith();
  installStandInTui(world);
  await makeRepository(world);
  const agents = {
    ada: '"claude"',
    bea: '"claude"\nbackend = "pty"',
    cy: '"stand-in"\nheadless = true\nworktree = false',
  };
  const tables = Object.entries(agents).map(([name, rest]) => `[agents.${name}]\nharness = ${rest}`);
  world.write(join(world.project, 'nexus.toml'), ['tmux = true', 'worktree = true', ...tables].join('\n'));
  expect((await world.json<{ agent: Agent }[]>('up')).map(({ agent }) => agent)).toMatchObject([
    { backend: 'tmux', worktree: { branch: 'nexus/ada' } },
    { backend: 'pty', worktree: { branch: 'nexus/bea' } },
    { backend: null, worktree: null },
  ]);
});

test('a descriptor keeps the keys that this release does not know', async () => {
  const world = await worldWith('ada');
  const ada = await world.json<Agent>('stop', 'ada');
  await world.nexus('daemon', 'stop');
  const stored = world.descriptor(ada);
  const later = { budget: 5, facts: { mood: 'good' }, launchedBy: { machine: 'box' }, options: { sleepAfter: '30m' } };
  const written = {
    ...stored,
    ...later,
    facts: { ...stored.facts, ...later.facts },
    launchedBy: { ...stored.launchedBy, ...later.launchedBy },
  };
  world.write(`nexus/agents/${ada.sessionId}/descriptor.json`, JSON.stringify(written));

  await world.ask('ada', 'hello');
  await world.nexus('rename', 'ada', 'bea');
  await world.nexus('stop', 'bea');
  expect(world.descriptor(ada)).toMatchObject({ name: 'bea', ...later });
});

test('resume keeps what was done in the worktree meanwhile, and shows the setup that it runs again', async () => {
  const { world, git, launch, runs, release } = await slowLaunch();
  expect((await world.failure(['restart', 'ada'])).message).toContain('has not got past its setup');
  const { path } = (await world.json<Agent>('stop', 'ada')).worktree!;
  await launch;
  expect((await world.failure(['launch', '--name', 'ada', 'stand-in'])).message).toContain('nexus resume ada');
  world.write(join(path, 'draft'), 'mine');
  await git(path, 'commit', '--allow-empty', '-m', 'by hand');

  release();
  expect((await world.attempt(['resume', 'ada'])).stderr).toMatch(/^Running the setup: /);
  expect([runs().length, world.files(path).draft]).toEqual([2, 'mine']);
  expect(await git(path, 'log', '-1', '--format=%s')).toBe('by hand');
});

test("undoing a launch saves its branch's commits and its detached ones, and a nested repository's changes", async () => {
  const { world, git, launch, release } = await slowLaunch();
  const { path } = (await world.show('ada')).worktree!;
  await git(path, 'commit', '--allow-empty', '-m', 'on the branch');
  await git(path, 'checkout', '--detach', 'main');
  await git(path, 'commit', '--allow-empty', '-m', 'detached');
  const { savedAs } = await world.json<{ savedAs: string }>('rm', 'ada');
  await launch;
  const saved = (await git(world.project, 'log', '--format=%s', savedAs)).split('\n');
  expect(saved).toEqual(expect.arrayContaining(['on the branch', 'detached']));

  release();
  world.write('nexus/config.toml', `[worktree]\nsetup = "git clone -q . inner && echo mine > inner/notes; exit 1"`);
  const { message } = await world.failure(['launch', '--name', 'ada', '--worktree', 'stand-in']);
  expect(await git(world.project, 'show', `${/refs\/nexus\S+$/.exec(message!)![0]}^2:notes`)).toBe('mine');
  expect(existsSync(path)).toBe(false);
});

test('a failed launch leaves alone a branch that it found, and ends what its setup left running', async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  await git(world.project, 'branch', 'mine', await git(world.project, 'commit-tree', '-m', 'unmerged', 'HEAD^{tree}'));
  world.write('nexus/config.toml', '[worktree]\nsetup = "sleep 600 &"');
  world.write('nexus/harnesses/broken.toml', '[command]\nprogram = "false"');

  expect((await world.failure(['launch', '--worktree=mine', 'broken'])).message).not.toContain('saved');
  expect(await git(world.project, 'for-each-ref', '--format=%(refname:short)')).toBe('main\nmine');
  expect(await world.agentProcesses()).toEqual([]);
});

test("a checkout that hangs holds up no other agent, and a launch that waits takes nobody's place", async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  await world.launch('--name', 'bea', '--worktree', 'stand-in');
  const hook = `#!/bin/sh\ncase $PWD in *-ada) touch ${world.root}/hooked; sleep 600;; esac`;
  world.write(join(world.project, '.git/hooks/post-checkout'), hook, 0o700);
  const launch = world.attempt(['launch', '--name', 'ada', '--worktree', 'stand-in']);
  await expect.poll(() => existsSync(`${world.root}/hooked`)).toBe(true);
  expect(await world.json('rm', 'bea')).toMatchObject({ worktreeKept: null });

  // Its worktree and branch go, and others take up the names, before the launch goes on.
  const { path } = (await world.json<Agent>('stop', 'ada')).worktree!;
  await launch;
  await world.nexus('rename', 'ada', 'old');
  await git(world.project, 'worktree', 'remove', '--force', '--force', path);
  const ada = await world.launch('--name', 'ada', '--worktree', 'stand-in');
  expect(ada.worktree!.path).not.toBe(path);
  expect((await world.failure(['resume', 'old'])).message).toContain('nexus/ada');
  await world.nexus('rm', 'old');
  expect(await git(ada.worktree!.path, 'rev-parse', '--abbrev-ref', 'HEAD')).toBe('nexus/ada');
});

test('up waits for an agent that is still being set up', async () => {
  const world = await worldWith();
  await makeRepository(world);
  const setup = `until [ -e ${world.root}/go ]; do date +%s; sleep 0.1; done`;
  const team = `[worktree]\nsetup = "${setup}"\n[agents.ada]\nharness = "stand-in"\nworktree = true`;
  world.write(join(world.project, 'nexus.toml'), team);
  const first = world.json('up');
  await expect.poll(() => world.json('members')).toMatchObject([{ state: 'starting' }]);
  const second = world.attempt(['up']);
  await once(second.stderr, 'data');
  world.write('go', '');
  expect((await second).stdout).toMatch(/idle.*was running/);
  expect(await first).toMatchObject([{ action: 'launched' }]);
});
