import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { NexusEvent } from '../../src/protocol/events.js';
import { readRoute } from '../../src/protocol/web-routes.js';
import { linkedMachine } from '../support/machines.js';
import { batches, hold, seen } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';
import { startWeb } from '../support/web.js';
import { createWorld } from '../support/world.js';

test('an agent of another machine is shown, alerted of, answered, read and interrupted', async () => {
  const world = createWorld();
  const file = join(world.root, 'links');
  const links = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  const settings = `[alerts]\nkinds = ["waiting"]\ncommand = 'echo "$NEXUS_ALERT_URL" >> ${file}'\n`;
  world.write(join(world.nexusHome, 'config.toml'), settings);
  const { far, wire } = await linkedMachine(world);
  const { sessionId: agent } = await far.launch('--name', 'bob', 'stand-in');
  const events = follow<NexusEvent>(world, ['events']);
  const alerts = () => events.items().filter((event) => event.type === 'alert');
  const web = await startWeb(world);
  const phone = await web.pair();
  const stream = await phone.events();
  const shown = () => stream.lists.agents[agent]!;
  await events.until(({ type }) => type === 'roster');
  await expect.poll(shown).toMatchObject({ label: 'bob@box', machine: 'box', reachable: true });

  await phone.post('reply', { agent, text: `[[ask One]] [[ask Two]] ${hold(far).directive}` });
  await expect.poll(() => [shown().requests[0]?.title, links(), alerts().length]).toEqual(['One', [''], 1]);
  expect(alerts()[0]).not.toHaveProperty('url');
  world.write(join(world.nexusHome, 'config.toml'), `${settings}[web]\nurl = "https://desk.example"`);
  expect(await web.newLink()).toContain('desk.example');
  expect((await phone.post('allow', { agent, request: shown().requests[0]!.id })).body).toEqual({
    text: 'Allowed. bob@box has your answer.',
  });
  await expect.poll(() => [shown().requests[0]?.title, links().length, alerts().length]).toEqual(['Two', 2, 2]);
  const request = shown().requests[0]!.id;
  const link = new URL(links()[1]!);
  expect([link.origin, alerts()[1]!.url]).toEqual(['https://desk.example', link.href]);
  expect(readRoute(link.hash)).toEqual({ to: 'agent', agent: 'bob@box', request });
  await phone.post('deny', { agent, request });
  await expect.poll(() => seen(far, 'approval').map(({ allowed }) => allowed)).toEqual([true, false]);
  expect((await phone.post('interrupt', { agent, turn: 0 })).body).toEqual({ text: 'The turn of bob@box has ended.' });
  expect((await phone.get(`agents/${agent}/turns`)).text).toContain('allowed');

  // While the link is silent, this machine takes the next turn for the one that the page saw.
  const there = await far.client();
  const [seenTurn, unseenTurn] = [hold(far), hold(far)];
  await there.send(agent, seenTurn.directive);
  await expect.poll(shown).toMatchObject({ standing: 'busy', turn: 1 });
  wire.silence();
  const late = phone.post('interrupt', { agent, turn: 1 });
  const { id } = await there.send(agent, unseenTurn.directive, { timing: 'yield_turn' });
  seenTurn.release();
  await far.untilMessage(id, 'delivered');
  wire.repair();
  expect((await late).body.error?.message).toContain('has ended a turn since');
  unseenTurn.release();
  expect((await far.until(agent, 'idle')).lastTurn?.outcome).toBe('completed');

  wire.silence();
  wire.cut();
  await expect.poll(() => shown().reachable).toBe(false);
  const [reply, turns] = await Promise.all([
    phone.post('reply', { agent, text: 'When you can.' }),
    phone.get(`agents/${agent}/turns`),
  ]);
  expect([reply.body.text, turns.body.error?.code]).toEqual([
    expect.stringContaining('when the link to its machine is back'),
    'unreachable',
  ]);
  expect(batches(far).flat()).not.toContain('When you can.');
});
