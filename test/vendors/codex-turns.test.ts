import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Pair, Stage } from './conformance/stage.js';
import type { Unfinished } from './models/openai-responses.js';
import { Gate, TOKENS } from './models/scripted-model.js';
import { codexRig, hasFeature } from './rigs/codex.js';

const { tools } = codexRig;
const MODES = [
  { mode: 'headed', backend: 'tmux' },
  { mode: 'headless', backend: null },
] as const;

/** One agent for the cases of a block, each of which leaves it idle. */
function shareAgent(backend: 'tmux' | null, argv: (stage: Stage) => Promise<string[]>) {
  const shared = {} as { stage: Stage };
  beforeAll(async () => {
    shared.stage = await Stage.create(new Pair(codexRig, backend));
    await shared.stage.launch({ argv: await argv(shared.stage) });
  });
  afterAll(() => shared.stage.close());
  return shared;
}

/** Has ada start a subagent and end her own turn, while the subagent's model is held in mid-answer. */
async function delegate(stage: Stage, namespace: string, more = {}) {
  const gate = new Gate();
  const message = stage.cue({ say: 'The subagent reports.', gate });
  // Codex takes one of the two calls, according to its version.
  const calls = [namespace, undefined].map((each) => ({
    call: { namespace: each, name: 'spawn_agent', input: { message, ...more } },
  }));
  const before = stage.model.requests.length;
  const answered = stage.world.dm('ada', stage.cue(...calls, { say: 'Delegated.' }), '--wait');
  await gate.reached;
  const rests = async () => (await stage.world.rows('ada')).at(-1);
  await expect.poll(rests).toMatchObject({ kind: 'notice', subagents: 1 });
  expect(await stage.world.show('ada')).toMatchObject({ state: 'busy' });
  return { answered, gate, requests: () => stage.model.requests.length - before };
}

async function expectReport(stage: Stage, { answered, gate, requests }: Awaited<ReturnType<typeof delegate>>) {
  gate.open();
  const outcome = await stage.outcome(await answered);
  expect(outcome.rows.filter(({ kind }) => kind === 'tool')).toMatchObject([
    { tool: 'task', status: 'completed', output: 'The subagent reports.' },
  ]);
  expect(outcome.end).toMatchObject({ outcome: 'completed', usage: { outputTokens: requests() * TOKENS.output } });
  return (await answered).answer;
}

