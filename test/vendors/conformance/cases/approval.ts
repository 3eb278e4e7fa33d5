import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';
import { sitAtTerminal } from '../terminal.js';

export function approvalCases(stages: Stages) {
  const { rig, mode, lacks } = stages.pair;

  if (lacks.approval) {
    return test('approval: it runs a command without asking, as it declares', async () => {
      const stage = await stages.shared();
      const path = stage.path('unasked');

      await stage.world.dm('ada', stage.cue({ call: rig.tools.guarded(path) }), '--wait');

      expect(existsSync(path)).toBe(true);
    });
  }

  test('approval: allowed by id, and mail waits meanwhile', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const { sent, path, id } = await provokeApproval(stage, 'allowed');
    const held = await world.dm('ada', stage.cue({ say: 'Read it.' }), '--timing', 'yield_turn');
    expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });
    expect(existsSync(path)).toBe(false);

    await world.nexus('approve', 'ada', id);

    expect(await stage.outcome(sent)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
    expect(existsSync(path)).toBe(true);
    expect(await world.message(held.id)).toMatchObject({ state: 'done' });
  });

  test('approval: denied by id', async () => {
    await expectDenial(await stages.shared(), 'denied');
  });

  if (mode === 'headless') return;

  test('approval: answered by the person in the TUI', async () => {
    const stage = await stages.shared();
    const person = await sitAtTerminal(stage);
    const { sent, path } = await provokeApproval(stage, 'allowed-in-person');
    await person.sees(rig.tui.approval);

    await person.insist(
      rig.tui.approveKeys,
      async () => existsSync(path) || !rig.tui.approval.test(await person.screen()),
    );

    expect(await stage.outcome(sent)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
    expect(existsSync(path)).toBe(true);
    expect(await stage.world.show('ada')).toMatchObject({ approvals: [] });
  });
}

/** A guarded call asks, and does not run once it is denied. */
export async function expectDenial(stage: Stage, file: string) {
  const { sent, path, id } = await provokeApproval(stage, file);

  await stage.world.nexus('deny', 'ada', id);

  const { state, rows } = await stage.outcome(sent);
  expect(state).toBe('done');
  expect(rows.filter((row) => row.kind === 'tool')).toMatchObject([{ status: 'failed' }]);
  expect(existsSync(path)).toBe(false);
}

async function provokeApproval(stage: Stage, file: string) {
  const path = stage.path(file);
  const sent = await stage.world.dm('ada', stage.cue({ call: stage.pair.rig.tools.guarded(path) }));
  await stage.world.until('ada', 'waiting');
  // A harness may show its dialog before it says what the dialog is for.
  const approvals = async () => (await stage.world.show('ada')).approvals;
  await expect.poll(approvals).toMatchObject([{ title: expect.stringContaining(file) as string }]);
  return { sent, path, id: (await approvals())[0]!.id };
}
