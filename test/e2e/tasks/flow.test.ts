import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Diff, Task } from '../../../src/protocol/task.js';
import { hold, seen } from '../../support/stand-in/install.js';
import { doing, openDesk, shell, submit, writing } from './desk.js';

test('a task is worked on, checked, read and landed, and the next starts from it', async () => {
  const { world, git, rest, checks, subjects, read, prompts } = await openDesk();
  expect(
    await world.nexus('task', 'add', `Round prices\n${shell('echo 1 > price')} ${submit('Rounded once.')}`),
  ).toContain('t_1 is queued. Watch it with "nexus top".');
  await world.nexus('task', 'add', doing('Show the total', 'cat price > total'), '--after', 'T_1');
  expect(await world.json<Task[]>('task', 'wait')).toMatchObject([
    {
      id: 't_1',
      state: 'review',
      agent: 't_1',
      branch: 'nexus/t_1-round-prices',
      summary: 'Rounded once.',
      attempts: 0,
    },
    { id: 't_2', state: 'queued', heldBecause: 'after', after: ['t_1'], agent: null },
  ]);
  expect(await subjects()).not.toContain('Round prices');
  expect(await world.nexus('tasks')).toMatch(/t_1 +review +stand-in +Round prices\nt_2 +queued .* after t_1/);
  expect(await world.nexus('diff', 't_1')).toContain('+++ b/price');
  expect(await world.json<Diff>('diff', 't_1', '--stat')).toMatchObject({
    files: [{ path: 'price', added: 1, removed: 0 }],
  });

  const [landed] = await world.json<Task[]>('land', 't_1');
  expect(landed).toMatchObject({ state: 'landed', landedAs: await git('rev-parse', 'main'), error: null });
  expect(await git('log', '-1', '--format=%an%n%B')).toBe('Test\nRound prices\n\nRounded once.\n\nNexus-Task: t_1\n');
  expect([read('price'), await git('status', '--porcelain')]).toEqual(['1', '']);

  expect((await rest('t_2')).state).toBe('review');
  expect(checks()).toHaveLength(2);
  expect(prompts().at(-1)).toContain('t_1 (Round prices): Rounded once.');
  await world.nexus('land', 't_2');
  expect(read('total')).toBe('1');
  await expect.poll(() => git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect([await world.json('members'), await world.json('worktrees'), await world.json('tasks')]).toEqual([[], [], []]);
  expect(await world.nexus('log', 't_1')).toContain('echo 1 > price');
  expect(await world.nexus('diff', 't_1')).toContain('+++ b/price');
});

test('a red check goes back with its output, and is stuck once the attempts are used', async () => {
  const { world, add, rest, subjects, nexus, prompts } = await openDesk('land = "auto"\nattempts = 2');
  // The check prints the file, which the stand-in obeys.
  world.write('mend', `${shell('rm red; touch fixed')} ${submit()}`);
  world.write('again', `${shell('date +%N >> more')} ${submit()}`);
  await add(doing('Mended', `cp ${world.root}/mend red`));
  expect(await rest('t_1')).toMatchObject({ state: 'landed', attempts: 1 });
  expect(prompts()[1]).toMatch(/from="nexus".*`check` exited with code 3/s);

  await add(doing('Hopeless', `cp ${world.root}/again red`));
  const { exitCode, stdout } = await world.attempt(['task', 'wait', 't_2']);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('nexus task retry t_2')]);
  expect(await nexus.task('t_2')).toMatchObject({
    attempts: 2,
    error: { code: 'check_failed' },
    check: { state: 'failed' },
  });
  expect((await subjects())[0]).toBe('Mended');
});

test('a conflict is put in the worktree, and markers that are left are refused', async () => {
  const { world, nexus, add, rest, task, read, prompts, worktreeOf, until } = await openDesk();
  await add(writing('price', 'one'));
  await add(writing('price', 'two'));
  await nexus.waitTasks();
  await until('t_2', { conflicts: [{ task: 't_1', files: ['price'] }] });
  await expect.poll(() => world.nexus('inbox')).toMatch(/t_\d and t_\d will conflict in price/);

  const { exitCode, stdout } = await world.attempt(['land', 't_1', 't_2']);
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/t_1 is landed.*\nt_2 is working.*conflicts with main in price/),
  ]);
  await rest('t_2');
  expect(prompts().join()).toMatch(/begun merging main.*: price/s);
  expect(world.files(await worktreeOf('t_2')).price).toContain('<<<<<<<');
  expect(await world.ask('t_2', submit())).toContain('Conflict markers are left in price');

  await world.ask('t_2', `${shell('echo both > price')} ${submit()}`);
  await until('t_2', { state: 'review', conflicts: [] });
  await nexus.land(['t_2']);
  expect([read('price'), (await task('t_2')).state]).toEqual(['both', 'landed']);
});

