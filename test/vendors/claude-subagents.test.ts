// Turns that the real Claude Code starts by itself, and its subagents.
import { expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { Gate, TOKENS } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';

const headed = new Stages(new Pair(claudeRig, 'tmux'));
const headless = new Stages(new Pair(claudeRig, null));
const { tools } = claudeRig;
const REPORT = '<task-notification>';

const subagent = (prompt: string, more?: object) => ({
  name: 'Agent',
  input: { description: 'Look', prompt, ...more },
});
const rowsAfter = async ({ world }: Stage, turn: number) => (await world.rows('ada')).filter((row) => row.turn > turn);

test.for([headed, headless])('a turn waits for its subagent, and counts its tokens: $pair.mode', async (stages) => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const [{ tokens }, requests, gate] = [await world.show('ada'), model.requests.length, new Gate()];
  const errand = stage.cue({ call: tools.shell('echo looking') }, { say: 'Found it.', gate });
  model.when(REPORT, { say: 'The final answer.' });
  const call = subagent(errand, { run_in_background: true });

  const asking = world.dm('ada', stage.cue({ call }, { say: 'I will wait.' }), '--wait');
  await expect.poll(() => world.rows('ada')).toContainEqual(expect.objectContaining({ subagents: 1 }));
  expect(await world.show('ada')).toMatchObject({ state: 'busy' });
  gate.open();

  const sent = await asking;
  expect(sent).toMatchObject({ state: 'done', answer: 'The final answer.' });
  const { rows, end } = await stage.outcome(sent);
  expect(rows).toContainEqual(expect.objectContaining({ tool: 'task', title: 'Look' }));
  const asked = model.requests.length - requests;
  expect(end?.usage).toMatchObject({ inputTokens: asked * TOKENS.input, outputTokens: asked * TOKENS.output });
  expect((await world.show('ada')).tokens - tokens).toBe(asked * (TOKENS.input + TOKENS.output));
});

test('a subagent in the foreground is counted too', async () => {
  const stage = await headless.shared();
  const call = subagent(stage.cue({ say: 'Found it.' }), { run_in_background: false });
  const { end } = await stage.outcome(await stage.world.dm('ada', stage.cue({ call }, { say: 'Thanks.' })));
  expect(end?.usage).toMatchObject({ outputTokens: 3 * TOKENS.output });
});

test.for([headed, headless])('mail gets in while only a subagent works: $pair.mode', async (stages) => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const gate = new Gate();
  const call = subagent(stage.cue({ say: 'Found it.', gate }), { run_in_background: true });
  const { id } = await world.dm('ada', stage.cue({ call }, { say: 'I will wait.' }));
  await expect.poll(async () => (await world.rows('ada')).at(-1)).toMatchObject({ subagents: 1 });

  const urgent = await world.dm('ada', stage.cue({ say: 'Read at once.' }));

  await expect.poll(() => model.everSaw(urgent.body)).toBe(true);
  gate.open();
  expect(await stage.outcome(urgent)).toMatchObject({ state: 'done' });
  expect(await world.message(id)).toMatchObject({ state: 'done' });
});

test.for([headed, headless])('the end of a background command starts a turn like any: $pair.mode', async (stages) => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const [command, gate] = [stage.longCommand(), new Gate()];
  const call = { ...command.call, input: { ...command.call.input, run_in_background: true } };
  model.when(REPORT, { say: 'It has ended.', gate });
  const { turn, answer } = await world.dm('ada', stage.cue({ call }, { say: 'Started.' }), '--wait');
  expect(answer).toBe('Started.');

  command.release();

  await gate.reached;
  await world.until('ada', 'busy');
  gate.open();
  await world.until('ada', 'idle');
  expect((await rowsAfter(stage, turn!)).filter(({ kind }) => kind !== 'notice')).toMatchObject([
    { text: 'It has ended.' },
    { outcome: 'completed', usage: { outputTokens: TOKENS.output } },
  ]);
  await stage.chat();
});

test('a revived headless agent counts only its new tokens, and learns its new name', async () => {
  const stage = await headless.last();
  const { world, model } = stage;
  await world.nexus('rename', 'ada', 'bea');
  await world.nexus('restart', 'bea');

  await world.ask('bea', 'Who are you?');

  expect([model.timesSeen('You are the agent "bea"'), model.timesSeen('You are the agent "ada"')]).toEqual([1, 0]);
  expect((await world.rows('bea')).at(-1)).toMatchObject({ usage: { outputTokens: TOKENS.output } });
});

test('a teammate in a pane of its own does not keep the turn open', async () => {
  const stage = await headed.empty();
  const { world } = stage;
  world.env.CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS = '1';
  await stage.launch({ argv: ['--teammate-mode', 'tmux'] });

  const cue = stage.cue({ call: subagent('Help out.', { name: 'mate' }) }, { say: 'It has a mate.' });
  const { answer, turn } = await world.dm('ada', cue, '--wait');

  expect(answer).toBe('It has a mate.');
  await expect
    .poll(async () => (await rowsAfter(stage, turn!)).slice(0, 3))
    .toMatchObject([{ text: 'Its teammate mate wrote to it.' }, { text: 'ok' }, { outcome: 'completed' }]);
  await stage.chat();
});

// Claude's clocks tick by the minute, so one agent waits for both.
test('work that Claude takes up after a limit runs once, and a scheduled prompt is its own', async () => {
  const stage = await headed.last();
  const { world, model } = stage;
  const schedule = { name: 'CronCreate', input: { cron: '* * * * *', prompt: 'Tick.', recurring: false } };
  await world.launch('--name', 'bea', '--tmux', '--detach', 'claude', ...claudeRig.argv('headed'));
  await world.ask('bea', stage.cue({ call: schedule }));
  let tries = 0;
  const cut = await world.dm(
    'ada',
    stage.cue(() => (tries++ === 0 ? { fail: 'limit', resetsInS: 2 } : { say: 'Done after all.' })),
  );
  await world.until('ada', 'limited');
  await world.nexus('admin', 'dlq', 'requeue', cut.id);

  await world.untilMessage(cut.id, 'done');

  const { rows, error } = await stage.outcome(cut);
  expect(rows).toMatchObject([{ kind: 'notice' }, { text: 'Done after all.' }, { outcome: 'completed' }]);
  expect([error, tries, await world.json('admin', 'dlq', 'list')]).toEqual([null, 2, []]);
  await expect.poll(() => model.everSaw('Tick.')).toBe(true);
  await expect.poll(() => world.rows('bea')).toContainEqual(expect.objectContaining({ text: 'Tick.', from: 'bea' }));
});
