import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { batches, hold, seen, worldWith } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';

test('a killed agent comes back as it was launched, in its own conversation', async () => {
  const world = await worldWith();
  const argv = ['-c', 'x', '-c', 'y;', '--name', '--json', '--help', '#(id)', '', '--', '-m'];
  const flags = [
    '--name',
    'Ada',
    '--project',
    'shop',
    '--role',
    'reviewer',
    '--env',
    'COLOUR=a=b',
    '--initial-prompt',
    '--json',
  ];
  const printed = await world.nexus('launch', ...flags, 'stand-in', ...argv);
  const before = await world.until('ada', 'idle');
  expect(printed).toBe(`ada:${before.sessionId}`);
  expect(before).toMatchObject({
    mode: 'headless',
    backend: null,
    cwd: world.project,
    project: 'shop',
    role: 'reviewer',
  });

  await world.killHarness('ada');
  expect(await world.ask('ada', '[[history]]')).toBe('--json');
  expect(await world.ask(before.sessionId.slice(0, 6), '[[shell echo $COLOUR]] [[say done]]')).toBe('done');

  expect(await world.show('ADA')).toMatchObject({ sessionId: before.sessionId, resumeId: before.resumeId });
  const start = { argv, cwd: world.project };
  expect(seen(world, 'start')).toMatchObject([start, start]);
  const rows = await world.rows('ada');
  expect(rows.find((row) => row.kind === 'tool')).toMatchObject({
    ...{
      tool: 'shell',
      title: 'echo $COLOUR',
      status: 'completed',
      input: { command: 'echo $COLOUR' },
      output: 'a=b\n',
    },
  });
  expect(JSON.stringify(rows)).not.toContain('a replay');
  expect(rows.map(({ seq }) => seq)).toEqual(rows.map((_, index) => index + 1));
});

test('five messages at once to a killed agent: one revival, each message once, no second initial prompt', async () => {
  const world = await worldWith();
  await world.launch('--name', 'ada', '--initial-prompt', 'first of all', 'stand-in');
  await world.until('ada', 'idle');
  await world.killHarness('ada');

  const bodies = ['1', '2', '3', '4', '5'];
  await Promise.all(bodies.map((body) => world.dm('ada', body)));
  await world.until('ada', 'idle');

  expect(seen(world, 'start')).toHaveLength(2);
  expect(batches(world).flat().sort()).toEqual(bodies);
  expect(seen(world, 'prompt').filter(({ text }) => text === 'first of all')).toHaveLength(1);
});

test('kill -9 of the daemon during a turn: the turn goes on, and a waiting sender gets its answer', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world);
  const { pid } = await world.show('ada');
  const asking = world.dm('ada', `${directive} [[say finished]]`, '--wait');
  await expect.poll(() => batches(world)).toHaveLength(1);

  await world.killDaemon();
  release();

  expect(await asking).toMatchObject({ state: 'done', answer: 'holding\n\nfinished' });
  expect(batches(world)).toHaveLength(1);
  expect(await world.show('ada')).toMatchObject({ pid });
});

test('a turn that ended while daemon and host were both dead is read from the notes', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world);
  const { id } = await world.dm('ada', directive);
  await world.untilMessage(id, 'delivered');
  const ada = await world.show('ada');
  await world.killDaemon();
  release();
  await expect.poll(() => JSON.stringify(world.files(join(world.nexusHome, 'agents')))).toContain('done');
  process.kill(world.descriptor(ada).runtime!.host.pid, 'SIGKILL');

  await world.until('ada', 'offline');
  expect(await world.message(id)).toMatchObject({ state: 'done' });
  expect(seen(world, 'start')).toHaveLength(1);
});

test('a killed host fails the mail of its turn, and what it left running is ended before the revival', async () => {
  const world = await worldWith('ada');
  const { id } = await world.dm('ada', "[[shell trap '' HUP TERM; echo $$ > pid; exec sleep 600]]");
  await expect.poll(() => world.files(world.project).pid).toMatch(/\d\n/);
  const tool = identify(Number(world.files(world.project).pid))!;
  // The tool may run before the host has heard that the turn began, and then the outcome is unknown.
  await world.untilMessage(id, 'delivered');
  process.kill(world.descriptor(await world.show('ada')).runtime!.host.pid, 'SIGKILL');

  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  expect(isAlive(tool)).toBe(false);
  expect(await world.message(id)).toMatchObject({ state: 'failed', error: { code: 'harness_exited' } });
  expect((await world.rows('ada')).filter((row) => row.kind === 'turn_end')).toMatchObject([
    { outcome: 'failed' },
    { outcome: 'completed' },
  ]);
});

test('a lost conversation is reported, and one that never had a turn is not', async () => {
  const world = await worldWith('ada', 'bob');
  await world.killHarness('ada');
  expect(await world.dm('ada', 'APPLE', '--wait')).toMatchObject({ state: 'done', contextLost: false });
  await world.ask('bob', 'PEAR');

  const { resumeId } = await world.json<Agent>('stop', 'ada');
  rmSync(join(world.home, 'conversations', resumeId!));
  const { stdout, stderr } = await world.attempt(['dm', 'ada', '[[history]] [[say .]]', '--wait']);

  expect(stdout).toBe('.');
  expect(stderr).toContain('The earlier conversation of ada was gone');
  expect(await world.nexus('log', 'ada')).toContain(`The conversation ${resumeId} is gone`);
  expect(await world.rows('ada')).toContainEqual(expect.objectContaining({ kind: 'notice', contextLost: true }));
  expect(await world.dm('ada', 'again', '--wait')).toMatchObject({ contextLost: false });
});