test('a review binds to a commit, and feedback takes the task back', async () => {
  const { world, add, rest, until, read, worktreeOf } = await openDesk();
  await add(writing('price', 'one'));
  const { commit } = await rest('t_1');
  const held = hold(world);
  await world.dm('t_1', `${held.directive} ${shell('echo two > price')} ${submit()}`);
  await until('t_1', { state: 'working' });
  expect(await world.failure(['land', 't_1'])).toMatchObject({ exitCode: 1, code: 'not_possible' });
  held.release();
  expect((await rest('t_1')).state).toBe('review');
  expect((await world.failure(['land', 't_1', '--commit', commit!])).message).toContain('Read it again');

  const tree = await worktreeOf('t_1');
  world.write(join(tree, 'late'), 'unreviewed');
  expect((await world.attempt(['diff', 't_1'])).stderr).toContain('would not land');
  await world.nexus('land', 't_1');
  expect([read('price'), existsSync(join(world.project, 'late')), existsSync(join(tree, 'late'))]).toEqual([
    'two',
    false,
    true,
  ]);
});

test('an author that says it is done gets one reminder, and one that changes nothing cannot land', async () => {
  const { world, add, rest, prompts, nexus } = await openDesk('land = "auto"');
  const alerts = join(world.root, 'alerts');
  world.write('nexus/config.toml', `[alerts]\ncommand = 'echo "$NEXUS_ALERT_KIND $NEXUS_ALERT_TASK" >> ${alerts}'`);
  await add(`Claim\n${shell('touch work')} [[say All done]]`);
  expect(await rest('t_1')).toMatchObject({ state: 'stuck', error: { code: 'not_submitted' } });
  expect(prompts()).toEqual([expect.stringContaining('kind="human"'), expect.stringContaining('has no submission')]);
  await expect.poll(async () => (await world.run('cat', [alerts])).stdout).toBe('stuck t_1');
  expect(await nexus.land(['t_1'])).toMatchObject([{ state: 'landed' }]);

  await add(`Nothing\n${submit()}`);
  expect((await rest('t_2')).error?.message).toContain('changes nothing on main');
  await add(`Cannot\n[[mcp task_blocked {"reason":"No key."}]]`);
  expect((await rest('t_3')).error).toEqual({ code: 'blocked', message: 'Its author cannot go on: No key.' });
});

test('an author that waits for a person or a limit has not ended, and a dead one is revived', async () => {
  const { world, add, rest, until, prompts } = await openDesk('land = "auto"');
  await add(`Ask\n[[ask Proceed]] ${shell('touch asked')} ${submit()}`);
  expect(await rest('t_1')).toMatchObject({ state: 'working', heldBecause: 'waiting' });
  await world.nexus('approve', 't_1');
  await until('t_1', { state: 'landed' });

  await add('Limit\n[[limit]]');
  expect(await rest('t_2')).toMatchObject({ state: 'working', heldBecause: 'limited' });
  expect(prompts()).toHaveLength(2);

  await add(`Die\n${hold(world).directive}`);
  await expect.poll(async () => (await world.rows('t_3').catch(() => [])).length).toBeGreaterThan(1);
  await world.killHarness('t_3');
  await rest('t_3');
  expect(prompts()[3]).toContain('Your turn was cut short');
  expect(
    new Set(
      seen(world, 'prompt')
        .slice(2)
        .map(({ agent }) => agent),
    ).size,
  ).toBe(1);
  expect(await world.json('admin', 'dlq', 'list')).toEqual([]);
});

