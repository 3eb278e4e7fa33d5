import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate } from './models/scripted-model.js';
import { copilotFile, copilotRig } from './rigs/copilot.js';

const stages = new Stages(new Pair(copilotRig, 'tmux'));

test('mail gets in while a subagent works', async () => {
  const stage = await stages.shared();
  const gate = new Gate();
  const prompt = stage.cue({ say: 'Explored.', gate });
  const input = { name: 'scout', description: 'Explore', prompt, agent_type: 'general-purpose', mode: 'background' };
  await stage.world.dm('ada', stage.cue({ call: { name: 'task', input } }, { say: 'It is under way.' }));
  await gate.reached;

  const sent = await stage.world.dm('ada', stage.cue({ say: 'Heard you.' }));

  await stage.world.untilMessage(sent.id, 'delivered');
  gate.open();
  expect((await stage.outcome(sent)).rows).toContainEqual(expect.objectContaining({ text: 'Heard you.' }));
});

test.for(['an interrupt', '/clear'])('steer mail that %s drops unread arrives afterwards, once', async (how) => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const person = await sitAtTerminal(stage);
  const gate = new Gate();
  await world.dm('ada', stage.cue({ say: 'This will take a while.', gate }));
  await gate.reached;
  const sent = await world.dm('ada', stage.cue({ say: 'Heard you.' }), '--timing', 'steer');
  await person.sees(sent.body);

  if (how === '/clear') {
    await person.typeAhead(how);
    await person.insist(['Enter'], async () => (await world.message(sent.id)).state === 'done');
  } else await world.nexus('interrupt', 'ada');

  await world.untilMessage(sent.id, 'done');
  gate.open();
  expect((await stage.outcome(sent)).rows).toContainEqual(expect.objectContaining({ text: 'Heard you.' }));
  expect(model.timesSeen(sent.body)).toBe(1);
});

test('mail that cuts a turn keeps what the person has typed ahead', async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const person = await sitAtTerminal(stage);
  const gate = new Gate();
  await world.dm('ada', stage.cue({ say: 'This will take a while.', gate }));
  await gate.reached;
  const typed = stage.cue({ say: 'Noted.' });
  await person.typeAhead(typed);
  await person.press('Enter');
  await person.sees('[pending');

  await stage.chat();

  gate.open();
  await world.until('ada', 'idle');
  expect(model.timesSeen(typed)).toBe(1);
});

test('with no login, mail fails and the agent waits for a person', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  for (const name of ['COPILOT_PROVIDER_BASE_URL', 'COPILOT_OFFLINE', 'COPILOT_MODEL']) delete world.env[name];
  await world.launch('--name', 'ada', '--tmux', '--detach', 'copilot');
  await world.until('ada', 'idle');

  const sent = await world.dm('ada', 'Hello.');

  await world.untilMessage(sent.id, 'failed');
  expect((await world.until('ada', 'waiting')).detail).toContain('Log in again');
});

test('only a person lets the extension handle permissions, and mail gets in after a no', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  rmSync(copilotFile(world, 'permissions-config.json'));
  const own = world.write(copilotFile(world, 'loaded'), '');
  const code = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(own)}, 'yes');
    await (await import('@github/copilot-sdk/extension')).joinSession();`;
  world.write(copilotFile(world, 'extensions/own/extension.mjs'), code);
  await stage.launch();
  const person = await sitAtTerminal(stage);
  await person.sees('wants elevated permissions');
  expect((await world.until('ada', 'waiting')).detail).toContain('may handle permission requests');

  await person.insist(['3'], async () => (await world.show('ada')).state === 'idle');

  await stage.chat();
  expect(await world.nexus('log', 'ada')).toContain('they show only in its terminal');
  expect(readFileSync(own, 'utf8')).toBe('yes');
  expect(stage.settings()).toEqual([null, null, null]);
});
