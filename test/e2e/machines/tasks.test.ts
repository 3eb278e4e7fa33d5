import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Task } from '../../../src/protocol/task.js';
import { hold } from '../../support/stand-in/install.js';
import { doing, shell, submit, writing } from '../tasks/desk.js';
import { openFarDesk } from './far-desk.js';

test('a task is written on another machine and landed here, and the next starts from it', async () => {
  const work = 'on = "box"\nenv = { GIVEN = "yes" }\n[worktree]\ncopy = [".env"]\nsetup = "echo set > built"';
  const { world, git, add, rest, read, refs, checks, cleared, farPrompts, prompts } = await openFarDesk(work, {
    style: 'ssh',
  });
  const env = { SECRET: 'crossed' };
  const look = 'echo "$(cat built .env 2>/dev/null) $GIVEN $SECRET." > seen; head -c 600000 /dev/urandom > large';
  await world.attempt(['task', 'add', `Look around\n${shell(look)} ${submit('Looked.')}`], { env });
  await add(doing('Copy it', 'cp seen copy'), { after: ['t_1'] });
  expect(await world.json<Task[]>('task', 'wait')).toMatchObject([
    { state: 'review', agent: 't_1@box', machine: 'box', branch: 'nexus/t_1-look-around', summary: 'Looked.' },
    { heldBecause: 'after', machine: null },
  ]);
  expect(await world.nexus('tasks')).toMatch(/t_1 +review +box +stand-in +Look around/);
  expect(await world.nexus('diff', 't_1@box')).toContain('+set yes .');

  await world.nexus('land', 't_1');
  expect(await git('log', '-1', '--format=%an%n%B')).toBe('Test\nLook around\n\nLooked.\n\nNexus-Task: t_1\n');
  expect((await rest('t_2')).state).toBe('review');
  await world.nexus('land', 't_2');
  expect([read('copy'), checks().length, prompts()]).toEqual(['set yes .', 2, []]);
  expect(farPrompts()[1]).toMatch(/kind="human".*t_1 \(Look around\): Looked\./s);
  await cleared();
  await expect.poll(refs).toEqual(['refs/heads/main']);
  expect(await world.nexus('log', 't_1')).toContain('/dev/urandom');
  expect(await world.nexus('usage', '--by', 'task')).toMatch(/^t_1 +1 +100 +20\b/m);
  expect(await world.json('inbox')).toEqual([]);
});

