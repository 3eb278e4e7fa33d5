// What a person can do to pi that the conformance suite does not.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Message } from '../../src/protocol/message.js';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate } from './models/scripted-model.js';
import { configurePi, piFile, piRig } from './rigs/pi.js';
import { VENDORS } from './rigs/rig.js';

const OWN_EXTENSION = `export default (pi) => {
  pi.registerCommand('ask', { handler: (_, { ui }) => ui.confirm('Shall I?', '') });
  pi.on('session_before_compact', async ({ preparation: { firstKeptEntryId, tokensBefore }, signal }) => {
    const { existsSync } = await import('node:fs');
    while (!signal.aborted && !existsSync(process.env.HOME + '/compacted')) await new Promise((go) => setTimeout(go, 50));
    return { compaction: { summary: 'In short.', firstKeptEntryId, tokensBefore } };
  });
};`;

const stages = new Stages(new Pair(piRig, 'tmux'), (world) => {
  configurePi(world, { compaction: { keepRecentTokens: 1 } });
  world.write(piFile(world, 'extensions/own.js'), OWN_EXTENSION);
  return [];
});
const headless = new Stages(new Pair(piRig, null));

async function enter(stage: Stage, line: string) {
  const person = await sitAtTerminal(stage);
  await person.type(line);
  await person.press('Enter');
  return person;
}

async function expectAnswer(stage: Stage, sent: Message, text: string) {
  expect(await stage.outcome(sent)).toMatchObject({ state: 'done', rows: [{}, { text }, { outcome: 'completed' }] });
}

async function startStreaming(stage: Stage) {
  const gate = new Gate();
  const first = await stage.world.dm('ada', stage.cue({ say: 'This takes a while.', gate }));
  await gate.reached;
  return first;
}

test('mail that was to steer a turn outlives Esc, and stays out of the editor', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const first = await startStreaming(stage);
  const second = await world.dm('ada', stage.cue({ say: 'Heard.' }), '--timing', 'steer');
  await expect.poll(async () => (await world.message(second.id)).state).not.toBe('queued');

  await world.press('ada', 'Escape');

  expect(await stage.outcome(first)).toMatchObject({ outcome: 'interrupted' });
  await expectAnswer(stage, second, 'Heard.');
  expect(model.timesSeen(second.body)).toBe(1);
  expect(await world.screen('ada')).toMatch(/^─+\n\s*\n─+$/m);
});

test('mail that was to steer a turn goes to the conversation that /new puts in its place', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const first = await startStreaming(stage);
  const second = await world.dm('ada', stage.cue({ say: 'Heard.' }), '--timing', 'steer');

  await enter(stage, '/new');

  await expectAnswer(stage, second, 'Heard.');
  expect([first, second].map(({ body }) => model.timesSeen(body))).toEqual([0, 1]);
});

test('an error that pi retries fails nothing', async () => {
  const stage = await stages.shared();
  let attempts = 0;
  const cue = stage.cue(() => (attempts++ === 0 ? { fail: 429 } : { say: 'At last.' }));

  expect(await stage.world.dm('ada', cue, '--wait')).toMatchObject({ state: 'done', answer: 'At last.' });
  expect(await stage.world.show('ada')).toMatchObject({ state: 'idle' });
});

test('a dialog of the user’s own extension shows as waiting, also after /reload', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  await (await enter(stage, '/reload')).sees('Reloaded');
  await enter(stage, '/ask');

  expect((await world.until('ada', 'waiting')).detail).toContain('Shall I?');
  const held = await world.dm('ada', stage.cue({ call: piRig.tools.nexus('whoami', {}) }));
  await world.press('ada', 'Enter');

  expect((await stage.outcome(held)).rows).toMatchObject([{}, { tool: 'mcp', status: 'completed' }, {}, {}]);
});

test('it is busy while it compacts, and takes mail afterwards', async () => {
  const stage = await stages.shared();
  const { world } = stage;
  await stage.chat();
  await enter(stage, '/compact');
  await world.until('ada', 'busy');
  const held = await world.dm('ada', stage.cue({ say: 'Shorter now.' }), '--timing', 'steer');

  world.write(join(world.home, 'compacted'), '');

  await expectAnswer(stage, held, 'Shorter now.');
  expect(stage.model.timesSeen('In short.')).toBe(1);
  expect(stage.model.timesSeen('You are the agent "ada"')).toBe(1);
});

test('with no login it waits for a person, and needs no pi-acp', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  rmSync(join(world.bin, 'pi-acp'));
  const local = { baseUrl: `${model.url}/v1`, api: 'openai-completions', models: [{ id: 'scripted' }] };
  world.write(piFile(world, 'models.json'), JSON.stringify({ providers: { local } }));
  await stage.launch({ flags: ['--initial-prompt', 'The first prompt.'] });
  expect((await world.until('ada', 'waiting')).detail).toContain('/login');
  const held = await world.dm('ada', stage.cue({ say: 'Logged in.' }), '--timing', 'yield_turn');

  await world.press('ada', '/login local', 'Enter');
  await expect.poll(() => world.screen('ada')).toMatch(/Enter API key/i);
  await world.press('ada', 'test', 'Enter');

  await expectAnswer(stage, held, 'Logged in.');
  expect(model.timesSeen('The first prompt.')).toBe(1);
});

test('it waits for a person to trust the folder', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  world.write(join(world.project, '.pi/extensions/own.js'), OWN_EXTENSION);
  await stage.launch();
  expect((await world.until('ada', 'waiting')).detail).toContain('trust this folder');

  await (await sitAtTerminal(stage)).sees('Do not trust');
  await world.press('ada', 'Enter');

  await stage.chat();
});

test('headless, an error is the answer, and the death of pi behind pi-acp ends the turn', async () => {
  const stage = await headless.empty();
  const { world } = stage;
  await stage.launch();
  expect(await world.ask('ada', stage.cue({ fail: 400 }))).toMatch(/^The turn failed: .*malformed/);
  const cut = await startStreaming(stage);

  process.kill((await world.agentProcesses()).find(({ args }) => args.trim() === 'pi')!.pid, 'SIGKILL');

  expect(await world.untilMessage(cut.id, 'failed')).toMatchObject({ error: { code: 'harness_exited' } });
  expect(await stage.chat()).toMatchObject({ contextLost: false });
});

test('pi-acp with no pi says what to install', async () => {
  const { world } = await headless.empty();
  const [node, adapter] = ['runtimes/bin/node', 'manifests/node_modules/.bin/pi-acp'].map((to) => join(VENDORS, to));
  world.program('pi-acp', `exec '${node}' '${adapter}'`);
  world.env.PATH = `${world.bin}:/usr/bin:/bin`;
  rmSync(join(world.bin, 'pi'));

  expect((await world.failure(['launch', '--headless', 'pi'])).message).toContain('pi is not on PATH. Install it');
});
