import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doing, openDesk, shell, submit, writing } from './desk.js';

test('a task that cannot run is refused with the cause and the next step, and nothing is stored', async () => {
  const { world, git, setWork } = await openDesk();
  const refusal = async (args: string[] = ['x'], options = {}) => {
    const { exitCode, message } = await world.failure(['task', 'add', ...args], options);
    return `${exitCode} ${message}`;
  };
  expect(await refusal(['x', '--after', 't_9'])).toMatch(/^3 There is no task "t_9"/);
  expect(await refusal(['\x1b[31m \x1b[0m'])).toMatch(/^2 The task is empty/);
  expect(await refusal(['--stdin'], { input: 'x'.repeat(300_000) })).toMatch(/^2 .*limit of 256 KiB/);
  expect(await refusal(['x', '--harness', 'stand-inn'])).toMatch(/^3 .*stand-in/);
  expect(await refusal(['x'], { cwd: world.home })).toMatch(/not in a git repository.*git init/);
  setWork('paralel = 2');
  expect(await refusal()).toMatch(/nexus\.toml:4: .*Did you mean "parallel"/);
  setWork('into = "trunk"');
  expect(await refusal()).toMatch(/"trunk", which is no branch/);
  setWork('');
  await git('checkout', '--detach');
  expect(await refusal()).toMatch(/is on no branch.*set "into"/);
  await git('checkout', 'main');
  world.write(join(world.home, '.gitconfig'), '[user]\nuseConfigOnly = true');
  expect(await refusal()).toMatch(/does not know who you are.*git config/);
  rmSync(join(world.project, 'nexus.toml'));
  expect(await refusal()).toMatch(/^2 No harness.*nexus init/);
  expect(await world.json('tasks', '--all')).toEqual([]);
  for (const args of [['task', 'show'], ['task', 'wait'], ['land'], ['diff']])
    expect(await world.failure([...args, 't_1'])).toMatchObject({ exitCode: 3, code: 'no_such_task' });
});

test('with no team file, --harness is enough, and the review says that nothing was checked', async () => {
  const { world, add, rest } = await openDesk();
  rmSync(join(world.project, 'nexus.toml'));
  await add(writing('a'), { harness: 'Stand-In', cwd: join(world.project, 'app') });
  expect(await rest('t_1')).toMatchObject({
    state: 'review',
    check: null,
    detail: expect.stringContaining('No check is set') as string,
  });
});

test("a task's text stays text in its branch, its commit and the terminal", async () => {
  const { world, nexus, git, add, rest } = await openDesk('land = "auto"');
  await git('branch', 'nexus/t_1-rf-touch-pwned-touch-pwned');
  const title = `-rf; $(touch pwned) \`touch pwned\` @{.."'`;
  await add(`${title}\x1b]0;owned\x07\n${shell('touch a')} ${submit('# Done\u001b[2J')}`);
  expect(await rest('t_1')).toMatchObject({ state: 'landed', branch: 'nexus/t_1-rf-touch-pwned-touch-pwned-2' });
  expect(await git('log', '-1', '--format=%B')).toBe(`${title}\n\n# Done\n\nNexus-Task: t_1\n`);
  expect(Object.keys(world.files(world.root)).filter((path) => path.endsWith('/pwned'))).toEqual([]);
  expect((await world.nexus('task', 'show', '1')) + (await world.nexus('tasks', '--all'))).not.toContain('\x1b');
  await add(doing('四捨五入', 'touch b'));
  expect(await nexus.waitTasks(['t_2'])).toMatchObject([{ state: 'landed', branch: 'nexus/t_2' }]);
});

test('a hook that refuses goes to the author, and signing that fails goes to the user', async () => {
  const { world, git, add, rest, until, subjects } = await openDesk('land = "auto"');
  const hook = (name: string, script: string) =>
    world.write(join(world.project, '.git/hooks', name), `#!/bin/sh\n${script}`, 0o700);
  hook('pre-commit', 'test -e untidy && echo "Tidy up." && exit 1; exit 0');
  hook('commit-msg', 'head -1 "$1" | grep -q ^fix:');
  await add(doing('Round', 'touch a untidy'));
  expect((await rest('t_1')).error?.message).toMatch(/A git hook refused the commit:\nTidy up\./);
  await world.dm('t_1', `${shell('rm untidy')} ${submit('fix: round')}`);
  await until('t_1', { state: 'landed' });
  expect((await subjects())[0]).toBe('fix: round');

  await git('config', 'commit.gpgSign', 'true');
  await git('config', 'gpg.program', 'false');
  await add(`fix: sign\n${shell('touch b')} ${submit()}`);
  expect(await rest('t_2')).toMatchObject({
    state: 'stuck',
    attempts: 0,
    error: { code: 'commit_failed', message: expect.stringContaining('could not sign') as string },
  });
  await git('config', 'commit.gpgSign', 'false');
  await world.until('t_2', 'idle');
  await world.nexus('land', 't_2');
  expect(existsSync(join(world.project, 'b'))).toBe(true);
});

