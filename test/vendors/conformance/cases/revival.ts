import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Gate } from '../../models/scripted-model.js';
import { INITIAL_PROMPT } from '../stage.js';
import type { Stages } from '../stages.js';
import { sitAtTerminal } from '../terminal.js';
import { expectDenial } from './approval.js';

export function revivalCases(stages: Stages) {
  test('revival: after kill -9 of the harness, a message finds the same history, model and permissions', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const earlier = await stage.chat();
    const { sessionId, resumeId, backend, pid } = await world.show('ada');
    const rows = await world.rows('ada');

    await world.killHarness('ada');
    const later = await stage.chat();

    expect(later.contextLost).toBe(false);
    expect(stage.remembers(earlier)).toBe(true);
    expect(model.timesSeen(INITIAL_PROMPT)).toBe(1);
    expect(model.timesSeen(later.body)).toBe(1);
    expect(model.requests.at(-1)!.model).toBe(stages.pair.rig.otherModel.name);
    const revived = await world.show('ada');
    expect(revived).toMatchObject({ sessionId, resumeId, backend });
    expect(revived.pid).not.toBe(pid);
    const added = (await world.rows('ada')).slice(rows.length).filter(({ kind }) => kind !== 'notice');
    expect(added).toMatchObject([{ messageId: later.id }, { text: later.answer }, { kind: 'turn_end' }]);
    if (!stages.pair.lacks.approval) await expectDenial(stage, 'denied-after-revival');
  });

  test('revival: kill -9 of the daemon does not disturb a running turn', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const { pid } = await world.show('ada');
    const gate = new Gate();
    const sent = await world.dm('ada', stage.cue({ say: 'Nothing stopped me.', gate }));
    await gate.reached;

    await world.killDaemon();
    gate.open();

    expect(await stage.outcome(sent)).toMatchObject({
      state: 'done',
      rows: [{ kind: 'input' }, { kind: 'text', text: 'Nothing stopped me.' }, { outcome: 'completed' }],
    });
    await stage.chat();
    expect(model.timesSeen(sent.body)).toBe(1);
    expect(await world.show('ada')).toMatchObject({ pid });
  });
}

/** These leave the initial prompt's conversation behind, or never have it. */
export function freshStartCases(stages: Stages) {
  const { rig, mode, lacks } = stages.pair;

  test('fresh start: quietly before the first turn, and with a warning once the conversation is gone', async () => {
    const stage = await stages.empty();
    const { world } = stage;
    await stage.launch();
    await world.until('ada', 'idle');
    await world.killHarness('ada');
    const first = await stage.chat();
    expect(first.contextLost).toBe(false);

    await world.nexus('stop', 'ada');
    rmSync(world.home, { recursive: true });
    world.directory(world.home);
    rig.prepare(world, stage.model.url);

    expect(await stage.chat()).toMatchObject({ contextLost: true });
    expect(stage.model.timesSeen(first.body)).toBe(0);
  });

  if (mode === 'headless') return;

  test('fresh start: the stored id follows the clear command, which the record shows', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const person = await sitAtTerminal(stage);
    const before = await stage.chat();
    const resumeId = async () => (await world.show('ada')).resumeId;
    const oldId = await resumeId();
    await person.sees(before.answer!);

    await person.type(rig.tui.clear);
    await person.insist(['Enter'], async () => (await resumeId()) !== oldId);
    const after = await stage.chat();
    await world.killHarness('ada');
    await stage.chat();

    expect(stage.remembers(after)).toBe(true);
    expect(stage.model.timesSeen(before.body)).toBe(0);
    const commands = (await world.rows('ada')).filter((row) => row.kind === 'command');
    expect(commands).toMatchObject(lacks.command ? [] : [{ name: rig.tui.clear.slice(1) }]);
  });
}