test('a far author is reminded, and gets a red check, a conflict and feedback', async () => {
  const { world, add, rest, until, commit, read, farPrompts } = await openFarDesk('on = ["box"]');
  const mend = `${shell('rm red; echo far > price')} ${submit()}`;
  await add(`Set the price\n${shell(`echo ${Buffer.from(mend).toString('base64')} | base64 -d > red`)}`);
  expect((await rest('t_1')).error?.code).toBe('not_submitted');
  expect(farPrompts()[1]).toContain('t_1 has no submission');
  await world.dm('t_1@box', shell('nexus task submit -m Red'));
  await until('t_1', { state: 'review', attempts: 1 });
  expect(farPrompts()[3]).toMatch(/from="nexus.*`check` exited with code 3/s);

  await commit('price', 'here');
  expect((await world.attempt(['land', 't_1'])).exitCode).toBe(1);
  await until('t_1', { state: 'stuck' });
  expect(farPrompts()[4]).toContain('until no conflict marker is left: price');
  expect(await world.ask('t_1@box', submit())).toContain('Conflict markers are left in price');
  await world.dm('t_1@box', `${shell('echo both > price')} ${submit()}`);
  await until('t_1', { state: 'review' });
  await world.nexus('land', 't_1');
  expect(read('price')).toBe('both');
});

test('far work is reviewed and published here, and a far author may answer or be blocked', async () => {
  const work = 'on = "box"\nreviewer = "stand-in"\npublish = "git branch --show-current; cat made"';
  const { world, add, rest, git, refs, prompts, cleared } = await openFarDesk(work);
  // The reviewer obeys the task's text too.
  const either =
    'if test -e made; then nexus task submit -m Fine; else echo done > made; nexus task submit -m Made; fi';
  await add(`Make it\n${shell(either)}`);
  await add(`Count\n${submit('Three.')}`, { noCode: true });
  await add('Ask\n[[mcp task_blocked {"reason":"No key."}]]');
  expect(await rest('t_1')).toMatchObject({ state: 'review', verdict: { approved: true, text: 'Fine' } });
  expect(prompts()).toHaveLength(1);
  expect(await rest('t_2')).toMatchObject({ state: 'answered', summary: 'Three.' });
  expect((await rest('t_3')).error).toEqual({ code: 'blocked', message: 'Its author cannot go on: No key.' });
  await world.nexus('task', 'cancel', 't_3');
  expect(await world.json('land', 't_1')).toMatchObject([{ state: 'published', detail: 'done' }]);
  await cleared();
  expect(await git('show', 'nexus/t_1-make-it:made')).toBe('done');
  const branches = (await refs()).filter((ref) => ref.startsWith('refs/heads/nexus/'));
  expect(branches).toEqual(['refs/heads/nexus/t_1-make-it', 'refs/heads/nexus/t_3-ask']);
  expect(await world.json('worktrees')).toEqual([]);
});

test('budgets hold on the far machine, and a retry raises that of a task', async () => {
  const { world, nexus, add, rest, until, setWork } = await openFarDesk('on = "box"\nbudget = "1usd"');
  const { directive } = hold(world);
  await add(`Spend\n${shell('touch made')} [[cost 1.5]] ${directive}`);
  expect(await rest('t_1')).toMatchObject({
    state: 'stuck',
    error: { code: 'budget', message: expect.stringContaining('nexus task retry t_1 --budget') as string },
    budgets: [{ of: 'task', spent: { costUsd: 1.5 }, reached: true }],
  });
  await world.nexus('task', 'retry', 't_1', '--budget', '5usd');
  await expect.poll(async () => (await world.show('t_1@box')).budgets).toMatchObject([{ cap: { costUsd: 5 } }]);
  await world.dm('t_1@box', submit());
  await until('t_1', { state: 'review' });

  // Neither machine has spent the day's budget by itself.
  setWork('on = "local"\ndaily-budget = "2usd"');
  await add(`Spend here\n[[cost 1]] ${directive}`);
  await until('t_2', { heldBecause: 'budget' });
  const day = { of: 'day', spent: { costUsd: 2.5 }, reached: true };
  await expect.poll(async () => (await nexus.show('t_1@box')).budgets).toMatchObject([{ of: 'task' }, day]);
});

test('an unknown machine, or a harness that is on none of them, is named with the next step', async () => {
  const { world, far, add, rest, setWork } = await openFarDesk('on = ["box", "gpu"]');
  expect(await world.failure(['task', 'add', 'Anything'])).toMatchObject({
    code: 'no_such_machine',
    message: expect.stringMatching(/"on" names "gpu".*nexus machine add/) as string,
  });
  setWork('on = "box"\nparallel = { bocks = 2 }');
  await expect(add('Anything')).rejects.toThrow('"parallel" names "bocks"');

  setWork('on = "Box"');
  const manifest = readFileSync(join(far.nexusHome, 'harnesses/stand-in.toml'));
  world.write(join(world.nexusHome, 'harnesses/only-here.toml'), manifest);
  await expect(add('Anything', { harness: 'only-here' })).rejects.toThrow(/On box: .*only-here/);
  setWork('on = ["box", "local"]');
  await expect.poll(() => world.nexus('harness', 'list')).toContain('only-here');
  await add(writing('made'), { harness: 'only-here' });
  expect(await rest('t_1')).toMatchObject({ state: 'review', agent: 't_1', machine: null });
});

test('--on gives one task to a machine, and holds up no other while that is away', async () => {
  const { world, add, rest, until, unplug, plugIn } = await openFarDesk('');
  expect((await world.failure(['task', 'add', 'Lost', '--on', 'bax'])).message).toContain('Did you mean "box"?');
  expect((await world.failure(['task', 'add', 'Lost', '--on', ' '])).message).toMatch(/^--on is empty/);
  await unplug();

  await world.nexus('task', 'add', writing('far'), '--on', 'Box');
  await add(writing('near'));

  expect(await rest('t_2')).toMatchObject({ state: 'review', machine: null });
  await until('t_1', { state: 'queued', heldBecause: 'unreachable', on: 'Box' });
  await plugIn();
  expect(await rest('t_1')).toMatchObject({ state: 'review', machine: 'box' });
  expect(await world.nexus('tasks')).toMatch(/\nRead t_1 with "nexus diff t_1", then "nexus land t_1"\.$/);
});