describe.for(MODES)('$mode', ({ backend }) => {
  const shared = shareAgent(backend, () => Promise.resolve([]));

  test('after a denied command or edit, the turn goes on and answers', async () => {
    const { stage } = shared;
    // The sandbox keeps this folder of the project read-only.
    const path = join(stage.world.project, '.codex/notes');
    const calls = [tools.guarded(stage.path('denied')), tools.write(path, 'plums\n')];
    const answer = stage.world.ask('ada', stage.cue(...calls.map((call) => ({ call })), { say: 'So be it.' }));

    for (const tool of ['shell', 'edit']) {
      await expect.poll(async () => (await stage.world.show('ada')).detail).toContain(`approve or deny: ${tool}`);
      await stage.world.nexus('deny', 'ada');
    }

    expect(await answer).toBe('So be it.');
    expect([stage.path('denied'), path].filter(existsSync)).toEqual([]);
  });

  test('`interrupt` mail does not wait for the model’s response to end', async () => {
    const { stage } = shared;
    const { world } = stage;
    const gate = new Gate();
    await world.dm('ada', stage.cue({ say: 'This never ends.', gate }));
    await gate.reached;

    expect(await world.ask('ada', stage.cue({ say: 'Heard you.' }))).toContain('Heard you.');
  });

  test.for<[Unfinished, RegExp]>([
    [{ fail: 500 }, /./],
    [{ say: 'Half', ends: 'hang_up' }, /stream/],
    [{ say: 'Half', ends: 'max_output_tokens' }, /max_output_tokens/],
    [{ say: 'Half', ends: 'content_filter' }, /content_filter/],
    [{ say: 'No.', ends: 'refusal' }, /refused/],
  ])('the reply %j fails its turn', async ([reply, cause]) => {
    const { stage } = shared;

    const { state, end, error } = await stage.outcome(await stage.world.dm('ada', stage.cue(reply)));

    expect({ state, end }).toMatchObject({ state: 'failed', end: { outcome: 'failed' } });
    expect(error?.message).toMatch(cause);
  });

  test('a subagent keeps the turn open, with a row and its tokens', async () => {
    const { stage } = shared;
    expect(await expectReport(stage, await delegate(stage, 'multi_agent_v1'))).toBe('Delegated.');
  });

  test('the answer of an agent that waits for its subagent is the one that follows', async () => {
    const { stage } = shared;
    const namespace = 'multi_agent_v1';
    const prompt = stage.cue(
      { call: { namespace, name: 'spawn_agent', input: { message: stage.cue({ say: 'Forty-two.' }) } } },
      ({ messages }) => {
        const { agent_id: id } = JSON.parse(messages.at(-1)!.text) as { agent_id: string };
        return { call: { namespace, name: 'wait_agent', input: { targets: [id] } } };
      },
      { say: 'It says forty-two.' },
    );

    const sent = await stage.world.dm('ada', prompt, '--wait');

    const { rows, end } = await stage.outcome(sent);
    expect(sent.answer).toBe('It says forty-two.');
    expect(rows).toContainEqual(expect.objectContaining({ tool: 'task', output: 'Forty-two.' }));
    expect(end?.usage).toMatchObject({ inputTokens: 4 * TOKENS.input, outputTokens: 4 * TOKENS.output });
  });

  test('`nexus interrupt` stops a subagent', async () => {
    const { stage } = shared;
    const { answered } = await delegate(stage, 'multi_agent_v1');

    await stage.world.nexus('interrupt', 'ada');

    expect(await stage.outcome(await answered)).toMatchObject({ end: { outcome: 'interrupted' } });
    // Its model is still held, so this turn could not end if it were at work.
    await stage.chat();
  });

  test('the turns of a goal are the agent’s own, and `nexus interrupt` pauses it', async () => {
    const { stage } = shared;
    const { world, model } = stage;
    const gate = new Gate();
    const steps = [{ say: 'One step.' }, { say: 'Another.', gate }];
    model.when('Continue working toward the active thread goal', () => steps.shift() ?? { fail: 500 });
    const call = { name: 'create_goal', input: { objective: 'Count the pears' } };
    // Codex takes one of the two calls, according to its version.
    const { turn } = await world.dm('ada', stage.cue({ call }, { call: { ...call, namespace: 'goals' } }), '--wait');
    await gate.reached;
    await world.until('ada', 'busy');

    await world.nexus('interrupt', 'ada');
    await world.until('ada', 'idle');
    await stage.chat();
    const last = await stage.chat();

    expect(last.turn).toBe(turn! + 4);
    expect((await world.rows('ada')).filter((row) => row.turn === turn! + 1)).toMatchObject([
      { kind: 'input', from: 'ada', text: 'Work on toward the goal: Count the pears' },
      { kind: 'text', text: 'One step.' },
      { kind: 'turn_end', usage: { outputTokens: TOKENS.output } },
    ]);
  });

  test('after a rename and a restart, the model is told its new name, once', async () => {
    const { world, model } = shared.stage;
    await world.nexus('rename', 'ada', 'bea');
    for (let restarts = 0; restarts < 2; restarts++) await world.nexus('restart', 'bea');
    await world.ask('bea', 'Who are you?');
    expect(model.timesSeen('You are the agent "bea"')).toBe(1);
  });
});

describe.for(MODES)('$mode, with the second protocol for subagents', ({ backend }) => {
  let wakes = false;
  const shared = shareAgent(backend, async ({ world }) => {
    wakes = await hasFeature(world, 'wake_on_agent_messages');
    return ['--enable', 'multi_agent_v2', ...(wakes ? ['--enable', 'wake_on_agent_messages'] : [])];
  });

  test('a subagent has a row and tokens, and the turn that its report starts gives the answer', async () => {
    const { stage } = shared;
    stage.model.when('The subagent reports.', { say: 'It has reported.' });

    const work = await delegate(stage, 'collaboration', { task_name: 'counter', fork_turns: 'none' });

    expect(await expectReport(stage, work)).toBe(wakes ? 'It has reported.' : 'Delegated.');
  });
});

describe('after a revival', () => {
  const shared = shareAgent('tmux', () => Promise.resolve([]));

  test('a failed request counts no tokens, and a call of a tool does', async () => {
    const { stage } = shared;
    const { world } = stage;
    const tokensAfter = async (cue: string) => {
      await world.nexus('restart', 'ada');
      await world.dm('ada', cue, '--wait').catch(() => undefined);
      return (await world.show('ada')).tokens / (TOKENS.input + TOKENS.output);
    };
    expect(await tokensAfter(stage.cue({ say: 'One.' }))).toBe(1);
    expect(await tokensAfter(stage.cue({ fail: 'limit' }))).toBe(1);
    expect(await tokensAfter(stage.cue({ call: tools.shell('echo two') }, { say: 'Three.' }))).toBe(3);
  });
});
