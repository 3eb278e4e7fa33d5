import { expect, test } from 'vitest';
import type { Timing } from '../../../../src/protocol/message.js';
import { Gate } from '../../models/scripted-model.js';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';

const ACTIVITIES = ['streaming', 'running a tool'] as const;
type Activity = (typeof ACTIVITIES)[number];

export function busyCases(stages: Stages) {
  const { pair } = stages;

  test.for(ACTIVITIES)('busy: interrupt, while %s', async (activity) => {
    const stage = await stages.shared();
    if (pair.declared.busy.interrupt === 'steer') await expectToJoin(stage, activity, 'interrupt');
    else await expectToCut(stage, activity);
  });

  test('busy: steer', async () => {
    const stage = await stages.shared();
    if (pair.declared.busy.steer) await expectToJoin(stage, 'running a tool', 'steer');
    else await expectToWait(stage, ['steer']);
  });

  test('busy: yield_turn and after_tool_loop wait, then share one turn', async () => {
    await expectToWait(await stages.shared(), ['yield_turn', 'after_tool_loop']);
  });

  test('busy: `nexus interrupt` ends the turn', async () => {
    const stage = await stages.shared();
    const { first, release } = await makeBusy(stage, 'streaming');

    await stage.world.nexus('interrupt', 'ada');

    expect(await stage.outcome(first)).toMatchObject({ end: { outcome: 'interrupted' } });
    release();
    await stage.chat();
  });
}

async function expectToCut(stage: Stage, activity: Activity) {
  const { first, release } = await makeBusy(stage, activity);

  const second = await stage.world.dm('ada', stage.cue({ say: 'Changing course.' }), '--wait');

  release();
  const cut = await stage.outcome(first);
  expect(cut).toMatchObject({ state: 'done', end: { outcome: 'interrupted' } });
  expect(second).toMatchObject({ state: 'done', answer: 'Changing course.', turn: cut.turn! + 1 });
  expect(stage.model.timesSeen(second.body)).toBe(1);
}

async function expectToJoin(stage: Stage, activity: Activity, timing: Timing) {
  const { world } = stage;
  // Nothing shows when the harness has the mail but has not read it, so the turn goes on until the model hears it.
  const { first, release } = await makeBusy(stage, activity, 20);

  // A harness may put the command in the background to let mail in, and bring its result afterwards.
  const heard = { say: 'Heard you.' };
  const second = await world.dm('ada', stage.cue(heard, heard), '--timing', timing);
  await expect.poll(async () => (await world.message(second.id)).state).not.toBe('queued');
  release();

  const { turn, rows } = await stage.outcome(first);
  expect(await world.message(second.id)).toMatchObject({ state: 'done', turn });
  const said = stage.pair.rig.reportsCommandsLate?.() ? rows.filter(({ kind }) => kind !== 'tool') : rows;
  expect(said.slice(-2)).toMatchObject([{ text: 'Heard you.' }, { kind: 'turn_end', outcome: 'completed' }]);
  expect(stage.model.timesSeen(second.body)).toBe(1);
}

async function expectToWait(stage: Stage, timings: Timing[]) {
  const { world, model } = stage;
  const { first, release } = await makeBusy(stage, 'running a tool');

  const held = [];
  for (const timing of timings) held.push(await world.dm('ada', stage.cue({ say: 'Now yours.' }), '--timing', timing));
  for (const { id } of held) expect(await world.message(id)).toMatchObject({ state: 'queued', heldBecause: 'busy' });
  release();

  const { turn, end } = await stage.outcome(first);
  expect(end).toMatchObject({ outcome: 'completed' });
  expect((await stage.outcome(held[0]!)).rows).toMatchObject([
    ...held.map(({ id }) => ({ kind: 'input', messageId: id, turn: turn! + 1 })),
    { kind: 'text', text: 'Now yours.' },
    { kind: 'turn_end', outcome: 'completed' },
  ]);
  for (const { body } of held) expect(model.timesSeen(body)).toBe(1);
}

/** Starts a turn that stays in one activity until it is released, and then makes some more tool calls. */
async function makeBusy(stage: Stage, activity: Activity, laterCalls = 0) {
  const { world, pair } = stage;
  const echo = (word: string) => ({ call: pair.rig.tools.shell(`echo ${word}`) });
  const later = Array.from({ length: laterCalls }, (_, step) => echo(`step-${step}`));
  const gate = new Gate();
  const command = stage.longCommand();
  const streaming = activity === 'streaming';
  const opening = streaming ? { say: 'This will take a while.', gate, ...echo('spoken') } : { call: command.call };

  const first = await world.dm('ada', stage.cue(opening, ...later));
  await (streaming ? gate.reached : command.started());
  await world.untilMessage(first.id, 'delivered');
  expect(await world.show('ada')).toMatchObject({ state: 'busy' });
  return { first, release: streaming ? () => gate.open() : command.release };
}
