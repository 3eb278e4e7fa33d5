import { expect, test } from 'vitest';
import { startByHand } from './conformance/by-hand.js';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAt } from './conformance/terminal.js';
import { hermesRig } from './rigs/hermes.js';

const stages = new Stages(new Pair(hermesRig, 'tmux'));

test('a TUI is followed through /new, /resume and /branch, and its past through a compaction', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  const person = await startByHand(stage, ['--tui']);
  const settled = { refusal: null, busyWith: null };
  const stored = { ...settled, resumeId: expect.any(String) as string };
  const run = async (command: string, sign: string | RegExp) => {
    await person.type(command);
    await person.insist(['Enter'], async () => new RegExp(sign).test(await person.screen()));
  };
  await person.isListedAs({ ...settled, resumeId: null });

  const { call, release } = stage.longCommand();
  await person.say(stage.cue({ call: { ...call, input: { ...call.input, background: true } } }, { say: 'Begun.' }));
  await person.isListedAs({ busyWith: 'a background job' });
  release();
  const { resumeId: first } = await person.isListedAs(stored);
  await person.type('half a thought');
  await person.isListedAs({ busyWith: 'a draft' });

  await run('/new', /^(?![^]*Begun)/);
  await person.isListedAs({ ...settled, resumeId: null });
  await run(`/resume ${first}`, 'Begun');
  await person.isListedAs({ ...settled, resumeId: first });
  await run('/branch', 'branched');
  await expect.poll(async () => (await person.isListedAs(stored)).resumeId).not.toBe(first);

  const answers = ['Begun.'];
  for (let count = 0; count < 5; count++) {
    answers.push(`Answer ${count}.`);
    await person.say(stage.cue({ say: answers.at(-1) }));
    await person.sees(answers.at(-1)!);
  }
  await run('/compress', /[Cc]ompressed/);
  await world.nexus('adopt', person.pane, '--name', 'ada');
  await world.until('ada', 'idle');
  expect((await world.rows('ada')).flatMap((row) => (row.kind === 'text' ? row.text : []))).toEqual(answers);
});

test('the classic CLI is adopted once /status has shown its conversation', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  const pane = await world.tmux('new-session', '-d', '-x', '100', '-y', '40', '-P', '-F', '#{pane_id}', 'sh');
  const person = sitAt(stage, pane);
  const adopt = ['adopt', pane, '--name', 'ada'];
  const earlier = { body: stage.cue({ say: 'Said in the classic CLI.' }), answer: 'Said in the classic CLI.' };
  await person.press('hermes', 'Enter');
  await person.sees(/^❯/m);
  await person.press(earlier.body, 'Enter');
  await person.sees(/classic CLI[^]*^❯/m);
  expect((await world.failure(adopt)).message).toContain('type /status');

  await person.press('/status', 'Enter');
  await person.sees(/Agent Running: No[^]*^❯/m);
  await world.nexus(...adopt);

  await stage.chat();
  expect(stage.remembers(earlier)).toBe(true);
});
