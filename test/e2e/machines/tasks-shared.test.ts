import { expect, test } from 'vitest';
import { openWay } from '../../support/machines.js';
import { makeRepository } from '../../support/repository.js';
import { hold } from '../../support/stand-in/install.js';
import { openDesk, shell, submit, writing } from '../tasks/desk.js';
import { openFarDesk } from './far-desk.js';
import { impostor } from './impostor.js';

test('two machines and the far user each have a t_1 there, and each lands their own', async () => {
  const one = await openFarDesk('on = "box"');
  const { far } = one;
  const two = await openDesk('on = "box"');
  await openWay(two.world, far, 'box').add('--as', 'desk');
  await Promise.all([one.add(writing('one')), two.add(writing('two'))]);
  const agents = [await one.rest('t_1'), await two.rest('t_1')].map(({ state, agent }) => `${state} ${agent}`);
  expect(agents.sort()).toEqual(['review t_1-2@box', 'review t_1@box']);

  const git = await makeRepository(far);
  expect((await far.failure(['land', 't_1'])).message).toMatch(/works on t_1 of (laptop|desk)/);
  await far.nexus('task', 'add', writing('own'), '--harness', 'stand-in');
  await far.nexus('task', 'wait');
  for (const world of [far, one.world, two.world]) await world.nexus('land', 't_1');
  expect([await git(far.project, 'show', 'main:own'), one.read('one'), two.read('two')]).toEqual(['own', 'one', 'two']);
});

test('a daily budget counts only the spend of its own tasks there, rings once, and names a cure that works', async () => {
  const { world, far, add, until, setWork } = await openFarDesk('on = "box"\ndaily-budget = "2usd"');
  await far.nexus('launch', '--name', 'own', '--detach', 'stand-in');
  await far.ask('own', '[[cost 5]]');
  await add(`Cheap\n${shell('touch cheap')} [[cost 0.5]] ${submit()}`);
  await until('t_1', { state: 'review' });

  const { directive } = hold(world);
  await add(`Dear\n${shell('touch made')} [[cost 3]] ${directive}`);
  await until('t_2', { heldBecause: 'budget' });
  await expect.poll(async () => (await world.show('t_2@box')).detail).toContain('in the team file');
  expect((await world.failure(['resume', 't_2@box'])).message).toContain('in the team file');
  const notes = await world.json<{ body: string }[]>('inbox');
  expect(notes.map(({ body }) => body)).toEqual([expect.stringMatching(/\$3.50 of \$2.00.*in the team file/)]);
  expect(await far.json('inbox')).toEqual([]);
  setWork('on = "box"\ndaily-budget = "9usd"');
  await world.nexus('task', 'retry', 't_2');
  await until('t_2', { heldBecause: null });
});

test('local tasks hear of their conflicts while a stuck far task is out of reach', async () => {
  const desk = await openFarDesk('on = "box"');
  const { world, add, rest, setWork } = desk;
  await add(`Ask\n${shell('touch made')} [[mcp task_blocked {"reason":"No key."}]]`);
  await rest('t_1');
  await world.nexus('wait', 't_1@box');
  await desk.unplug();
  setWork('');
  await add(writing('same', 'one'));
  await add(writing('same', 'two'));
  await expect.poll(() => world.nexus('inbox')).toContain('will conflict in same');
});

test('a machine that answers a launch with no author, or will not take its terms, is not asked without end', async () => {
  const { world, add, until } = await openDesk('on = "odd"');
  await world.nexus('launch', '--name', 'ada', '--detach', 'stand-in');
  const { peer } = (await impostor(world, await world.show('ada'))).latest();
  const nothing = { lastTurn: null, endedWhy: null, report: null, refusal: null, spokenAt: null };
  const sight = { ...nothing, serial: 1, unread: false, forgotten: false, spent: { tokens: 0, costUsd: 0 }, terms: {} };
  let condition = 'absent';
  peer.handle('call', (call) => {
    const { channel, method, params } = call as { channel: number; method: string; params: { id?: string } };
    if (method === 'postings') return new Promise(() => peer.notify('items', { channel, items: [[]] }));
    if (method === 'openStore') return { has: [] };
    return params.id ? { ...sight, id: params.id, condition } : null;
  });
  await add('First');
  expect((await until('t_1', { state: 'stuck' })).error?.message).toContain('odd has launched no author');
  condition = 'busy';
  await add('Second');
  expect((await until('t_2', { state: 'stuck' })).error?.message).toMatch(/odd does not hold.*--install/);
});
