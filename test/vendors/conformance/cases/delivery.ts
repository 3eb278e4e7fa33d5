import { expect, test } from 'vitest';
import type { Stages } from '../stages.js';
import { sitAtTerminal } from '../terminal.js';

export function deliveryCases(stages: Stages) {
  test('delivery: a message arrives once and unchanged, with a receipt and an answer', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const answer = 'Done: naïve 日本語.\n\n- one\n- two';
    const body = `/clear\n!echo \`id\` $HOME "é" 日本語 🙂\n\t${stage.cue({ say: answer })};\\`;

    const sent = await world.dm('ada', body, '--wait');

    expect(sent).toMatchObject({ from: 'human', to: 'ada', state: 'done', answer, contextLost: false, error: null });
    expect(sent.deliveredAt).not.toBeNull();
    expect(model.timesSeen(`<nexus from="human" kind="human" id="${sent.id}">${body}</nexus>`)).toBe(1);
    expect((await stage.outcome(sent)).rows).toMatchObject([
      { kind: 'input', from: 'human', text: body, messageId: sent.id },
      { kind: 'text', text: answer },
      { kind: 'turn_end', outcome: 'completed' },
    ]);
  });

  if (stages.pair.mode === 'headless') return;

  test('delivery: a half-typed draft survives, and the TUI shows the answer', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const person = await sitAtTerminal(stage);
    const draft = stage.cue({ say: 'The draft arrived.' });
    await person.type(draft);

    const { answer, turn } = await stage.chat();

    expect(model.timesSeen(draft)).toBe(0);
    await person.sees(answer!);
    await person.sees(draft);
    await person.press('Enter');
    const nextTurn = async () => (await world.rows('ada')).filter((row) => row.turn > turn!);
    await expect.poll(nextTurn).toMatchObject([
      { kind: 'input', from: 'human', text: draft },
      { kind: 'text', text: 'The draft arrived.' },
      { kind: 'turn_end', outcome: 'completed' },
    ]);
  });
}
