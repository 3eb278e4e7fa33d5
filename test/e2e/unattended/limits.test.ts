import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Message } from '../../../src/protocol/message.js';
import { hearAlerts } from '../../support/alerts.js';
import { batches, installStandIn, seen } from '../../support/stand-in/install.js';
import { createWorld, type World } from '../../support/world.js';
import { openDesk, shell, submit } from '../tasks/desk.js';

/** A provider that refuses until `lift` is called. */
function limitIn(world: World) {
  const file = world.write('limit', '');
  return { directive: `[[limit ${file}]]`, lift: () => rmSync(file) };
}

function worldThatWaits(backoff: string) {
  const world = createWorld();
  installStandIn(world);
  const heard = hearAlerts(world);
  const config = world.files(world.nexusHome)['config.toml'];
  world.write(join(world.nexusHome, 'config.toml'), `on_limit = "wait"\nlimit_backoff = "${backoff}"\n${config}`);
  return { world, heard };
}

test('the cut work runs first and by itself, then the held mail, and its sender hears only the answer', async () => {
  const { world, heard } = worldThatWaits('2s');
  const { directive, lift } = limitIn(world);
  await world.launch('--name', 'ada', 'stand-in');
  const cut = `${directive} [[work 300]] [[say made it]]`;
  const answer = world.ask('ada', cut);
  expect((await world.until('ada', 'limited')).retriesAt).not.toBeNull();
  const held = await world.dm('ada', 'later');
  expect(held.heldBecause).toBe('limited');
  lift();

  expect(await answer).toBe('made it');
  await world.untilMessage(held.id, 'done');
  expect(batches(world).slice(-2)).toEqual([[cut], ['later']]);
  expect(await world.show('ada')).toMatchObject({ deadLetters: 0, retriesAt: null });
  expect(heard()).toEqual([]);
});

test('a prompt that was no message is taken up too, after a kill of the daemon and of the harness', async () => {
  const { world } = worldThatWaits('3s');
  const { directive, lift } = limitIn(world);
  await world.launch('--name', 'ada', '--initial-prompt', `${directive} [[say done at last]]`, 'stand-in');
  await world.until('ada', 'limited');
  await world.killHarness('ada');
  await world.killDaemon();
  lift();
  await expect.poll(async () => (await world.show('ada')).lastTurn?.summary).toBe('done at last');
  expect(seen(world, 'turn_end').filter(({ outcome }) => outcome === 'completed')).toHaveLength(1);
});

test('agents that met a limit together are not tried together', async () => {
  const { world } = worldThatWaits('3s');
  const { directive, lift } = limitIn(world);
  for (const name of ['ada', 'bea']) await world.launch('--name', name, 'stand-in');
  const sent = await world.json<Message[]>('broadcast', directive);
  for (const name of ['ada', 'bea']) await world.until(name, 'limited');
  lift();
  for (const { id } of sent) await world.untilMessage(id, 'done');
  const [first, second] = seen(world, 'prompt').slice(-2);
  expect(second!.at - first!.at).toBeGreaterThan(2000);
});

test('by default nothing is tried again, and `resume` does at once what a wait would', async () => {
  const { world } = worldThatWaits('1h');
  const { directive, lift } = limitIn(world);
  await world.launch('--name', 'ada', '--on-limit', 'hold', 'stand-in');
  await world.launch('--name', 'bea', 'stand-in');
  const [, waiting] = [await world.dm('ada', directive), await world.dm('bea', directive)];
  expect(await world.until('ada', 'limited')).toMatchObject({ retriesAt: null, deadLetters: 1 });
  expect(await world.until('bea', 'limited')).toMatchObject({ queued: 1, deadLetters: 0 });
  lift();
  await world.nexus('resume', 'bea');
  await world.untilMessage(waiting.id, 'done');
});

test('a limit that never lifts ends in an alert, with the work still queued', async () => {
  const { world, heard } = worldThatWaits('1ms');
  await world.launch('--name', 'ada', 'stand-in');
  const { id } = await world.dm('ada', '[[limit]]');
  await expect
    .poll(heard)
    .toMatchObject([{ kind: 'limited', text: expect.stringContaining('after 8 tries') as string }]);
  expect(seen(world, 'prompt')).toHaveLength(9);
  expect(await world.message(id)).toMatchObject({ state: 'queued', heldBecause: 'limited' });
  expect((await world.attempt(['doctor'])).stdout).toContain('no longer tries');
  expect((await world.json<Message[]>('inbox')).at(-1)?.body).toContain('nexus resume ada');
});

test('a task waits a limit out, and a wait for it does not return meanwhile', async () => {
  const { world, add, rest, until, subjects } = await openDesk('land = "auto"\non-limit = "wait"');
  world.write(join(world.nexusHome, 'config.toml'), 'limit_backoff = "2s"');
  const { directive, lift } = limitIn(world);
  const { id } = await add(`Write it\n${directive} ${shell('echo a > a')} ${submit()}`);
  await until(id, { heldBecause: 'reset' });
  lift();
  expect(await rest(id)).toMatchObject({ state: 'landed' });
  expect((await subjects()).filter((subject) => subject === 'Write it')).toHaveLength(1);
});
