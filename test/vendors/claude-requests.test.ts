// What the conformance cases leave out of the real Claude Code's requests, and the ways in which its model fails.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { anthropicMessages } from './models/anthropic-messages.js';
import type { ToolUse, Wire } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';

/** How every response ends, Claude's own retries included. */
let ending = 'end_turn';
const wire: Wire = {
  ...anthropicMessages,
  write(response, reply, request) {
    const write = response.write.bind(response);
    response.write = (event: string) => {
      if (ending === 'cut' && event.includes('content_block_stop')) response.destroy();
      return write(event.replace('"end_turn"', `"${ending}"`));
    };
    return anthropicMessages.write(response, ending === '500' ? { fail: 500 } : reply, request);
  },
};

const headed = new Stages(new Pair({ ...claudeRig, wire }, 'tmux'));
const headless = new Stages(new Pair({ ...claudeRig, wire }, null));
const { tools } = claudeRig;

const options = ['Red', 'Green, or teal'].map((label) => ({ label, description: label }));
const questions = (...multiSelects: boolean[]): ToolUse => ({
  name: 'AskUserQuestion',
  input: {
    questions: multiSelects.map((multiSelect, at) => ({
      question: `Part ${at}?`,
      header: 'Paint',
      options,
      multiSelect,
    })),
  },
});

async function provoke(stage: Stage, call: ToolUse) {
  const sent = await stage.world.dm('ada', stage.cue({ call }));
  await expect.poll(async () => (await stage.world.show('ada')).requests).toHaveLength(1);
  return sent;
}

async function expectGrant(stage: Stage, first: ToolUse, second: ToolUse) {
  const sent = await provoke(stage, first);
  await stage.world.nexus('approve', 'ada', '--always');
  await stage.outcome(sent);

  const { rows } = await stage.outcome(await stage.world.dm('ada', stage.cue({ call: second })));

  expect(rows).toContainEqual(expect.objectContaining({ kind: 'tool', status: 'completed' }));
  expect(stage.settings()).toEqual(stage.settingsAtStart);
  expect(existsSync(join(stage.world.project, '.claude'))).toBe(false);
}

describe.for([headed, headless])('$pair.mode', (stages) => {
  test('several questions are answered together, one of them with several choices', async () => {
    const stage = await stages.shared();
    const sent = await provoke(stage, questions(false, true));

    await stage.world.nexus('answer', 'ada', '2', '1,2');

    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'completed' } });
    expect(stage.model.everSaw('"Part 0?"="Green, or teal", "Part 1?"="Red, "Green, or teal""')).toBe(true);
  });

  test('an interruption closes a question', async () => {
    const stage = await stages.shared();
    const sent = await provoke(stage, questions(false));

    await stage.world.nexus('interrupt', 'ada');

    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'interrupted' } });
    expect(await stage.world.show('ada')).toMatchObject({ requests: [] });
  });

  test('a grant for edits covers the next one, and is stored nowhere', async () => {
    const stage = await stages.shared();
    await expectGrant(stage, tools.write(stage.path('one'), '1'), tools.write(stage.path('two'), '2'));
  });

  test.for(['500', 'cut', 'max_tokens', 'refusal'])('a turn has failed after %s', async (how, { onTestFinished }) => {
    const stage = await stages.shared();
    ending = how;
    onTestFinished(() => void (ending = 'end_turn'));

    const sent = await stage.world.dm('ada', stage.cue({ say: 'Half an answer' }));

    expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'failed' } });
  });
});

test('a rule that Claude would put in the settings is kept in its memory', async () => {
  await expectGrant(await headed.shared(), tools.shell('git init -q work/a'), tools.shell('git init -q work/b'));
});

test('a question that is answered in the TUI closes', async () => {
  const stage = await headed.shared();
  const person = await sitAtTerminal(stage);
  const sent = await provoke(stage, questions(false));
  await person.sees(/❯ 1\. Red/);

  await person.insist(['Enter'], async () => (await stage.world.show('ada')).requests.length === 0);

  expect(await stage.outcome(sent)).toMatchObject({ end: { outcome: 'completed' } });
  expect(stage.model.everSaw('"Part 0?"="Red"')).toBe(true);
});
