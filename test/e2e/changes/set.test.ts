import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import type { Worktree } from '../../../src/protocol/worktree.js';
import { makeRepository } from '../../support/repository.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { batches, hold, seen, worldWith } from '../../support/stand-in/install.js';
import { createWorld } from '../../support/world.js';
import { pair } from '../machines/pair.js';
import { harnessesIn, installHeir, installPicky } from './desk.js';

test('it waits for the turn, keeps identity, conversation and mail, and replaces the arguments', async () => {
  const world = await worldWith();
  const nexus = await world.client();
  const before = await world.launch('--name', 'ada', '--env', 'A=1', '--env', 'B=2', 'stand-in', '--old');
  const { directive, release } = hold(world);
  const first = await world.dm('ada', `${directive} [[say whole]]`);
  await world.until('ada', 'busy');
  const queued = await world.dm('ada', '[[shell echo "$A,$B,$C"]] [[history]]', '--timing', 'yield_turn');
  const [cwd, notes] = [world.directory('else where'), [] as string[]];
  const onProgress = (text: string) => notes.push(text);

  const givenUp = new AbortController();
  const abandoned = nexus.set('ada', { project: 'never' }, { onProgress, signal: givenUp.signal });
  await expect.poll(() => notes).toEqual([expect.stringContaining('Waiting for the turn of ada')]);
  givenUp.abort();
  await expect(abandoned).rejects.toThrow();
  const options = { role: 'scout', cwd, env: { C: '3' }, unsetEnv: ['B'], argv: ['--new'], name: 'ida' };
  const setting = nexus.set('ada', options, { onProgress });
  await expect.poll(() => notes).toHaveLength(2);
  release();

  expect(await setting).toMatchObject({ sessionId: before.sessionId, name: 'ida', role: 'scout', project: null, cwd });
  expect(await world.untilMessage(first.id, 'done')).toMatchObject({ outcome: 'completed' });
  expect(await world.untilMessage(queued.id, 'done')).toMatchObject({ contextLost: false });
  expect(seen(world, 'start').map(({ argv, cwd }) => [argv, cwd])).toEqual([
    [['--old'], world.project],
    [['--new'], cwd],
  ]);
  const rows = await world.rows('ida');
  expect(rows).toContainEqual(expect.objectContaining({ kind: 'tool', output: '1,,3\n' }));
  expect(rows.filter((row) => row.kind === 'text').at(-1)).toHaveProperty('text', expect.stringContaining('say whole'));
  expect(await world.nexus('log', 'ida')).toContain(
    `Changed: role scout, directory ${cwd}, its arguments, its variables.`,
  );

  const { pid } = await world.show('ida');
  expect(await world.json('set', 'ida', '--role', 'scout', '--accept-from', 'human', '--budget', '2M')).toMatchObject({
    pid,
    budgets: [{ cap: { tokens: 2_000_000 } }],
  });
  await world.nexus('set', 'ida', '--');
  expect(seen(world, 'start').at(-1)!.argv).toEqual([]);
});

test('mail that has gone out, and is not confirmed yet, has its turn first', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world, 'silent');
  const { id } = await world.dm('ada', directive);
  await expect.poll(() => seen(world, 'prompt')).toHaveLength(1);

  const setting = (await world.client()).set('ada', { role: 'new' }, { onProgress: release });

  expect(await setting).toMatchObject({ role: 'new', deadLetters: 0 });
  expect(await world.message(id)).toMatchObject({ state: 'done', outcome: 'completed' });
});

test('settings that do not start, or lose the conversation, are undone, and no mail fails', async () => {
  const world = await worldWith();
  installPicky(world);
  const { resumeId } = await world.launch('--name', 'ada', '--role', 'old', 'picky', '--good');
  const { directive, release } = hold(world);
  await world.dm('ada', directive);
  await world.until('ada', 'busy');
  const queued = await world.dm('ada', 'later', '--timing', 'yield_turn');
  const notes: string[] = [];
  const setting = (await world.client()).set(
    'ada',
    { role: 'new', argv: ['--bad'] },
    { onProgress: (text) => notes.push(text) },
  );
  await expect.poll(() => notes).toHaveLength(1);
  release();

  await expect(setting).rejects.toThrow(
    /did not start with the new settings.*No such flag: --bad.*old settings again\.$/s,
  );
  await world.untilMessage(queued.id, 'done');
  const elsewhere = await world.failure(['set', 'ada', '--env', `HOME=${world.directory('other home')}`]);
  expect(elsewhere).toMatchObject({
    code: 'launch_failed',
    message: expect.stringContaining('nexus handoff ada') as string,
  });

  expect(await world.dm('ada', '[[history]]', '--wait')).toMatchObject({
    contextLost: false,
    answer: expect.stringContaining('later') as string,
  });
  expect(await world.show('ada')).toMatchObject({ role: 'old', resumeId, deadLetters: 0 });
  expect(seen(world, 'start').at(-1)!.argv).toEqual(['--good']);
  expect(await harnessesIn(world)).toHaveLength(1);
});

