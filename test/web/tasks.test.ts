import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Diff } from '../../src/protocol/task.js';
import { doing, openDesk, shell, submit } from '../e2e/tasks/desk.js';
import { startWeb } from '../support/web.js';

test('a task is added, read, commented on and landed, each once and at the commit on screen', async () => {
  const { world, nexus, rest, task, subjects, read, prompts } = await openDesk();
  const web = await startWeb(world);
  const phone = await web.pair();
  const stream = await phone.events();
  expect((await phone.get('checkouts')).body).toEqual([{ directory: world.project, harness: 'stand-in' }]);
  const added = { directory: world.project, text: doing('Set the price', 'echo 1 > price') };
  for (const [directory, status] of [
    [world.home, 403],
    [join(world.project, 'app'), 403],
    ['.', 400],
  ] as const)
    expect((await phone.post('add-task', { ...added, directory })).status, directory).toBe(status);
  const twins = await Promise.all([1, 2].map(() => phone.post('add-task', added, 'add-once')));
  expect(twins.map(({ body }) => body.task)).toEqual(['t_1', 't_1']);
  await expect.poll(() => stream.lists.tasks.t_1).toMatchObject({ state: 'review', check: { state: 'passed' } });
  const { commit: old, patch } = (await phone.get<Diff>('tasks/t_1/diff')).body;
  expect(patch).toContain('+1');

  const comment = { task: 't_1', text: `${shell('echo 2 > price')} ${submit()}` };
  const { message } = (await phone.post('comment', comment, 'comment-once')).body;
  await expect.poll(async () => (await task('t_1')).commit).not.toBe(old);
  await world.until('t_1', 'idle');
  const { commit, since } = await rest('t_1');
  await web.stop();
  await startWeb(world, '--port', String(web.port));
  expect((await phone.post('add-task', added, 'add-once')).body.task).toBe('t_1');
  expect((await phone.post('comment', comment, 'comment-once')).body.message).toBe(message);
  expect([(await nexus.tasks()).length, prompts().length]).toEqual([1, 2]);

  expect((await phone.post('land', { task: 't_1', commit: old })).body.error?.message).toContain('not at');
  const retries = await Promise.all([1, 2].map(() => phone.post('retry-task', { task: 't_1', since })));
  expect(retries.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect([(await rest('t_1')).state, existsSync(join(world.project, 'price'))]).toEqual(['review', false]);
  const landings = await Promise.all([1, 2].map(() => phone.post('land', { task: 't_1', commit })));
  expect(landings[0]!.body).toEqual({ text: `Approved ${commit!.slice(0, 7)}.`, task: 't_1' });
  await expect.poll(async () => (await task('t_1')).state).toBe('landed');
  expect((await phone.post('land', { task: 't_1', commit })).status).toBe(200);
  expect([read('price'), (await subjects()).filter((subject) => subject === 'Set the price').length]).toEqual(['2', 1]);
});

test("the server's variables reach no task, no agent and no alert command", async () => {
  const { world, nexus, rest, worktreeOf } = await openDesk();
  const heard = join(world.root, 'heard');
  world.write(join(world.nexusHome, 'config.toml'), `[alerts]\ncommand = 'echo "$WHOSE" >> ${heard}'`);
  const telling = `${shell('echo "$WHOSE$ONLY_SERVER" > whose')} ${submit()}`;
  const whoseIn = async (id: string) => (await rest(id), world.files(await worktreeOf(id)).whose);
  world.env.WHOSE = 'desk';
  await nexus.addTask(`First\n${telling}`, { cwd: world.project });
  await rest('t_1');
  Object.assign(world.env, { WHOSE: 'server', ONLY_SERVER: '!' });
  const web = await startWeb(world, '--no-pair');
  world.env.WHOSE = 'desk';
  delete world.env.ONLY_SERVER;
  await nexus.calls.call('testAlert', {});
  const phone = await web.pair();
  const add = () => phone.post('add-task', { directory: world.project, text: `Next\n${telling}` });
  await add();
  expect(await whoseIn('t_2')).toBe('desk\n');
  expect(new Set(world.files(world.root).heard!.trim().split('\n'))).toEqual(new Set(['desk']));

  await world.killDaemon();
  await add();
  expect(await whoseIn('t_3')).toBe('desk\n');

  // With no host left, nothing remembers the value, and the server has one to lend.
  const { sessionId } = await world.show('t_1');
  const worktree = await worktreeOf('t_1');
  for (const id of ['t_1', 't_2', 't_3']) await world.killHarness(id);
  await expect.poll(async () => (await nexus.members()).filter(({ pid }) => pid)).toEqual([]);
  await world.killDaemon();
  await phone.post('reply', { agent: sessionId, text: shell('echo "is $WHOSE$ONLY_SERVER" > revived') });
  await expect.poll(() => world.files(worktree).revived).toMatch(/^is (desk)?\n$/);
});
