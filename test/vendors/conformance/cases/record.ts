import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Message } from '../../../../src/protocol/message.js';
import { row as rowSchema } from '../../../../src/protocol/row.js';
import { TOKENS } from '../../models/scripted-model.js';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';

const containing = (text: string) => expect.stringContaining(text) as string;

export function recordCases(stages: Stages) {
  const { pair } = stages;
  const { tools } = pair.rig;

  const isLate = pair.rig.reportsCommandsLate?.() ?? false;
  const printed = (text: string) => containing(isLate ? '' : text);

  test('record: thinking, text and a tool, in order, with the usage of the whole turn', async () => {
    const stage = await stages.shared();
    const first = { think: 'Let me think.', say: 'Looking.', call: tools.shell('echo pineapple') };
    const sent = await stage.world.dm('ada', stage.cue(first, { say: 'Found it.' }), '--wait');

    const { rows, end } = await stage.outcome(sent);
    const at = rows.findIndex(({ kind }) => kind === 'tool');
    if (isLate) rows.splice(3, 0, ...rows.splice(at, 1));
    expect(rows.map((row) => rowSchema.parse(row))).toMatchObject([
      { kind: 'input' },
      { kind: 'thinking', text: 'Let me think.' },
      { kind: 'text', text: 'Looking.' },
      {
        kind: 'tool',
        tool: 'shell',
        status: 'completed',
        input: { command: 'echo pineapple' },
        output: printed('pineapple'),
      },
      { kind: 'text', text: 'Found it.' },
      { kind: 'turn_end', outcome: 'completed' },
    ]);
    if (pair.lacks.usage) expect(end?.usage).toBeUndefined();
    else expect(end?.usage).toMatchObject({ inputTokens: 2 * TOKENS.input, outputTokens: 2 * TOKENS.output });
  });

  test('record: a read, an edit and a command that fails', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const source = world.write(stage.path('source.txt'), 'a line about quinces\n');
    const created = stage.path('created.txt');
    const failing = `sh ${world.write('failing.sh', 'echo no such fruit; exit 3\n')}`;
    const calls = [tools.read(source), tools.write(created, 'plums\n'), tools.shell(failing)];
    const sent = await world.dm('ada', stage.cue(...calls.map((call) => ({ call }))));

    await approveUntilDone(stage, sent);

    expect((await stage.outcome(sent)).rows.filter((row) => row.kind === 'tool')).toMatchObject([
      {
        tool: 'read',
        status: 'completed',
        input: { path: source },
        output: pair.lacks.read_output ? '' : printed('quinces'),
      },
      { tool: 'edit', status: 'completed', input: { path: created } },
      {
        tool: 'shell',
        status: pair.lacks.exit_code ? 'completed' : 'failed',
        input: { command: failing },
        output: printed('no such fruit'),
      },
    ]);
    expect(readFileSync(created, 'utf8')).toBe('plums\n');
  });

  if (pair.lacks.plan) return;

  test('record: a plan', async () => {
    const stage = await stages.shared();
    const steps = ['Wash the pears', 'Peel the pears'];
    const sent = await stage.world.dm('ada', stage.cue(...tools.plan(steps).map((call) => ({ call }))));

    const { rows, end } = await stage.outcome(sent);
    const plan = rows.findLast((row) => row.kind === 'plan');
    expect(plan?.entries.map(({ text }) => text)).toEqual(steps);
    expect(end).toMatchObject({ outcome: 'completed' });
  });
}

/** Some vendors ask before an edit, and some do not. */
async function approveUntilDone({ world }: Stage, { id }: Message) {
  const approveAndLook = async () => {
    for (const approval of (await world.show('ada')).approvals) await world.attempt(['approve', 'ada', approval.id]);
    return (await world.message(id)).state;
  };
  await expect.poll(approveAndLook).toBe('done');
}
