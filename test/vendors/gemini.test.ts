import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { paths } from '../../src/install/home.js';
import { createWorld, REPOSITORY, type World } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import { geminiWire } from './models/gemini.js';
import { installVendor } from './rigs/rig.js';

const MODEL = 'gemini-2.5-flash';

function prepare(world: World, modelUrl: string) {
  Object.assign(world.env, { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: modelUrl });
  const settings = {
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  world.write(join(world.home, '.gemini/settings.json'), JSON.stringify(settings));
}

/** Launches the real Gemini CLI from the manifest that ships as an example. */
async function launchGemini() {
  const world = createWorld();
  const model = await installVendor(world, { wire: geminiWire, prepare });
  explainFailure(world, model);
  const manifest = readFileSync(join(REPOSITORY, 'src/harnesses/gemini/manifest.toml'));
  world.write(join(paths.manifests(world.nexusHome), 'gemini.toml'), manifest);
  await world.launch('--name', 'gem', '--headless', 'gemini', '--model', MODEL, '--skip-trust');
  return { world, model };
}

test('it answers, and after kill -9 comes back with its history and its flags', async () => {
  const { world, model } = await launchGemini();
  model.when('Remember quince', { say: 'Quince it is.' });
  model.when('Which fruit', { say: 'The same one.' });
  expect(await world.ask('gem', 'Remember quince')).toBe('Quince it is.');

  await world.killHarness('gem');
  const later = await world.dm('gem', 'Which fruit', '--wait');

  expect(later).toMatchObject({ answer: 'The same one.', contextLost: false });
  expect(model.timesSeen('Remember quince')).toBe(1);
  expect(model.requests.at(-1)!.messages).toContainEqual({ role: 'assistant', text: 'Quince it is.' });
  expect(model.requests.map((request) => request.model)).toEqual([MODEL, MODEL]);
  expect(await world.show('gem')).toMatchObject({ model: MODEL });
  const texts = (await world.rows('gem')).filter((row) => row.kind === 'text');
  expect(texts).toMatchObject([{ text: 'Quince it is.' }, { text: 'The same one.' }]);

  await world.nexus('stop', 'gem');
  expect(await world.agentProcesses()).toEqual([]);
});

test('its tools wait for an approval, it can send mail, and the error code that the manifest names is a limit', async () => {
  const { world, model } = await launchGemini();
  const approve = async (...flags: string[]) => {
    const { approvals } = await world.until('gem', 'waiting');
    await world.nexus('approve', 'gem', approvals[0]!.id, ...flags);
    await world.until('gem', 'idle');
  };
  model.when('Make a file', { call: { name: 'run_shell_command', input: { command: 'touch made.txt' } } });
  model.when('Write to me', { call: { name: 'mcp_nexus_dm', input: { to: 'human', message: 'It is made.' } } });

  await world.dm('gem', 'Make a file');
  const { requests } = await world.until('gem', 'waiting');
  expect(requests).toMatchObject([{ command: expect.stringContaining('touch made.txt') as string }]);
  expect(existsSync(join(world.project, 'made.txt'))).toBe(false);
  await approve('--always');
  expect(existsSync(join(world.project, 'made.txt'))).toBe(true);
  const tools = (await world.rows('gem')).filter((row) => row.kind === 'tool');
  expect(tools).toMatchObject([{ tool: 'shell', status: 'completed' }]);
  await world.ask('gem', 'Make a file');
  expect(existsSync(join(world.home, '.gemini/policies'))).toBe(false);

  await world.dm('gem', 'Write to me');
  await approve();
  expect(await world.json('inbox')).toMatchObject([{ from: 'gem', body: 'It is made.' }]);

  model.when('One more', { fail: 'limit' });
  const { id } = await world.dm('gem', 'One more');
  await world.until('gem', 'limited');
  expect(await world.message(id)).toMatchObject({ state: 'failed', error: { code: 'provider_limit' } });
});
