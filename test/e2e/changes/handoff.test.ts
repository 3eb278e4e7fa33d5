import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Message } from '../../../src/protocol/message.js';
import { hearAlerts } from '../../support/alerts.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { batches, seen, worldWith } from '../../support/stand-in/install.js';
import { createWorld } from '../../support/world.js';
import { openDesk, shell, submit } from '../tasks/desk.js';
import { installHeir, installPicky } from './desk.js';

test('at a limit the heir gets the brief with the cut mail, then the held mail, and nobody is alerted', async () => {
  const world = await worldWith();
  const heard = hearAlerts(world);
  installHeir(world);
  const { sessionId } = await world.launch('--name', 'ada', '--on-limit', 'Heir', 'stand-in');
  await world.nexus('pause', 'ada');
  const cut = await world.dm('ada', '[[edit a.txt]] [[limit]]');
  await world.nexus('resume', 'ada');
  const held = await world.dm('ada', 'later', '--timing', 'yield_turn');

  await world.untilMessage(held.id, 'done');

  expect(batches(world).slice(1)).toEqual([
    [expect.stringMatching(/"a\.txt".*cut short by a provider limit/s), cut.body],
    ['later'],
  ]);
  expect(await world.show('ada')).toMatchObject({ sessionId, harness: 'heir', deadLetters: 0, retriesAt: null });
  expect(await world.json<Message[]>('inbox')).toMatchObject([
    { body: expect.stringContaining('handed to heir') as string },
  ]);
  expect(heard().filter(({ kind }) => kind !== 'done')).toEqual([]);

  installHeir(world, '[[limit]]');
  await world.dm('ada', 'again');
  expect(await world.until('ada', 'limited')).toMatchObject({ harness: 'heir', retriesAt: null });
});

test('an heir that does not start is tried once, and a handoff by hand then takes the cut mail along', async () => {
  const world = await worldWith();
  const heard = hearAlerts(world);
  installHeir(world);
  installPicky(world);
  world.write(join(world.nexusHome, 'harnesses/dud.toml'), '[command]\nprogram = "picky"\nargs = ["--bad"]\n');
  await world.launch('--name', 'ada', '--on-limit', 'dud', 'stand-in');
  const cut = await world.dm('ada', '[[limit]]');

  await expect
    .poll(heard)
    .toMatchObject([{ kind: 'limited', text: expect.stringContaining('could not be handed to dud') as string }]);
  expect(await world.show('ada')).toMatchObject({ harness: 'stand-in', state: 'limited', queued: 1 });
  expect(await world.nexus('inbox')).toContain('No such flag');
  expect(seen(world, 'prompt')).toHaveLength(1);

  await world.nexus('handoff', 'ada', 'heir');
  await world.untilMessage(cut.id, 'done');
  expect(batches(world).at(-1)).toEqual([expect.stringContaining('HISTORY'), cut.body]);
});

test("a handoff leaves purged mail alone, and no old --env overrides the heir's own variable", async () => {
  const world = await worldWith();
  installHeir(world);
  await world.launch('--name', 'ada', '--env', `STAND_IN_SCRIPT=${world.write('old', '[[limit]]')}`, 'stand-in');
  const { id } = await world.untilMessage((await world.dm('ada', 'never mind')).id, 'failed');
  await world.nexus('admin', 'dlq', 'purge', id);

  await world.nexus('handoff', 'ada', 'heir');

  expect((await world.until('ada', 'idle')).lastTurn).toMatchObject({ summary: 'taken over' });
  expect(batches(world).slice(1)).toEqual([[expect.stringContaining('HISTORY')]]);
});

test('the setting for all agents takes none out of its wrapper', async () => {
  const world = await worldWith();
  installHeir(world);
  installStandInTui(world);
  world.write(join(world.nexusHome, 'config.toml'), 'on_limit = "heir"');
  world.write(
    join(world.nexusHome, 'harnesses/boxed.toml'),
    'extends = "claude"\ncommand = { program = "env", args = ["claude"] }',
  );
  await world.launch('--name', 'ada', '--tmux', '--detach', 'boxed');

  await world.dm('ada', '[[limit]]');

  await expect.poll(() => world.nexus('inbox')).toContain('may be a sandbox');
  expect(await world.show('ada')).toMatchObject({ profile: 'boxed', state: 'limited', queued: 1 });
});

test('a task goes on under the heir, and lands', async () => {
  const { world, add, rest, read, setWork } = await openDesk('land = "auto"\non-limit = "heir"');
  installHeir(world, `${shell('echo second >> a')} ${submit()}`);

  const { id } = await add(`Write it\n${shell('echo first > a')} [[limit]]`);

  expect(await rest(id)).toMatchObject({ state: 'landed', harness: 'heir' });
  expect(read('a')).toBe('first\nsecond');
  setWork('on-limit = "hier"');
  await expect(add('More')).rejects.toThrow('Did you mean "heir"');
});

test('a handoff to a second account says that the arguments stay behind', async () => {
  const world = createWorld();
  installStandInTui(world);
  world.write(join(world.nexusHome, 'harnesses/work.toml'), 'extends = "claude"');
  await world.launch('--name', 'ada', '--tmux', '--detach', 'claude', '--verbose');

  const { stderr } = await world.attempt(['handoff', 'ada', 'work']);

  expect(stderr).toContain('work does not get the arguments that claude had');
});

test('`doctor` names an heir that is not there', async () => {
  const world = await worldWith('ada');
  world.write(join(world.nexusHome, 'config.toml'), 'on_limit = "wiat"');

  await expect.poll(async () => (await world.attempt(['doctor'])).stdout).toContain('handed to "wiat"');
});
