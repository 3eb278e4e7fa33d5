// A goal of the real Codex, which stops for good at a limit.
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { Gate, type Reply } from './models/scripted-model.js';
import { codexRig } from './rigs/codex.js';

const stages = new Stages(new Pair(codexRig, 'tmux'));

test('a goal that a limit has stopped goes on with the retry of its work', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const gate = new Gate();
  const steps: Reply[] = [{ fail: 'limit' }, { say: 'Counting.', gate }];
  model.when('Continue working toward the active thread goal', () => steps.shift() ?? { fail: 500 });
  const call = { name: 'create_goal', input: { objective: 'Count the pears' } };
  await stage.launch({ flags: ['--on-limit', 'wait'] });
  // Codex takes one of the two calls, according to its version.
  await world.dm('ada', stage.cue({ call }, { call: { ...call, namespace: 'goals' } }));
  await world.until('ada', 'limited');

  await world.nexus('resume', 'ada');

  await gate.reached;
  expect(await world.nexus('log', 'ada')).toContain('The goal that the limit stopped is active again.');
});
