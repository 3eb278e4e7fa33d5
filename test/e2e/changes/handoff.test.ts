import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Message } from '../../../src/protocol/message.js';
import { hearAlerts } from '../../support/alerts.js';
import { batches, seen, worldWith } from '../../support/stand-in/install.js';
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
    [expect.stringMatching(/"a\.txt".*cut by a provider's limit/s), cut.body],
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

test('a task goes on under the heir, and lands', async () => {
  const { world, add, rest, read, setWork } = await openDesk('land = "auto"\non-limit = "heir"');
  installHeir(world, `${shell('echo second >> a')} ${submit()}`);

  const { id } = await add(`Write it\n${shell('echo first > a')} [[limit]]`);

  expect(await rest(id)).toMatchObject({ state: 'landed', harness: 'heir' });
  expect(read('a')).toBe('first\nsecond');
  setWork('on-limit = "hier"');
  await expect(add('More')).rejects.toThrow('Did you mean "heir"');
});

test('`doctor` names an heir that is not there', async () => {
  const world = await worldWith('ada');
  world.write(join(world.nexusHome, 'config.toml'), 'on_limit = "wiat"');

  await expect.poll(async () => (await world.attempt(['doctor'])).stdout).toContain('handed to "wiat"');
});