test('no more than `parallel` are under way, a key adds once, and a --no-code task answers', async () => {
  const { world, nexus, add, until } = await openDesk('parallel = 1');
  const held = hold(world);
  await add(`Why?\n${held.directive} ${shell('nexus task submit -m "A missing index."')}`, {
    noCode: true,
    key: 'why',
  });
  await add(writing('b'));
  expect((await add('Why again?', { key: 'why' })).id).toBe('t_1');
  await until('t_2', { state: 'queued', heldBecause: 'parallel' });
  expect((await world.failure(['task', 'wait', '--timeout', '1ms'])).exitCode).toBe(4);
  held.release();
  expect(await nexus.waitTasks()).toMatchObject([
    { state: 'answered', summary: 'A missing index.' },
    { state: 'review' },
  ]);
});

test('a cancel keeps the work, and a retry gives it to another harness on the same branch', async () => {
  const { world, git, add, rest, task, read, until, prompts } = await openDesk();
  world.write('nexus/harnesses/second.toml', world.files(world.nexusHome)['harnesses/stand-in.toml']!);
  const held = hold(world);
  await add(`Half\n${shell('echo half >> work')} ${held.directive} ${submit()}`);
  await add(writing('next'), { after: ['t_1'] });
  await expect.poll(() => world.attempt(['diff', 't_1']).then(({ stdout }) => stdout)).toContain('+half');
  const { branch } = await world.json<Task>('task', 'cancel', 't_1');
  expect(await git('branch', '--list', branch!)).toContain(branch);
  expect(await world.json('members')).toEqual([]);
  expect(await rest('t_2')).toMatchObject({ state: 'stuck', error: { code: 'dependency' } });
  expect((await world.failure(['task', 'add', 'x', '--after', 't_1'])).message).toContain('t_1 was cancelled');

  held.release();
  await world.nexus('task', 'retry', 't_1', '--harness', 'second');
  expect(await rest('t_1')).toMatchObject({ state: 'review', harness: 'second', branch });
  expect(prompts()[1]).toContain('An earlier agent');
  expect((await task('t_2')).heldBecause).toBe('after');
  await world.nexus('land', 't_1');
  expect(read('work')).toBe('half\nhalf');
  await until('t_2', { state: 'review' });
  await expect.poll(() => world.nexus('log', 't_1-1').catch(() => '')).toContain('holding');
});

test('any agent with a worktree can be read and landed, again and again', async () => {
  const { world, nexus, git, read, subjects, prompts } = await openDesk();
  await world.launch('--name', 'ada', '--worktree', 'stand-in');
  await world.launch('--name', 'bea', 'stand-in');
  expect((await world.failure(['land', 'ada'])).message).toContain('nothing to land');
  expect((await world.failure(['diff', 'bea'])).message).toContain('has no worktree');
  await world.ask('ada', shell('echo one > a; git add a; git commit -m "Add a"; echo new > b'));
  expect(await world.nexus('diff', 'ada')).toMatch(/\+one.*\+new/s);
  await world.nexus('land', 'ada');
  expect([read('a'), read('b'), (await subjects())[0]]).toEqual(['one', 'new', 'Add a']);

  await world.ask('ada', shell('echo two > a; echo why > red'));
  expect(await world.attempt(['land', 'ada'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('why') as string,
  });
  await world.until('ada', 'idle');
  expect(prompts().at(-1)).toContain('Your work did not land');
  await world.ask('ada', shell('rm red'));
  expect((await nexus.diff('ada')).files).toMatchObject([{ path: 'a' }]);
  expect(await nexus.land(['ada'])).toMatchObject([{ id: 't_2', state: 'landed' }]);
  expect([read('a'), await git('status', '--porcelain'), (await world.show('ada')).state]).toEqual(['two', '', 'idle']);
});

test('each state is an event, and all survives the daemon', async () => {
  const { world, nexus, add, rest } = await openDesk();
  const events = nexus.events();
  await events.next();
  await add(writing('a'));
  const states = new Set<string>();
  for await (const event of events) {
    if (event.type === 'task') states.add(event.task.state);
    if (event.type === 'alert' && event.kind === 'review' && event.task === 't_1') break;
  }
  expect([...states]).toEqual(['queued', 'working', 'checking', 'review']);
  const before = await rest('t_1');
  await world.killDaemon();
  expect(await rest('t_1')).toEqual(before);
  expect((await add(writing('b'))).id).toBe('t_2');
});
