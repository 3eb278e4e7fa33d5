import { expect, test } from 'vitest';
import { LIMITS } from '../../../../src/protocol/limits.js';
import type { Message } from '../../../../src/protocol/message.js';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';

/** More than an envelope and its hint take. */
const ENVELOPE = 300;

const filled = (word: string, length: number) => `${`${word} `.repeat(length / (word.length + 1) - 1)}end.`;

/** Sends them while ada is paused, so that they wait together, and returns their receipts. */
async function sendTogether({ world }: Stage, bodies: string[]) {
  await world.nexus('pause', 'ada');
  const ids: string[] = [];
  for (const body of bodies) ids.push((await (await world.client()).send('ada', body)).id);
  await world.nexus('resume', 'ada');
  await world.until('ada', 'idle');
  return Promise.all(ids.map((id) => world.message(id)));
}

function outcomes({ model }: Stage, receipts: Message[]) {
  return receipts.map(({ state, body }) => ({ state, read: model.everSaw(body.toWellFormed()) }));
}

export function sizeCases(stages: Stages) {
  const { largestPrompt } = stages.pair.declared;
  const READ = { state: 'done', read: true };

  test('size: half an emoji harms neither its own message nor those around it', async () => {
    const stage = await stages.shared();

    const receipts = await sendTogether(stage, ['before the half', 'half \ud83d of one', 'after the half']);

    expect(outcomes(stage, receipts)).toEqual([READ, READ, READ]);
  });

  test('size: the model reads the largest message whole, and all of a batch that is larger still', async () => {
    const stage = await stages.last();
    const largest = Math.min(largestPrompt - ENVELOPE, LIMITS.bodyBytes);
    const part = Math.min(largest, 400_000);
    const bodies = [filled('one', part), filled('two', part), filled('three', part), 'short', filled('most', largest)];

    const receipts = await sendTogether(stage, bodies);

    expect(outcomes(stage, receipts)).toEqual(bodies.map(() => READ));
  });

  if (largestPrompt > LIMITS.bodyBytes) return;

  test('size: a message that no prompt can hold fails alone, and says what to do', async () => {
    const stage = await stages.shared();

    const [long, next] = await sendTogether(stage, ['x'.repeat(largestPrompt), 'the one after']);

    expect(long!.error?.message).toMatch(/takes a prompt of up to .* send its path/);
    expect(outcomes(stage, [long!, next!])).toEqual([{ state: 'failed', read: false }, READ]);
  });
}