test('what cannot be done is refused before anything stops, and a stopped agent stays so', async () => {
  const world = await worldWith('ada', 'bea');
  const { pid } = await world.show('ada');
  const token = await world.nexus('register', '--name', 'bot');
  const refusals: [string[], RegExp][] = [
    [['set', 'ada'], /Say what to change/],
    [['set', 'ada', '--cwd', 'nowhere'], /does not exist/],
    [['set', 'ada', '--model', 'big'], /put it after "--"/],
    [['set', 'ada', '--tui'], /has no TUI that Nexus can run/],
    [['set', 'ada', '--role', 'x', '--name', 'bea'], /is taken/],
    [['set', 'ada', '--unset-env', 'PATH'], /was given no "PATH"/],
    [['set', 'ada', '--on-limit', 'wiat'], /takes hold, wait or a harness/],
    [['set', 'bot', '--role', 'x'], /nexus register/],
    [['handoff', 'ada', 'Stand-In'], /runs on stand-in already/],
    [['handoff', 'ada', 'stand-inn'], /Did you mean "stand-in"/],
  ];
  for (const [args, why] of refusals) expect((await world.failure(args)).message, args.join(' ')).toMatch(why);
  const byProgram = await world.failure(['set', 'ada', '--permissions', 'allow'], { env: { NEXUS_TOKEN: token } });
  expect(byProgram.code).toBe('forbidden');
  expect(await world.show('ada')).toMatchObject({ pid, role: null });

  await world.nexus('stop', 'ada');
  const stopped = await world.json<Agent>('set', 'ada', '--role', 'x');
  expect(stopped).toMatchObject({ state: 'offline', role: 'x' });
  expect(world.descriptor(stopped).stopped).toBe(true);
});

test('a TUI changes its backend, and takes no prompt among its arguments', async () => {
  const world = createWorld();
  installStandInTui(world);
  await world.launch('--name', 'ada', '--tmux', '--detach', 'claude');
  await world.ask('ada', 'first');
  expect((await world.attempt(['set', 'ada', '--', '--verbose', 'do it'])).stderr).toContain('Leave out: do it');

  expect(await world.json('set', 'ada', '--backend', 'pty')).toMatchObject({ backend: 'pty', tmux: null });
  expect((await world.run('tmux', ['list-panes', '-a'])).stdout).toBe('');
  expect(await world.json('set', 'ada', '--tmux')).toMatchObject({ backend: 'tmux' });
  expect(await world.ask('ada', '[[history]]')).toContain('first');
});

test('a TUI keeps its pane through a change, an undoing and a fresh start, and leaves none when it is stopped', async () => {
  const world = createWorld();
  installStandInTui(world);
  const { tmux } = await world.launch('--name', 'ada', '--tmux', '--detach', 'claude');
  const panes = async () =>
    (await world.run('tmux', ['list-panes', '-a', '-F', '#{pane_id} #{pane_dead} #{remain-on-exit}'])).stdout.trim();
  // Alone on its server, a new pane would have the same id.
  const other = (await world.run('tmux', ['new-session', '-d', '-P', '-F', '#{pane_id}', 'cat'])).stdout.trim();
  const kept = async () => (await panes()).split('\n').filter((line) => !line.startsWith(`${other} `));
  await world.ask('ada', 'first');
  const elsewhere = `CLAUDE_CONFIG_DIR=${world.directory('other account')}`;

  await world.nexus('set', 'ada', '--role', 'scout');
  expect((await world.failure(['set', 'ada', '--env', elsewhere])).message).toContain('old settings again');
  await world.nexus('restart', 'ada', '--fresh');
  expect(await kept()).toEqual([`${tmux!.pane} 0 off`]);

  await world.nexus('set', 'ada', '--sleep-after', '1s');
  await world.until('ada', 'asleep');
  await world.nexus('set', 'ada', '--role', '', '--sleep-after', 'never');
  expect(await kept()).toEqual([`${tmux!.pane} 0 off`]);

  await world.nexus('stop', 'ada');
  await world.nexus('set', 'ada', '--role', 'scout');
  expect(await kept()).toEqual([]);
});