test('stop holds the queued mail until a new message, and rm makes dead letters of it', async () => {
  const world = await worldWith('ada');
  await world.dm('ada', hold(world).directive);
  const queued = await world.dm('ada', 'later', '--timing', 'yield_turn');
  expect(await world.json('stop', 'ada')).toMatchObject({ state: 'offline', queued: 1, pid: null });
  await world.killDaemon();
  expect(await world.message(queued.id)).toMatchObject({ state: 'queued', heldBecause: 'stopped' });
  expect(await world.agentProcesses()).toEqual([]);

  expect(await world.ask('ada', 'now')).toBe('echo: later | now');

  await world.nexus('pause', 'ada');
  const doomed = await world.dm('ada', 'never');
  await world.nexus('rm', 'ada');
  expect(await world.message(doomed.id)).toMatchObject({
    to: 'ada',
    state: 'failed',
    error: { code: 'agent_removed' },
  });
  expect((await world.attempt(['admin', 'dlq', 'requeue', '--all'])).stderr).toMatch(
    /^Skipped 2 dead letters for removed/,
  );
  expect(await world.json('members')).toEqual([]);
  expect(readdirSync(join(world.nexusHome, 'agents'))).toEqual([]);
});

test('stop ends what the agent started, however it hides, and spares a copy outside Nexus', async () => {
  const world = await worldWith('ada');
  const outside = world.run('sleep', ['600']);
  const detach = `require("child_process").spawn("sleep", ["601"], {detached: true, stdio: "ignore"}).unref()`;
  await world.ask('ada', `[[shell node -e '${detach}'; (trap '' HUP; exec sleep 602) >/dev/null 2>&1 &]]`);
  expect((await world.agentProcesses()).filter(({ args }) => args.startsWith('sleep'))).toHaveLength(3);

  await world.nexus('stop', 'ada');
  expect(await world.agentProcesses()).toEqual([{ pid: outside.pid, args: 'sleep 600' }]);
});

test('after a reboot, only agents with mail are revived, in the environment of a human and never of an agent', async () => {
  const world = await worldWith('bea');
  await world.attempt(['launch', '--name', 'ada', 'stand-in'], { env: { WHOSE: 'launcher' } });
  const { token } = await world.json<{ token: string }>('register', '--name', 'ci');
  const whose = async (env: Record<string, string>) => {
    await world.attempt(['dm', 'ada', '[[shell printf %s "$WHOSE" > whose]]', '--wait'], { env });
    return world.files(world.project).whose;
  };
  const reboot = async () => {
    await world.nexus('stop', 'ada');
    await world.nexus('stop', 'bea');
    await world.killDaemon();
  };

  await world.killDaemon();
  await world.nexus('stop', 'ada');
  expect(await whose({ WHOSE: 'human' })).toBe('launcher');
  await reboot();
  expect(await whose({ WHOSE: 'agent', NEXUS_TOKEN: token })).toBe('');
  await reboot();
  expect(await whose({ WHOSE: 'human' })).toBe('human');
  expect(await world.show('bea')).toMatchObject({ state: 'offline' });
});

test('twenty commands that race start exactly one daemon', async () => {
  const world = createWorld();
  for (let round = 0; round < 2; round++) {
    const started = await Promise.all(Array.from({ length: 20 }, () => world.json<{ pid: number }>('daemon', 'start')));
    expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
    await world.killDaemon();
  }
  expect((await world.nexus('daemon', 'logs')).match(/ serves /g)).toHaveLength(2);
  expect(await world.json('daemon', 'status')).toEqual({ running: false, pid: null, version: null });
});

test('the daemon can be stopped, restarted and run in the foreground without disturbing an agent', async () => {
  const world = await worldWith('ada');
  const { pid } = await world.show('ada');
  expect(await world.failure(['daemon', 'run'])).toMatchObject({ exitCode: 1, code: 'not_possible' });
  expect(await world.json('daemon', 'restart')).toMatchObject({ running: true });
  expect(await world.json('daemon', 'stop')).toMatchObject({ running: false });

  const foreground = world.attempt(['daemon', 'run']);
  await expect.poll(() => world.json('daemon', 'status')).toMatchObject({ running: true });
  expect(await world.show('ada')).toMatchObject({ pid, state: 'idle' });
  foreground.kill('SIGTERM');
  expect(await foreground).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Stopping: SIGTERM') as string,
  });
});

test('stop --all ends every agent, and each keeps its conversation', async () => {
  const world = await worldWith('ada', 'bea', 'cy');
  await world.ask('ada', 'hello');
  await world.nexus('stop', 'cy');
  await world.nexus('register', '--name', 'script');
  const { resumeId } = await world.json<Agent>('show', 'ada');

  const stopped = ['ada', 'bea', 'cy', 'script'].map((name) => ({ name, state: 'offline' }));
  expect(await world.json('stop', '--all')).toMatchObject(stopped);
  expect(await world.agentProcesses()).toEqual([]);
  expect(await world.json('resume', 'ada')).toMatchObject({ state: 'idle', resumeId });
});
