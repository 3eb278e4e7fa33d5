// What commands say where a plain statement of the state would mislead.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hold, worldWith } from '../support/stand-in/install.js';

test('`daemon stop` says whether it stopped one', async () => {
  const world = await worldWith('ada');
  expect(await world.nexus('daemon', 'stop')).toMatch(/^The daemon has stopped/);
  expect(await world.nexus('daemon', 'stop')).toMatch(/not running/);
});

test('a dm says what it will do to a running turn', async () => {
  const world = await worldWith('ada');
  const busy = async () => world.untilMessage((await world.dm('ada', hold(world).directive)).id, 'delivered');
  expect(await world.nexus('dm', 'ada', 'hello')).toMatch(/on its way|is delivered|is done/);
  await busy();
  expect(await world.nexus('dm', 'ada', 'later', '--timing', 'yield_turn')).toContain('gets it next');
  expect(await world.nexus('dm', 'ada', 'now')).toContain('interrupts the running turn');
});

test('a slash command in a dm gets a hint, and a path gets none', async () => {
  const world = await worldWith('ada');
  expect((await world.attempt(['dm', 'ada', '-m', '/compact'])).stderr).toContain('nexus attach ada');
  expect((await world.attempt(['dm', 'ada', '-m', '/etc/hosts is wrong'])).stderr).toBe('');
});

test('a taken name says whose it is', async () => {
  const world = await worldWith('ada');
  await world.launch('--name', 'bea', '--project', 'shop', 'stand-in');
  const refusal = async (name: string) => (await world.failure(['launch', '--name', name, 'stand-in'])).message;
  expect(await refusal('ada')).toContain(join(world.root, 'my project'));
  expect(await refusal('bea')).toContain('the project "shop"');
});

test.each([[['launch']], [['run', '-m', 'hello']]])(
  '%j --worktree BRANCH suggests the equals sign',
  async (command) => {
    const world = await worldWith();
    const { stderr } = await world.attempt([...command, '--worktree', 'fix/cart', 'stand-in']);
    expect(stderr).toContain('--worktree=fix/cart');
  },
);
