import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { opencodeRig } from './rigs/opencode.js';

const headed = new Stages(new Pair(opencodeRig, 'tmux'));
const headless = new Stages(new Pair(opencodeRig, null));
const { tools } = opencodeRig;

const questions = [{ question: 'Which fruit?', header: 'Fruit', options: [{ label: 'Fig', description: 'A fig' }] }];
const QUESTION = { name: 'question', input: { questions } };

/** OpenCode puts a reminder in each prompt to its `plan` agent. */
const isPlanning = ({ model }: Stage) => /plan mode.*read-only/is.test(model.requests.at(-1)!.messages.at(-1)!.text);

test('headed: a delivery keeps the agent that the person picked, and waits for their answer to a question', async () => {
  const stage = await headed.empty();
  const { world, model } = stage;
  // The user's own variables stay as they are, so Nexus has to take its second choices.
  world.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ model: 'scripted/other' });
  world.env.OPENCODE_TUI_CONFIG = world.write('tui.json', '{}');
  world.env.npm_config_offline = 'true';
  world.write('home/.config/opencode/AGENTS.md', 'Prefer figs.');
  await stage.launch({ argv: ['--prompt', stage.cue({ say: 'Started by the flag.' })] });
  await world.until('ada', 'idle');
  expect(await world.rows('ada')).toContainEqual(expect.objectContaining({ text: 'Started by the flag.' }));
  expect(model.requests).toMatchObject([{ model: 'other' }]);
  expect(model.requests[0]!.messages[0]!.text).toContain('You are the agent "ada"');
  expect(model.timesSeen('Prefer figs.')).toBe(1);
  expect(isPlanning(stage)).toBe(false);

  const person = await sitAtTerminal(stage);
  await person.press('Tab');
  await person.sees(/Plan ·/);
  await person.type(stage.cue({ say: 'Planning now.' }));
  await person.press('Enter');
  await person.sees('Planning now.');
  await stage.chat();
  expect(isPlanning(stage)).toBe(true);

  const asking = await world.dm('ada', stage.cue({ call: QUESTION }));
  expect((await world.until('ada', 'waiting')).requests).toMatchObject([{ kind: 'question', title: 'Which fruit?' }]);
  await person.sees('A fig');
  await person.press('Enter');
  expect(await stage.outcome(asking)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });

  await expectSubagentToAsk(stage);
});

test('headless: --agent takes effect, a subagent’s approval reaches Nexus, and the server wants a password', async () => {
  const stage = await headless.empty();
  stage.world.write('my project/opencode.json', JSON.stringify({ agent: { plan: { tools: { nexus_dm: false } } } }));
  await stage.launch({ argv: ['--agent', 'plan'] });
  await stage.chat();
  expect(isPlanning(stage)).toBe(true);
  expect((await stage.world.rows('ada'))[0], 'a tool that the settings take away is named').toMatchObject({
    kind: 'notice',
    text: expect.stringContaining('deny nexus_dm to its agent "plan"') as string,
  });

  const asking = await stage.world.dm('ada', stage.cue({ call: QUESTION }, { say: 'Figs, then.' }));
  await stage.world.until('ada', 'waiting');
  await (await stage.world.client()).deny('ada', undefined, { reason: 'Pick one yourself.' });
  expect((await stage.outcome(asking)).rows, 'the turn goes on after a reason').toContainEqual(
    expect.objectContaining({ text: 'Figs, then.' }),
  );
  expect(stage.model.timesSeen('Pick one yourself.')).toBe(1);

  const commandLines = (await stage.world.agentProcesses()).map(({ args }) => args).join('\n');
  const [, port] = /acp --hostname 127\.0\.0\.1 --port (\d+)/.exec(commandLines)!;
  expect((await fetch(`http://127.0.0.1:${port}/session`)).status).toBe(401);

  await expectSubagentToAsk(stage);

  const earlier = await stage.chat();
  const { resumeId } = await stage.world.show('ada');
  await stage.world.nexus('rm', 'ada');
  await stage.world.launch('--name', 'ada', '--tmux', '--detach', 'opencode', '-s', resumeId!);
  await stage.chat();
  expect(stage.remembers(earlier), 'the TUI resumes a headless conversation').toBe(true);
  expect(isPlanning(stage), 'in the agent that it had').toBe(true);
});

test('headed: a model that OpenCode does not know fails the launch, by name', async () => {
  const { world } = await headed.empty();
  const { message } = await world.failure(['launch', '--tmux', '--detach', 'opencode', '-m', 'scripted/none']);
  expect(message).toContain('no model "scripted/none" for --model');
});

async function expectSubagentToAsk(stage: Stage) {
  const { world } = stage;
  const path = stage.path('by-the-subagent');
  const prompt = stage.cue({ call: tools.guarded(path) }, { say: 'The subagent is done.' });
  const task = { name: 'task', input: { description: 'Make a file', prompt, subagent_type: 'explore' } };
  const sent = await world.dm('ada', stage.cue({ call: task }, { say: 'The parent is done.' }));

  const { requests, resumeId } = await world.until('ada', 'waiting');
  await world.nexus('approve', 'ada', requests[0]!.id);

  expect((await stage.outcome(sent)).rows).toMatchObject([
    { kind: 'input' },
    { kind: 'tool', tool: 'task', status: 'completed' },
    { kind: 'text', text: 'The parent is done.' },
    { kind: 'turn_end', outcome: 'completed' },
  ]);
  expect(existsSync(path)).toBe(true);
  expect(await world.show('ada')).toMatchObject({ resumeId });
}
