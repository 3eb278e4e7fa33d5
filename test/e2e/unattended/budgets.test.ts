import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hearAlerts } from '../../support/alerts.js';
import { batches, hold, worldWith } from '../../support/stand-in/install.js';
import { openDesk, writing } from '../tasks/desk.js';

// Each turn of the stand-in uses 120 tokens.

test('at its cap an agent gets no more mail, across a kill, until a person raises that', async () => {
  const world = await worldWith();
  const heard = hearAlerts(world);
  await world.launch('--name', 'ada', '--budget', '200', 'stand-in');
  await world.ask('ada', 'one');
  await world.ask('ada', 'two');
  await expect
    .poll(heard)
    .toMatchObject([{ kind: 'budget', text: expect.stringContaining('240 of 200 tokens') as string }]);
  await world.killDaemon();
  const held = await world.dm('ada', 'three');
  expect(held.heldBecause).toBe('budget');
  expect(await world.nexus('members')).toMatch(/ada +budget/);
  expect(await world.failure(['resume', 'ada'])).toMatchObject({ exitCode: 1, code: 'over_limit' });
  await world.nexus('restart', 'ada');
  expect(await world.message(held.id)).toMatchObject({ heldBecause: 'budget' });
  expect((await world.attempt(['doctor'])).stdout).toContain('nexus resume ada --budget 1k');

  await world.nexus('resume', 'ada', '--budget', '1k');
  await world.untilMessage(held.id, 'done');
  expect((await world.show('ada')).budgets).toEqual([
    { of: 'agent', name: 'ada', cap: { tokens: 1000 }, spent: { tokens: 360, costUsd: 0 }, reached: false },
  ]);
});

test("a project's day counts removed agents, cuts the others' turns, and their work goes on first", async () => {
  const world = await worldWith('other');
  const settings = (amount: string) => world.write(join(world.nexusHome, 'config.toml'), `daily_budget = ${amount}`);
  settings('200');
  for (const name of ['ada', 'bea', 'cy']) await world.launch('--name', name, '--project', 'Shop', 'stand-in');
  await world.ask('cy', 'one');
  await world.nexus('rm', 'cy');
  const cut = await world.dm('bea', hold(world).directive);
  await world.untilMessage(cut.id, 'delivered');
  await world.ask('ada', 'two');
  expect(await world.untilMessage(cut.id, 'done')).toMatchObject({ outcome: 'interrupted' });
  const held = await world.dm('bea', 'later');
  expect(held.heldBecause).toBe('budget');
  expect(await world.ask('other', 'free')).toBe('echo: free');

  expect(await world.failure(['run', '--project', 'shop', '-m', 'hi', 'stand-in'])).toMatchObject({
    code: 'over_limit',
  });

  settings('"1M"');
  await world.untilMessage(held.id, 'done');
  expect(batches(world).slice(-2)).toEqual([[expect.stringContaining('cut short at a spending budget')], ['later']]);
});

test('a new day lifts the daily budget, and not the budget of an agent', async () => {
  const world = await worldWith();
  // These two zones never have the same date.
  world.env.TZ = 'Etc/GMT+12';
  await world.launch('--name', 'ada', '--project', 'shop', '--daily-budget', '100', 'stand-in');
  await world.launch('--name', 'bea', '--budget', '100', 'stand-in');
  for (const name of ['ada', 'bea']) await world.ask(name, 'one');
  const [daily, own] = [await world.dm('ada', 'two'), await world.dm('bea', 'two')];
  expect(daily.heldBecause).toBe('budget');
  world.env.TZ = 'Etc/GMT-14';
  await world.nexus('daemon', 'restart');
  await world.untilMessage(daily.id, 'done');
  expect(await world.message(own.id)).toMatchObject({ heldBecause: 'budget' });
});

test('a cost is a budget too, and one that no harness reports is not silent', async () => {
  const world = await worldWith();
  const heard = hearAlerts(world);
  for (const name of ['ada', 'bea']) await world.launch('--name', name, '--budget', '$0.50', 'stand-in');
  await world.ask('ada', '[[cost 0.6]]');
  await world.ask('bea', 'no price');
  expect((await world.dm('ada', 'more')).heldBecause).toBe('budget');
  await expect
    .poll(() =>
      heard()
        .map(({ text }) => text)
        .sort(),
    )
    .toEqual([expect.stringContaining('$0.60 of $0.50'), expect.stringContaining('reports no cost')]);
});

test('an agent can neither raise its budget nor launch its way past it', async () => {
  const world = await worldWith();
  await world.launch('--name', 'ada', '--budget', '300', 'stand-in');
  await world.ask('ada', '[[shell nexus resume ada --budget none; nexus launch --name kid --budget none stand-in]]');
  expect(JSON.stringify(await world.rows('ada'))).toContain('Only a person can change a budget');
  await world.ask('kid', 'one');
  await world.ask('kid', 'two');
  for (const name of ['ada', 'kid']) expect((await world.dm(name, 'more')).heldBecause).toBe('budget');
});

test('a task at its budget is stuck and frees its place, and goes on once that is raised', async () => {
  const { world, add, rest, task } = await openDesk('land = "auto"\nparallel = 1\nbudget = "100"');
  const [costly, cheap] = [await add('Think it over\n[[say hm]]'), await add(writing('b'))];
  expect(await rest(cheap.id)).toMatchObject({ state: 'landed' });
  expect(await task(costly.id)).toMatchObject({ state: 'stuck', error: { code: 'budget' } });
  expect(await world.failure(['task', 'retry', costly.id])).toMatchObject({ code: 'over_limit' });
  // A new author has what the last one spent against it.
  expect(await world.failure(['task', 'retry', costly.id, '--harness', 'stand-in'])).toMatchObject({
    code: 'over_limit',
  });

  await world.dm(costly.id, writing('a'));
  await world.nexus('task', 'retry', costly.id, '--budget', '2k');
  expect(await rest(costly.id)).toMatchObject({ state: 'landed' });
});

test("no task starts once the day's budget is spent", async () => {
  const { world, add, rest, until, setWork } = await openDesk('land = "auto"\ndaily-budget = 100');
  await rest((await add(writing('a'))).id);
  await expect.poll(() => world.json('members')).toEqual([]);
  const { id } = await add(writing('b'));
  expect((await until(id, { state: 'queued', heldBecause: 'budget' })).detail).toContain('midnight');
  setWork('land = "auto"\ndaily-budget = "1M"');
  await world.nexus('task', 'retry', id);
  await until(id, { state: 'landed' });
});

test.for([
  ['--budget', '', 'tokens such as'],
  ['--budget', '1.5', 'tokens such as'],
  ['--daily-budget', '5 euros', 'tokens such as'],
  ['--sleep-after', '30', 'a duration such as'],
])('%s %j is refused with the forms that it takes', async ([flag, value, advice]) => {
  const world = await worldWith();
  const { exitCode, message } = await world.failure(['launch', flag!, value!, 'stand-in']);
  expect([exitCode, message]).toEqual([2, expect.stringContaining(advice!)]);
});
