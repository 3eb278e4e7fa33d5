import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate, TOKENS, type ModelRequest, type Reply, type Wire } from './models/scripted-model.js';
import { hermesRig } from './rigs/hermes.js';

const { tools } = hermesRig;
const QUESTION = { call: { name: 'clarify', input: { question: 'Which pear?', choices: ['Bosc', 'Comice'] } } };

type Ending = 'cut' | 'length' | 'content_filter';

/** The rig's wire, which can also end a stream badly. */
const wire: Wire = {
  ...hermesRig.wire,
  async write(response, reply: Reply & { ending?: Ending }, request) {
    const { ending } = reply;
    if (!ending) return hermesRig.wire.write(response, reply, request);
    const choice = { index: 0, delta: { content: 'Half an ans' }, finish_reason: ending === 'cut' ? null : ending };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\n${ending === 'cut' ? '' : 'data: [DONE]\n\n'}`);
  },
};

async function expectBadEndingsToFail(stage: Stage) {
  for (const ending of ['cut', 'length', 'content_filter'] as const) {
    const reply = { say: '', ending };
    // Hermes asks the model to go on, a few times.
    stage.model.when('[System:', reply);
    const sent = await stage.world.dm('ada', stage.cue(reply));
    await stage.world.untilMessage(sent.id, 'failed');
    expect((await stage.outcome(sent)).end, ending).toMatchObject({ outcome: 'failed' });
  }
}

async function provoke(stage: Stage, ...steps: Reply[]) {
  const sent = await stage.world.dm('ada', stage.cue(...steps));
  await stage.world.until('ada', 'waiting');
  return sent;
}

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
  const stages = new Stages(new Pair({ ...hermesRig, wire }, null));

  test('a subagent works within the turn, and its tokens count', async () => {
    await expectSubagentCounted(await stages.shared(), 3);
  });

  test('a patch shows as it is, and the reason for its denial comes with the tool’s result', async () => {
    const stage = await stages.shared();
    const path = stage.world.write(stage.path('fruit.txt'), 'apple\npear\n');
    const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n apple\n-pear\n+plum\n*** End Patch`;
    const sent = await provoke(stage, { call: { name: 'patch', input: { mode: 'patch', patch } } }, { say: 'Kept.' });
    const [request] = (await stage.world.show('ada')).requests;
    expect([request?.text, request?.diff, request?.always]).toEqual([patch, undefined, undefined]);

    await (await stage.world.client()).deny('ada', undefined, { reason: 'I like pears.' });

    const { rows } = await stage.outcome(sent);
    expect(rows.filter((row) => row.kind === 'text')).toMatchObject([{ text: 'Kept.' }]);
    expect(stage.model.requests.at(-1)!.messages.at(-1)!.text).toMatch(/denied.*I like pears/s);
  });

  test('a turn fails if its stream is cut, runs out of tokens or is refused', async () => {
    await expectBadEndingsToFail(await stages.shared());
  });
});

describe('headed', () => {
  const stages = new Stages(new Pair({ ...hermesRig, wire }, 'tmux'));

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

  test('an answer from outside takes the dialog off the screen, and a queued prompt still waits', async () => {
    const stage = await stages.shared();
    const person = await sitAtTerminal(stage);
    const [before, after] = [new Gate(), new Gate()];
    const path = stage.path('approved');
    await stage.world.dm(
      'ada',
      stage.cue({ gate: before, call: tools.guarded(path) }, { say: 'Touched.', gate: after }),
    );
    await before.reached;
    await person.typeAhead('/queue Then the figs');
    await person.insist(['Enter'], async () => (await person.screen()).includes('queued (1)'));
    before.open();
    await person.sees(hermesRig.tui.approval);

    await stage.world.nexus('approve', 'ada');

    await after.reached;
    await person.sees('Allowed once through Nexus');
    expect(await person.screen()).toContain('queued (1)');
    expect(await person.screen()).not.toMatch(hermesRig.tui.approval);
    expect(existsSync(path)).toBe(true);
    after.open();
    await expect.poll(() => stage.model.everSaw('Then the figs')).toBe(true);
  });

  test('a question closes when it is answered in the TUI, or its turn is interrupted', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const person = await sitAtTerminal(stage);
    const gate = new Gate();
    const answered = await provoke(stage, QUESTION, { say: 'Comice it is.', gate });
    await person.sees('2. Comice');
    await person.insist(['2'], async () => (await world.show('ada')).requests.length === 0);
    gate.open();
    await stage.outcome(answered);
    expect(stage.model.timesSeen('"user_response": "Comice"')).toBe(1);

    const interrupted = await provoke(stage, QUESTION);
    await world.nexus('interrupt', 'ada');
    expect(await stage.outcome(interrupted)).toMatchObject({ end: { outcome: 'interrupted' } });
    expect(await world.show('ada')).toMatchObject({ requests: [] });
  });

  test('a turn fails if its stream is cut, runs out of tokens or is refused', async () => {
    await expectBadEndingsToFail(await stages.shared());
  });

  test('mail leaves an attached image to the person’s draft', async () => {
    const stage = await stages.last();
    const { world, model } = stage;
    // Once Hermes has asked for an approval, it looks for a relative path in the home directory.
    const image = world.write(join(world.root, 'quince.png'), 'not much of a picture');
    await submit(stage, `/image ${image}`, /Attached image/);

    await stage.chat();
    expect(model.timesSeen('quince.png')).toBe(0);

    await submit(stage, stage.cue({ say: 'A fine fruit.' }), /A fine fruit/);
    expect(model.timesSeen('quince.png')).toBeGreaterThan(0);
  });
});
