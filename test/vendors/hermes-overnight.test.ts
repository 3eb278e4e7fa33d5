// What keeps the real Hermes awake that the host cannot see.
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate, TOKENS } from './models/scripted-model.js';
import { hermesRig } from './rigs/hermes.js';

const stages = new Stages(new Pair(hermesRig, 'tmux'));

test('a /background task keeps it awake until its end, and its tokens count once', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  const gate = new Gate();
  await stage.launch();
  const person = await sitAtTerminal(stage);
  await person.type(`/background ${stage.cue({ say: 'Done on the side.', gate })}`);
  await person.press('Enter');
  await gate.reached;

  await world.nexus('set', 'ada', '--sleep-after', '300ms');
  await expect.poll(async () => (await world.show('ada')).awakeBecause).toBe('a background job');
  gate.open();
  expect(await world.until('ada', 'asleep')).toMatchObject({ tokens: TOKENS.input + TOKENS.output });
});
