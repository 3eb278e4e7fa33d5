import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { TestTerminal } from '../support/terminal.js';
import { createWorld, type World } from '../support/world.js';

async function expectNothingLeft(world: World) {
  expect(readdirSync(world.env.TMPDIR!)).toEqual([]);
  // The demo has a home of its own, so the world does not know its daemon.
  const { stdout } = await world.run('ps', ['axeww', '-o', 'args=']);
  expect(stdout.split('\n').filter((line) => line.includes(join(world.env.TMPDIR!, 'nexus-demo-')))).toEqual([]);
}

test("the demo lands two tasks with no terminal and none of the user's git settings, and leaves nothing", async () => {
  const world = createWorld();
  world.env.GIT_CONFIG_GLOBAL = world.write(join(world.home, '.gitconfig'), '[not valid');
  world.write(join(world.env.TMPDIR!, '../package.json'), '{ "type": "module" }');
  const output = await world.nexus('demo');
  expect(output).toContain('bea says: "I was told that the release is on Friday."');
  expect(output).toMatch(/t_1 did not land.*not a whole number.*\+.*Math\.round.*t_1 is landed.*t_2 is landed/s);
  expect(output).toMatch(
    /git log --oneline\n +\w+ Print a receipt\n +\w+ Add 20% tax to the total\n +\w+ Open the shop/,
  );
  await expectNothingLeft(world);
});

test('the demo fails if main has not really moved', async () => {
  const world = createWorld();
  const git = `'${which.sync('git')}'`;
  world.program('git', `test "$*" = 'log --oneline' && ${git} reset -q --hard HEAD^\nexec ${git} "$@"`);
  const { exitCode, stderr } = await world.attempt(['demo']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('are not on main')]);
  await expectNothingLeft(world);
});

test('Ctrl-C while a task is under way leaves nothing', async () => {
  const world = createWorld();
  const terminal = new TestTerminal(world, ['nexus', 'demo']);
  onTestFinished(() => terminal.type('\x03'));
  await terminal.shows('t_1 is queued');
  terminal.type('\x03');
  expect(await terminal.exited).toBe(130);
  await expectNothingLeft(world);
});

test('a reader that leaves early leaves nothing', async () => {
  const world = createWorld();
  expect((await world.run('sh', ['-c', 'nexus demo | head -n 4'])).stdout).toContain('Launch two agents');
  await expectNothingLeft(world);
});

test('the demo says that it needs git', async () => {
  const world = createWorld();
  const { message } = await world.failure(['demo'], { env: { PATH: world.bin } });
  expect(message).toContain('git is not on the PATH');
});
