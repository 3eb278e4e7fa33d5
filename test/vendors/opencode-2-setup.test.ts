// The real OpenCode 2 among what its users have: settings, a background service, and agents from OpenCode 1.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Message } from '../../src/protocol/message.js';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { addSettings, opencode2Rig } from './rigs/opencode-2.js';
import { VENDORS } from './rigs/rig.js';

const stages = new Stages(new Pair(opencode2Rig, null));
const { tools } = opencode2Rig;

const notices = async ({ world }: Stage, agent = 'ada') =>
  (await world.rows(agent)).flatMap((row) => (row.kind === 'notice' ? row.text : [])).join('\n');

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return String(port);
}

test('agents keep apart from each other and from the user’s service, which runs no turn of theirs unnoticed', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const opencode = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await world.run('opencode', args);
    expect(exitCode, stderr).toBe(0);
    return stdout;
  };
  await opencode('service', 'set', 'port', await freePort());
  await world.nexus('register', '--name', 'cy');
  const greeting = () => stage.cue({ call: tools.dm('headless', { to: 'cy', message: 'Hello.' }) });
  await stage.launch({ flags: ['--initial-prompt', greeting()] });
  await world.launch('--name', 'bea', '--headless', 'opencode');
  await world.until('ada', 'idle');
  await world.dm('bea', greeting(), '--wait');
  expect((await world.json<Message[]>('messages', 'cy')).map(({ from }) => from).sort()).toEqual(['ada', 'bea']);
  expect([model.timesSeen('the agent "ada"'), model.timesSeen('the agent "bea"') > 0]).toEqual([0, true]);

  const late = stage.longCommand();
  await world.dm('bea', stage.cue({ call: late.call }));
  await late.started();
  await opencode('service', 'start');
  await expect.poll(() => model.everSaw('The server restarted')).toBe(true);
  late.release();
  await expect.poll(() => notices(stage, 'bea')).toContain('background service started during a turn');
  const service = (await world.agentProcesses()).filter(({ args }) => args.includes('--service'));

  const command = stage.longCommand();
  await world.dm('ada', stage.cue({ call: command.call }));
  await command.started();
  const asked = model.requests.length;
  await world.nexus('stop', 'ada');
  await world.nexus('stop', 'bea');

  expect(await world.agentProcesses()).toEqual(service);
  // At its start it goes on with every turn that a signal has cut.
  await opencode('service', 'restart');
  expect(await opencode('run', stage.cue({ say: 'For the user.' }))).toContain('For the user.');
  expect(model.timesSeen('You are the agent')).toBe(0);
  expect(model.requests).toHaveLength(asked + 1);
  await opencode('service', 'stop');
});

test('an agent from OpenCode 1 keeps its conversation and model after the upgrade', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const install = (bin: string) => world.program('opencode', `exec '${join(bin, 'opencode')}' "$@"`);
  install(join(VENDORS, 'node_modules/.bin'));
  await stage.launch({ argv: ['--pure', '-m', 'scripted/other'] });
  const earlier = await stage.chat();
  await world.nexus('stop', 'ada');

  install(process.env.VENDOR_PATH ?? opencode2Rig.bin!);
  const later = await stage.chat();

  expect(later.contextLost).toBe(false);
  expect(stage.remembers(earlier)).toBe(true);
  expect(model.requests.at(-1)!.model).toBe('other');
  expect(await notices(stage)).toMatch(/without "--pure"[^]*began in OpenCode 1/);
});

test('a model that OpenCode lacks holds mail, and settings that take the nexus tools away are named', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  await stage.launch({ argv: ['-m', 'late/usual', '--agent', 'terse'] });

  expect((await world.until('ada', 'waiting')).detail).toContain('OpenCode has no model late/usual');
  const held = await world.dm('ada', stage.cue({ say: 'At last.' }));
  expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });

  const late = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${stage.model.url}/v1`, apiKey: 'none' } };
  addSettings(world, {
    enabled_providers: ['late'],
    provider: { late: { ...late, models: { usual: {} } } },
    agent: { terse: { prompt: 'Be terse.', permission: { 'nexus_*': 'deny' } } },
  });
  await world.nexus('restart', 'ada');

  await world.untilMessage(held.id, 'done');
  expect(stage.model.timesSeen('Be terse.')).toBe(1);
  expect(await notices(stage)).toContain('to its agent "terse"');
});

test('the user’s own variable and a rule that denies every tool leave the nexus tools, and --continue takes a copy', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  world.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ model: 'scripted/other' });
  world.env.OPENCODE_PASSWORD = 'for-another-server';
  addSettings(world, { permission: { '*': 'deny' } });
  await stage.launch();
  await world.launch('--name', 'bea', '--headless', 'opencode');
  const message = 'The build is green.';
  const sent = await world.dm('ada', stage.cue({ call: tools.dm('headless', { to: 'bea', message }) }), '--wait');
  expect(await world.json<Message[]>('messages', 'bea')).toMatchObject([{ from: 'ada', body: message }]);
  await world.until('bea', 'idle');
  await world.nexus('rm', 'bea');
  await stage.chat();

  const prompt = stage.cue({ say: 'In the copy.' });
  await world.launch('--name', 'cy', '--headless', 'opencode', '--continue', '--prompt', prompt);

  const { resumeId } = await world.until('cy', 'idle');
  expect(resumeId).not.toBe((await world.show('ada')).resumeId);
  expect(stage.model.requests.at(-1)!.model).toBe('other');
  expect([prompt, sent.body].map((text) => stage.model.timesSeen(text))).toEqual([1, 1]);
});