test('a check that hangs or floods is stopped whole, and its author is told', async () => {
  const check = 'test -e hang && { sleep 601 & sleep 602; }; test -e flood && exec yes';
  const { world, add, rest, setWork } = await openDesk('attempts = 0', { check });
  await add(writing('flood'));
  const flooded = await rest('t_1');
  expect([flooded.error?.message, flooded.check!.output.length < 9000]).toEqual([
    expect.stringContaining('more than 256 MiB'),
    true,
  ]);
  // The tip has passed by now, so only the check that hangs runs under this limit.
  setWork('attempts = 0\ncheck-timeout = "1s"');
  await add(writing('hang'));
  expect((await rest('t_2')).error?.message).toContain('did not end in 1s');
  expect((await world.agentProcesses()).filter(({ args }) => /^(sleep 60|yes)/.test(args))).toEqual([]);
});

test('a cancel ends the check that runs for it', async () => {
  const { world, add, until } = await openDesk('', { check: 'echo begun; sleep 603' });
  await add(writing('a'));
  await until('t_1', { check: { command: 'check', state: 'running', output: 'begun' } });
  await world.nexus('task', 'cancel', 't_1');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
});

test('a target that has gone holds its tasks until it is back, or they are retried onto another', async () => {
  const { nexus, git, add, rest, until } = await openDesk();
  for (const file of ['a', 'b']) await add(writing(file));
  await nexus.waitTasks();
  await git('branch', '-m', 'main', 'trunk');
  expect(await nexus.land(['t_1', 't_2'])).toMatchObject([
    { heldBecause: 'git', detail: expect.stringContaining('main has gone') as string },
    {},
  ]);
  await nexus.retryTask('t_1');
  expect(await rest('t_1')).toMatchObject({ state: 'review', into: 'trunk' });
  await git('branch', 'main', 'trunk');
  await until('t_2', { state: 'landed', into: 'main' });
});

test('a team file that breaks holds the tasks until it is mended', async () => {
  const { nexus, add, rest, until, setWork } = await openDesk();
  await add(writing('a'));
  await add(writing('b'), { after: ['t_1'] });
  await rest('t_1');
  setWork('check = = 1');
  expect(await nexus.land(['t_1'])).toMatchObject([
    { heldBecause: 'settings', detail: expect.stringContaining('nexus.toml:4') as string },
  ]);
  setWork('');
  await until('t_2', { state: 'review' });
});

test('an author that does not start, or is removed, leaves a task that a retry takes up', async () => {
  const { world, nexus, add, rest, setWork, read } = await openDesk();
  setWork('[worktree]\nsetup = "echo no network; exit 7"');
  await add(`Slow\n${shell('echo x >> a')} [[ask May I]] ${submit()}`);
  expect((await rest('t_1')).error).toMatchObject({
    code: 'launch_failed',
    message: expect.stringContaining('no network') as string,
  });
  setWork('');
  await nexus.retryTask('t_1');
  await rest('t_1');
  await world.nexus('rm', 't_1');
  expect((await rest('t_1')).error?.code).toBe('agent_removed');
  setWork('permissions = "allow"\nland = "auto"');
  await nexus.retryTask('t_1');
  expect([(await rest('t_1')).state, read('a')]).toEqual(['landed', 'x\nx']);
});

test('a cause that fails every agent does not use up the backlog', async () => {
  const { nexus, add, setWork, until } = await openDesk();
  setWork('parallel = 1\n[worktree]\nsetup = "false"');
  for (let added = 0; added < 9; added++) await add(writing('a'));
  expect((await nexus.waitTasks(['t_8', 't_9'])).map(({ state, heldBecause }) => heldBecause ?? state)).toEqual([
    'stuck',
    'failing',
  ]);
  setWork('');
  await until('t_9', { state: 'review' });
});

test("a restart of the daemon loses none of the check's variables while an author runs", async () => {
  const { world, git, rest } = await openDesk('', { check: 'test "$SECRET" = kept || exit 1' });
  await world.attempt(['task', 'add', writing('a')], { env: { SECRET: 'kept' } });
  await rest('t_1');
  await world.killDaemon();
  world.write(join(world.project, 'mine'), '');
  await git('add', 'mine');
  await git('commit', '-m', 'Mine');
  expect(await world.nexus('land', 't_1')).toContain('t_1 is landed');
  expect(Object.values(world.files(join(world.nexusHome, 'tasks'))).join()).not.toContain('kept');
});
