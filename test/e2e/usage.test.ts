import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hold, worldWith } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';
import { openDesk, writing } from './tasks/desk.js';

function rewrite(world: World, path: string, change: (text: string) => string) {
  world.write(path, change(readFileSync(path, 'utf8')));
}

test('usage counts each turn once through a trim, a removal that is cut short, and a removal', async () => {
  const world = await worldWith('bea');
  const nexus = await world.client();
  const { sessionId } = await world.launch('--name', 'ada', '--project', 'Shop', 'stand-in');
  const directory = join(world.nexusHome, 'agents', sessionId);
  for (const body of ['one', 'two', 'three']) await nexus.ask('ada', body);
  await nexus.stop('ada');
  let day = 0;
  rewrite(world, join(directory, 'activity.jsonl'), (text) =>
    text.replace(/"at":"[^"]+"(?=.*"turn_end")/g, () => `"at":"2020-01-0${Math.min(++day, 2)}T18:${day}5:00.000Z"`),
  );
  world.write('nexus/config.toml', '[retention]\nrecords = "1ms"');
  await world.killDaemon();
  expect((await world.rows('ada')).filter(({ kind }) => kind === 'turn_end')).toHaveLength(1);
  const ada = { sessionId, name: 'ada', project: 'Shop', task: null, turns: 3, inputTokens: 300, outputTokens: 60 };
  expect(await nexus.usage({ project: 'shop' })).toMatchObject([{ ...ada, removed: false }]);

  cpSync(directory, join(world.root, 'aside'), { recursive: true });
  await nexus.remove('ada');
  await world.killDaemon();
  cpSync(join(world.root, 'aside'), directory, { recursive: true });
  expect(await nexus.usage({ project: 'shop' })).toMatchObject([{ ...ada, removed: false }]);
  await nexus.remove('ada');
  expect(await nexus.usage()).toMatchObject([
    { name: 'bea', turns: 0 },
    { ...ada, removed: true },
  ]);
  expect(await world.nexus('usage')).toMatch(/^Shop +ada \(removed\) +3 +300 +60 +0 +-$/m);
  expect(await nexus.usage({ since: new Date('2021-01-01') })).toMatchObject([{ name: 'bea' }]);
  expect(await nexus.usage({ by: 'project' })).toMatchObject([{ project: 'Shop', turns: 3 }]);

  // Midnight there is at 18:30 UTC, between the second turn and the third.
  const { stdout } = await world.attempt(['usage', '--by', 'day'], { env: { TZ: 'Asia/Kolkata' } });
  expect(stdout.split('\n').map((line) => line.split(/ +/).slice(0, 3))).toEqual([
    ['DAY', 'TURNS', 'INPUT'],
    ['2020-01-01', '1', '100'],
    ['2020-01-02', '1', '100'],
    ['2020-01-03', '1', '100'],
    ['all', '3', '300'],
  ]);
});

test('the use of a turn whose host was killed counts once, whether its agent is revived or removed', async () => {
  const world = await worldWith('ada', 'bea');
  const nexus = await world.client();
  const agents = await nexus.members();
  for (const agent of agents) {
    await world.untilMessage((await nexus.send(agent.sessionId, hold(world).directive)).id, 'delivered');
    await expect.poll(() => world.rows(agent.sessionId)).toContainEqual(expect.objectContaining({ kind: 'input' }));
    process.kill(world.descriptor(agent).runtime!.host.pid, 'SIGKILL');
    await world.until(agent.sessionId, 'offline');
  }
  await world.killDaemon();
  for (const agent of agents) {
    const stored = world.descriptor(agent);
    const facts = { ...stored.facts, spending: { inputTokens: 7, outputTokens: 1, costUsd: 0.5 } };
    world.write(`nexus/agents/${agent.sessionId}/descriptor.json`, JSON.stringify({ ...stored, facts }));
  }
  const cut = { turns: 1, inputTokens: 7, costUsd: 0.5 };
  expect(await nexus.usage()).toMatchObject([cut, cut]);
  await nexus.ask('ada', 'again');
  await nexus.remove('bea');
  expect(await nexus.usage()).toMatchObject([
    { turns: 2, inputTokens: 107 },
    { ...cut, removed: true },
  ]);
});

test('usage adds up by task, also where an earlier release kept only the records', async () => {
  const { world, nexus, until } = await openDesk('land = "auto"');
  await nexus.addTask(writing('a'), { cwd: world.project });
  await until('t_1', { state: 'landed' });
  await expect.poll(() => nexus.members()).toEqual([]);
  await world.nexus('run', '-m', 'hi', 'stand-in');
  const byTask = await nexus.usage({ by: 'task' });
  expect(byTask).toMatchObject([
    { task: 't_1', turns: 1, inputTokens: 100 },
    { task: null, turns: 1, inputTokens: 100 },
  ]);

  rmSync(join(world.nexusHome, 'usage.jsonl'));
  expect(await nexus.usage({ by: 'task' })).toEqual(byTask.slice(0, 1));
  expect(await nexus.usage()).toMatchObject([{ name: 't_1', task: 't_1', removed: true }]);
});
