import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepository } from '../support/repository.js';
import { batches, hold, seen, worldWith } from '../support/stand-in/install.js';
import { inTerminal, nexusInTerminal } from '../support/terminal.js';
import type { World } from '../support/world.js';

const run = (message: string, ...flags: string[]) => ['run', ...flags, '-m', message, 'stand-in'];

async function expectNothingLeft(world: World) {
  expect(await world.json('members')).toEqual([]);
  expect(await world.json('admin', 'dlq', 'list')).toEqual([]);
  await expect.poll(() => world.agentProcesses()).toEqual([]);
}

test('progress goes to stderr and the answer alone to stdout, and the harness gets its arguments', async () => {
  const world = await worldWith();
  const args = [...run('[[say Looking.]] [[shell echo hi]] [[say All good.]]'), '--model', '-m'];
  const { exitCode, stdout, stderr } = await world.attempt(args);
  expect([exitCode, stdout]).toEqual([0, 'All good.']);
  expect(stderr).toMatch(/Looking\.[^]*echo hi/);
  expect(seen(world, 'start')).toMatchObject([{ argv: ['--model', '-m'] }]);
  await expectNothingLeft(world);
});

test('-m and --stdin make one message, here and in dm', async () => {
  const world = await worldWith('ada');
  const input = '\ufeff\x1b[32m+ a line\x1b[m\r\n\r\n';
  await world.attempt(run('review this', '--stdin'), { input });
  await world.attempt(['dm', 'ada', '-m', 'review this', '--stdin', '--wait'], { input });
  expect(batches(world).flat()).toEqual(['review this\n\n+ a line', 'review this\n\n+ a line']);

  const empty = await world.attempt(['dm', 'ada', '-m', 'review this', '--stdin'], { input: '\n' });
  expect([empty.exitCode, empty.stderr]).toEqual([0, expect.stringContaining('Standard input was empty')]);
});

test.each([
  { what: 'a failed turn', body: '[[fail]]', cause: 'provider is down' },
  { what: 'a limit', body: '[[limit]]', cause: 'provider_limit' },
  { what: 'a crash', body: '[[exit 3]]', cause: 'exited with code 3' },
  { what: 'a request with no terminal there', body: '[[ask git push]]', cause: 'needs a person' },
  { what: 'a question with no terminal there', body: '[[question]]', cause: 'Which store?' },
])('$what exits 1 with the cause', async ({ body, cause }) => {
  const world = await worldWith();
  const { exitCode, stderr } = await world.attempt(run(body));
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(cause)]);
  await expectNothingLeft(world);
});

test('a turn that someone cuts exits 1', async () => {
  const world = await worldWith();
  const running = world.attempt(run(hold(world).directive, '--name', 'ada'));
  await expect.poll(() => world.json('messages')).toMatchObject([{ state: 'delivered' }]);
  await world.nexus('interrupt', 'ada');
  expect(await running).toMatchObject({ exitCode: 1 });
  await expectNothingLeft(world);
});

test('--timeout exits 4', async () => {
  const world = await worldWith();
  expect(await world.attempt(run(hold(world).directive, '--timeout', '1s'))).toMatchObject({ exitCode: 4 });
  await expectNothingLeft(world);
});

test('Ctrl-C cleans up, and so does a closed terminal', async () => {
  const world = await worldWith();
  const start = async () => {
    const terminal = nexusInTerminal(world, run(`[[shell echo begun]] ${hold(world).directive}`));
    await terminal.shows('echo begun');
    return terminal;
  };
  const first = await start();
  first.type('\x03');
  expect(await first.exited).toBe(130);
  await expectNothingLeft(world);
  await (await start()).hangUp();
  await expectNothingLeft(world);
});

test('at a terminal it asks, even with a pipe on standard input', async () => {
  const world = await worldWith();
  const command = `echo a diff | nexus run -m '[[ask git push]] [[question]]' --stdin stand-in`;
  const terminal = inTerminal(world, ['sh', '-c', command]);
  await terminal.shows(/git push\n.*[?:]$/);
  terminal.type('y\r');
  await terminal.shows(/Postgres\nType .*:$/);
  terminal.type('7\r');
  await terminal.shows(/There is no option "7".*\nType .*:$/);
  terminal.type('a flat file\r');
  await terminal.shows(/e2e\nType .*:$/);
  terminal.type('1 2\r');
  expect(await terminal.exited).toBe(0);
  await terminal.shows('{"store_other":"a flat file","checks":["lint","unit"]}');
  expect(seen(world, 'approval')).toMatchObject([{ allowed: true }]);
});

test('a worktree stays only if there is work in it', async () => {
  const world = await worldWith();
  await makeRepository(world);
  await world.nexus(...run('look', '--worktree'));
  expect(await world.json('worktrees')).toEqual([]);

  const { stderr } = await world.attempt(run('[[shell touch draft]]', '--worktree'));
  const [kept] = await world.json<{ path: string }[]>('worktrees');
  expect(existsSync(join(kept!.path, 'draft'))).toBe(true);
  expect(stderr).toContain(`${kept!.path} stays`);
});

test('the API gives the receipt, the answer and the agent that is gone', async () => {
  const world = await worldWith();
  const result = await (await world.client()).run({ harness: 'stand-in', cwd: world.project }, 'hello');
  expect(result).toMatchObject({ outcome: 'completed', answer: 'echo: hello', agent: { harness: 'stand-in' } });
  await expectNothingLeft(world);
});