test('a worktree that an agent leaves stays with its work', async () => {
  const world = await worldWith();
  await makeRepository(world);
  const { cwd } = await world.launch('--name', 'ada', '--worktree', 'stand-in');
  const work = world.write(join(cwd, 'work.txt'), 'only copy');

  expect(await world.json('set', 'ada', '--cwd', world.project)).toMatchObject({ worktree: null, cwd: world.project });
  await world.nexus('rm', 'ada', '--force');

  expect(existsSync(work)).toBe(true);
  expect(await world.json<Worktree[]>('worktrees')).toMatchObject([{ path: cwd, agent: null }]);
});

test('`restart --fresh` starts a new conversation, which no later brief goes back past', async () => {
  const world = await worldWith('ada');
  installHeir(world);
  await world.ask('ada', 'bygones');
  const before = await world.show('ada');

  const after = await world.json<Agent>('restart', 'ada', '--fresh');

  expect(after).toMatchObject({ sessionId: before.sessionId, tokens: before.tokens });
  expect(await world.dm('ada', 'anew [[history]]', '--wait')).toMatchObject({ answer: '', contextLost: false });
  expect(await world.nexus('log', 'ada')).toMatch(new RegExp(`bygones.*The last was ${before.resumeId}`, 's'));
  await world.nexus('handoff', 'ada', 'heir');
  await world.until('ada', 'idle');
  expect(batches(world).at(-1)).toEqual([expect.stringMatching(/^(?!.*bygones).*anew/s)]);
});

test('`up --apply` gives agents their entries, with what those leave out as the default', async () => {
  const world = await worldWith();
  installHeir(world);
  installPicky(world);
  await makeRepository(world);
  const write = (ada: string, bea: string, cy: string) =>
    world.write(
      join(world.project, 'nexus.toml'),
      `[agents.ada]\nharness = "stand-in"\nworktree = true\n${ada}\n[agents.bea]\n${bea}\n[agents.cy]\nharness = "picky"\n${cy}\n`,
    );
  write('role = "old"\nenv = { A = "1" }\nbudget = "1M"', 'harness = "stand-in"', '');
  await world.nexus('up');
  const before = await world.show('ada');
  await world.ask('ada', 'first');
  write('args = ["--new"]', 'harness = "heir"', 'args = ["--bad"]');
  expect(await world.nexus('up')).toContain('nexus up --apply');

  const { stdout, exitCode } = await world.attempt(['up', '--apply', '--json']);

  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      action: 'applied',
      changed: false,
      agent: { sessionId: before.sessionId, cwd: before.cwd, role: null, budgets: [] },
    },
    { action: 'applied', agent: { harness: 'heir' } },
    { action: 'failed', changed: true, error: { code: 'launch_failed' } },
  ]);
  expect(world.descriptor(before).env).toEqual({});
  expect(await world.ask('ada', '[[history]]')).toContain('first');
  expect(await world.json('up')).toMatchObject([false, false, true].map((changed) => ({ action: 'running', changed })));
});

test('an agent of another machine is changed and handed off there', async () => {
  const { here, far } = await pair();
  installHeir(far);
  const cwd = far.directory(join(far.home, 'other'));
  await here.ask('bea@box', 'first');

  expect(await here.json('set', 'bea@box', '--cwd', '~/other', '--accept-from', 'human,ada')).toMatchObject({
    machine: 'box',
    cwd,
  });
  expect(far.descriptor(await far.show('bea')).acceptFrom).toEqual(['human', expect.stringMatching(/^ada@/)]);
  expect(await here.json('handoff', 'bea@box', 'heir')).toMatchObject({ harness: 'heir' });
  await expect.poll(() => batches(far).at(-1)).toEqual([expect.stringContaining('from your user: "first"')]);
});
