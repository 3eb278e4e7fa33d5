import { expect, test } from 'vitest';
import { RESETS_AT } from '../../models/scripted-model.js';
import type { Stages } from '../stages.js';
import { expectPlainFailure } from './outcomes.js';

export function limitCases(stages: Stages) {
  const { lacks } = stages.pair;

  test('limit: the words in an answer do nothing', async () => {
    const stage = await stages.shared();
    const say = 'API Error: 429 rate limit reached. You have hit your usage limit; try again later.';

    expect(await stage.world.dm('ada', stage.cue({ say }), '--wait')).toMatchObject({ state: 'done', answer: say });
    expect(await stage.world.show('ada')).toMatchObject({ state: 'idle', resetsAt: null });
  });

  if (lacks.limit)
    return test('limit: it is a failed turn like any other, as it declares', () => expectPlainFailure(stages, 'limit'));

  test('limit: a typed one fails the message, and holds later mail until `resume`', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const refused = await world.dm('ada', stage.cue({ fail: 'limit' }));

    const { resetsAt } = await world.until('ada', 'limited');
    // A provider may give the time as a delay, which comes out a little late.
    const minutesOff = resetsAt === null ? null : Math.round(Math.abs(Date.parse(resetsAt) - +RESETS_AT) / 60_000);
    expect(minutesOff).toBe(lacks.reset_time ? null : 0);
    const held = await world.dm('ada', stage.cue({ say: 'Back again.' }));
    expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'limited' });

    await world.nexus('resume', 'ada');

    const { state, rows } = await stage.outcome(held);
    expect(state).toBe('done');
    expect(rows).toContainEqual(expect.objectContaining({ kind: 'text', text: 'Back again.' }));
    expect(await stage.outcome(refused)).toMatchObject({
      state: 'failed',
      error: { code: 'provider_limit' },
      end: { outcome: 'failed' },
    });
  });
}
