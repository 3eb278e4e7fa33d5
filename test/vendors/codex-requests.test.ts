// What the conformance cases leave out of Codex's requests.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isOlder } from '../../src/system/programs.js';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate, type Step } from './models/scripted-model.js';
import { codexRig, installedVersion } from './rigs/codex.js';

const { tools } = codexRig;
const asks = codexRig.requests!;
const OPTIONS = ['Redis', 'Postgres'].map((label) => ({ label, description: `Use ${label}` }));
const QUESTION = { call: asks.question!('Which store?', OPTIONS) };

const headed = new Stages(new Pair(codexRig, 'tmux'), (world) => asks.argv!('headed', world));
const headless = new Stages(new Pair(codexRig, null), (world) => asks.argv!('headless', world));

async function requestOf({ world }: Stage) {
  const nexus = await world.client();
  const requests = async () => (await nexus.show('ada')).requests;
  await expect.poll(requests).toHaveLength(1);
  return (await requests())[0]!;
}

async function provoke(stage: Stage, ...steps: Step[]) {
  const nexus = await stage.world.client();
  const sent = await nexus.send('ada', stage.cue(...steps));
  return { nexus, sent, request: await requestOf(stage) };
}

const lastResult = ({ model }: Stage) => model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')!.text;

describe.for([
  { mode: 'headed', stages: headed },
  { mode: 'headless', stages: headless },
])('$mode', ({ stages }) => {
  test('the model reads the reason in the same request as the denial', async () => {
    const stage = await stages.shared();
    const { nexus, sent } = await provoke(stage, { call: tools.guarded(stage.path('denied')) });
    const next = stage.model.requests.length;

    await nexus.deny('ada', undefined, { reason: 'Not on a Friday.' });
    await stage.outcome(sent);

    expect(stage.model.requests[next]!.messages.at(-1)!.text).toContain('Not on a Friday.');
  });

  test('several questions are answered together', async () => {
    const stage = await stages.shared();
    const questions = ['cart', 'cache'].map((id) => ({ id, header: id, question: `For the ${id}?`, options: OPTIONS }));
    const { nexus, sent } = await provoke(stage, { call: { name: 'request_user_input', input: { questions } } });

    await nexus.answer('ada', ['2', { text: 'Neither' }]);
    await stage.outcome(sent);

    expect(JSON.parse(lastResult(stage))).toEqual({
      answers: { cart: { answers: ['Postgres'] }, cache: { answers: ['Neither'] } },
    });
  });

  test('an interrupt closes a question', async () => {
    const stage = await stages.shared();
    const { sent } = await provoke(stage, QUESTION);

    await stage.world.nexus('interrupt', 'ada');

    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
  });
});

test('a question and a plan close when they are answered in the TUI', async () => {
  const stage = await headed.last();
  const person = await sitAtTerminal(stage);
  const isIdle = async () => (await stage.world.show('ada')).state === 'idle';
  await asks.plan!.enter!(stage);

  await provoke(stage, QUESTION);
  await person.sees('enter to submit answer');
  await person.insist(['Enter'], isIdle);
  expect(lastResult(stage)).toContain('Redis');

  await provoke(stage, ...asks.plan!.steps('1. Round once.', stage.world));
  await person.sees('Implement this plan?');
  await person.insist(['Enter'], isIdle);
  await expect.poll(() => stage.model.everSaw('Implement the plan.')).toBe(true);
});

test('headless, /plan keeps the first prompt, and the approved plan runs in the same sandbox', async () => {
  const stage = await headless.empty();
  const { world, model } = stage;
  const path = stage.path('planned');
  model.when('Implement the plan.', { call: tools.write(path, 'pears\n') });
  const task = stage.cue(...asks.plan!.steps('1. Write it down.', world));
  await stage.launch({ flags: ['--initial-prompt', task], argv: ['-s', 'read-only', '/plan'] });
  expect(await requestOf(stage)).toMatchObject({ kind: 'plan', text: '1. Write it down.' });

  await world.nexus('approve', 'ada');

  expect(await requestOf(stage)).toMatchObject({ kind: 'permission', title: `edit: ${path}` });
  expect(existsSync(path)).toBe(false);
});

describe('run with /plan', () => {
  async function runPlan(flags: string[], next: Step) {
    const stage = await headless.empty();
    stage.model.when('Implement the plan.', next);
    const task = stage.cue(...asks.plan!.steps('1. Write it down.', stage.world));
    return stage.world.attempt(['run', ...flags, '-m', task, 'codex', ...codexRig.argv('headless'), '/plan']);
  }

  test('answers with the turn that carries out the approved plan', async () => {
    const ran = await runPlan(['--permissions', 'allow'], { say: 'It is written.' });
    expect(ran).toMatchObject({ exitCode: 0, stdout: 'It is written.' });
  });

  test('fails if that turn fails', async () => {
    const ran = await runPlan(['--permissions', 'allow'], { fail: 400 });
    expect(ran).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('harness_error') as string });
  });

  test('fails if nobody can review the plan', async () => {
    const ran = await runPlan([], { say: 'It is written.' });
    expect(ran).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('needs a person') as string });
  });
});

// Older releases may know neither the model nor its tool.
if (!isOlder(installedVersion(), '0.177.3'))
  test('a question that the model does not wait for is answered in a form that the TUI knows', async () => {
    const stage = await headed.empty();
    await stage.launch({ argv: ['-m', 'gpt-6.3-astra'] });
    const person = await sitAtTerminal(stage);
    const input = { questions: [{ title: 'Which store?', options: ['Redis', 'Postgres'] }] };
    const gate = new Gate();
    const { nexus, sent } = await provoke(stage, { call: { name: 'request_user_input_async', input } }, { gate });

    await nexus.answer('ada', ['2']);
    gate.open();
    await stage.outcome(sent);

    expect(stage.model.everSaw('"answer":"Postgres"')).toBe(true);
    await person.sees(/Re: Which store\?\s+Postgres/);
  });
