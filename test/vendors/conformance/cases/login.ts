import { expect, test } from 'vitest';
import type { Stages } from '../stages.js';
import { expectPlainFailure } from './outcomes.js';

export function loginCases(stages: Stages) {
  if (stages.pair.lacks.login)
    return test('login: a refused one is a failed turn like any other, as it declares', () =>
      expectPlainFailure(stages, 401));

  test('login: a refused one needs a person, and holds later mail until `resume`', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const refused = await world.dm('ada', stage.cue({ fail: 401 }));

    const { detail } = await world.until('ada', 'waiting');
    expect(detail).toContain('Its login was refused. Log in again, then run "nexus resume ada".');
    const held = await world.dm('ada', stage.cue({ say: 'Logged in again.' }));
    expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });

    await world.nexus('resume', 'ada');

    const { state, rows } = await stage.outcome(held);
    expect(state).toBe('done');
    expect(rows).toContainEqual(expect.objectContaining({ kind: 'text', text: 'Logged in again.' }));
    expect(await stage.outcome(refused)).toMatchObject({ state: 'failed', end: { outcome: 'failed' } });
  });
}
