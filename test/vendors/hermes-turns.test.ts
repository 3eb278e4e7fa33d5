import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate, TOKENS, type ModelRequest, type Reply } from './models/scripted-model.js';
import { hermesRig } from './rigs/hermes.js';

const { tools } = hermesRig;

/** A turn that delegates. The parent gets the goal back with the result, so only the system prompt tells them apart. */
function delegation({ model }: Stage, goal: string, child: Reply) {
  const either = (request: ModelRequest) => (request.messages[0]!.text.includes(goal) ? child : { say: 'Under way.' });
  model.when(goal, either);
  return { call: { name: 'delegate_task', input: { goal } } };
}

async function expectSubagentCounted(stage: Stage, requests: number) {
  const { model, world } = stage;
  const before = model.requests.length;
  const gate = new Gate();
  model.when('There are seven', { say: 'Seven, I hear.' });
  const sent = await world.dm(
    'ada',
    stage.cue(delegation(stage, 'Count the plums', { say: 'There are seven.', gate })),
  );
  await gate.reached;
  await expect.poll(() => model.requests.length - before).toBe(requests - 1);
  expect(await world.show('ada')).toMatchObject({ state: 'busy' });
  gate.open();

  const { rows, end } = await stage.outcome(await world.untilMessage(sent.id, 'done'));
  expect(rows.at(-2)).toMatchObject({ text: 'Seven, I hear.' });
  expect(rows.filter((row) => row.kind === 'tool')).toMatchObject([{ tool: 'task', title: 'Count the plums' }]);
  expect(end?.usage).toMatchObject({ outputTokens: requests * TOKENS.output });
}

async function submit(stage: Stage, text: string, effect: RegExp) {
  const person = await sitAtTerminal(stage);
  await person.type(text);
  await person.insist(['Enter'], async () => effect.test(await person.screen()));
}

describe('headless', () => {
  const stages = new Stages(new Pair(hermesRig, null));

  test('a subagent works within the turn, and its tokens count', async () => {
    await expectSubagentCounted(await stages.shared(), 3);
  });
});

describe('headed', () => {
  const stages = new Stages(new Pair(hermesRig, 'tmux'));

  test('the answer is the one that follows a background subagent, and its tokens count', async () => {
    await expectSubagentCounted(await stages.shared(), 4);
  });

  test('`nexus interrupt` stops the subagents that it waits for', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const gate = new Gate();
    const sent = await world.dm('ada', stage.cue(delegation(stage, 'Count for ever', { gate })));
    await gate.reached;
    await expect.poll(async () => (await world.rows('ada')).at(-1)).toMatchObject({ subagents: 1 });

    await world.nexus('interrupt', 'ada');

    await expect.poll(() => stage.model.timesSeen('status=interrupted')).toBe(1);
    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
    await stage.chat();
  });

  test('the end of a background command starts a turn of the agent’s own', async () => {
    const stage = await stages.shared();
    const { call, release } = stage.longCommand();
    const background = { ...call, input: { ...call.input, background: true, notify_on_complete: true } };
    stage.model.when('[IMPORTANT: Background process', { say: 'The job is over.' });
    const { turn } = await stage.world.dm('ada', stage.cue({ call: background }), '--wait');

    release();

    await expect
      .poll(async () => (await stage.world.rows('ada')).filter((row) => row.turn === turn! + 1))
      .toMatchObject([{ kind: 'input', from: 'ada' }, { text: 'The job is over.' }, { outcome: 'completed' }]);
  });

  test('the nexus tools outlast /reload-mcp', async () => {
    const stage = await stages.shared();
    await submit(stage, '/reload-mcp now', /MCP servers reloaded/);

    await stage.world.ask('ada', stage.cue({ call: tools.dm('headed', { to: 'human', message: 'Still here' }) }));

    expect(await stage.world.nexus('inbox')).toContain('Still here');
  });

  test('mail leaves an attached image to the person’s draft', async () => {
    const stage = await stages.last();
    const { world, model } = stage;
    world.write(join(world.project, 'quince.png'), 'not much of a picture');
    await submit(stage, '/image quince.png', /Attached image/);

    await stage.chat();
    expect(model.timesSeen('quince.png')).toBe(0);

    await submit(stage, stage.cue({ say: 'A fine fruit.' }), /A fine fruit/);
    expect(model.timesSeen('quince.png')).toBeGreaterThan(0);
  });
});
