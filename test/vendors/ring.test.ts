import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import type { ModelRequest, ScriptedModel } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { hermesRig } from './rigs/hermes.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor, type Rig } from './rigs/rig.js';

const RIGS: Record<string, Rig> = { ada: claudeRig, bea: codexRig, cy: opencodeRig, dot: hermesRig };
const ROUTE = ['human', 'ada', 'bea', 'cy', 'dot', 'ada', 'human'];

test('four TUIs in tmux, one of each vendor and one of them dead, pass a message round', async () => {
  const world = createWorld();
  const models: Record<string, ScriptedModel> = {};
  for (const [name, rig] of Object.entries(RIGS)) models[name] = await installVendor(world, rig);
  explainFailure(world, ...Object.values(models));
  for (let hop = 1; hop < ROUTE.length - 1; hop++) {
    const [from, name, to] = ROUTE.slice(hop - 1) as [string, string, string];
    // Each model adds its name to what it really read, so the text comes home only if every hop carried it.
    models[name]!.when(`<nexus from="${from}"`, (request) => ({
      call: RIGS[name]!.tools.dm('headed', { to, message: `${newestBody(request)} ${name}` }),
    }));
  }
  for (const [name, rig] of Object.entries(RIGS)) {
    await world.launch('--name', name, '--tmux', '--detach', rig.harness, ...rig.argv('headed'));
    await world.until(name, 'idle');
  }
  await world.killHarness('bea');
  await world.until('bea', 'offline');

  await world.dm('ada', 'Seen by:');

  const inbox = () => world.json('inbox');
  await expect.poll(inbox, { interval: 1000 }).toMatchObject([{ from: 'ada', body: 'Seen by: ada bea cy dot ada' }]);
  for (const [name, { harness }] of Object.entries(RIGS)) {
    expect(await world.until(name, 'idle')).toMatchObject({ harness, backend: 'tmux' });
    expect(await world.rows(name)).toContainEqual(expect.objectContaining({ tool: 'mcp', status: 'completed' }));
  }
  expect(await world.json('admin', 'dlq', 'list')).toEqual([]);
}, 600_000);

function newestBody({ messages }: ModelRequest) {
  const heard = messages.filter(({ role }) => role !== 'system').map(({ text }) => text);
  return [...heard.join('\n').matchAll(/<nexus from=[^>]*>([^<]*)<\/nexus>/g)].at(-1)?.[1];
}
