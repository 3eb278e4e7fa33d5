// What the real Claude Code keeps of a conversation that is branched, picked or given other arguments.
import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { claudeRig } from './rigs/claude.js';

const stages = new Stages(new Pair(claudeRig, 'tmux'));

test('a branch stands still while its parent goes on, and each way to pick a conversation brings its past', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const texts = async (agent: string) =>
    (await world.rows(agent)).flatMap((row) => (row.kind === 'text' ? row.text : []));
  await world.launch('--name', 'old', '--headless', 'claude');
  const first = await world.dm('old', stage.cue({ say: 'Before the fork.' }), '--wait');
  await world.nexus('fork', 'old', '--name', 'bea', '--tui', '--detach', '--', ...claudeRig.argv('headed'));
  const later = await world.dm('old', stage.cue({ say: 'After the fork.' }), '--wait');
  await world.nexus('restart', 'bea');
  await world.dm('bea', stage.cue({ say: 'In the branch.' }), '--wait');

  expect(stage.remembers(first)).toBe(true);
  expect(model.timesSeen(later.body) + model.timesSeen('You are the agent "old"')).toBe(0);

  // Nexus adds --fork-session, since others have this directory.
  await stage.launch({ argv: ['--continue'] });
  expect(await texts('ada')).toEqual(['Before the fork.', 'In the branch.']);

  const { resumeId } = await world.show('old');
  await world.nexus('rm', 'old');
  const person = await sitAtTerminal(stage);
  await person.type(`/resume ${resumeId}`);
  await person.insist(['Enter'], async () => (await world.show('ada')).resumeId === resumeId);
  await expect.poll(async () => (await texts('ada')).slice(2)).toEqual(['Before the fork.', 'After the fork.']);
});

test('a model, a mode or a system prompt that is taken out does not come back with the conversation', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const asked = async () => (await stage.chat(), model.requests.at(-1)!.model);
  // Unlike the rig's other model, Claude restores this one at a resume.
  const chosen = ['--model', 'opus', '--permission-mode', 'acceptEdits', '--append-system-prompt', 'Be terse.'];
  const { model: named } = await stage.launch({ argv: chosen });
  const opus = await asked();
  expect(named).toBe(opus);

  await world.nexus('set', 'ada', '--', '--append-system-prompt', 'Be kind.');
  expect((await world.show('ada')).model).not.toBe(opus);
  await world.nexus('restart', 'ada');

  expect(await asked()).not.toBe(opus);
  expect([model.timesSeen('Be terse.'), model.timesSeen('Be kind.')]).toEqual([0, 1]);
  expect(await world.screen('ada')).not.toContain('accept edits on');

  const person = await sitAtTerminal(stage);
  await person.type('/model opus');
  await person.insist(['Enter'], async () => (await world.show('ada')).model === opus);
});
