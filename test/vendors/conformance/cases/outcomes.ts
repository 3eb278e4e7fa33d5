import { expect, test } from 'vitest';
import type { Reply } from '../../models/scripted-model.js';
import type { Stages } from '../stages.js';

export function outcomeCases(stages: Stages) {
  test('outcomes: a turn is completed, interrupted or failed, and `retry` sends a dead letter again', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const nexus = await world.client();
    const ended = async (cue: string, meanwhile?: () => Promise<unknown>) => {
      const sent = await nexus.send('ada', cue);
      await meanwhile?.();
      const { outcome, id } = await stage.outcome(sent);
      const { lastTurn, shortfall } = await nexus.wait('ada', { strict: true });
      return { id, outcome, lastTurn, shortfall };
    };

    expect(await ended(stage.cue({ say: 'All green.\n\nThe details follow.' }))).toMatchObject({
      outcome: 'completed',
      lastTurn: { outcome: 'completed', error: null, summary: 'All green.', seen: false },
      shortfall: null,
    });

    const command = stage.longCommand();
    const cut = await ended(stage.cue({ call: command.call }), async () => {
      await command.started();
      await nexus.interrupt('ada');
    });
    command.release();
    expect(cut).toMatchObject({ outcome: 'interrupted', lastTurn: { outcome: 'interrupted' } });
    expect(cut.shortfall).toContain('cut short');

    if (stages.pair.lacks.failure) return expectPlainFailure(stages, 400);
    await world.nexus('admin', 'dlq', 'purge', '--all');
    const cue = stage.cue({ fail: 400 });
    const failed = await ended(cue);
    expect(failed).toMatchObject({
      outcome: 'failed',
      lastTurn: { outcome: 'failed', error: { code: 'harness_error' }, seen: false },
    });
    expect(failed.lastTurn?.summary).not.toBe('');

    model.when(cue, { say: 'It works now.' });
    expect(await nexus.retry('ada')).toMatchObject({ retried: [failed.id] });
    expect(await nexus.wait('ada')).toMatchObject({ lastTurn: { summary: 'It works now.' }, deadLetters: 0 });
  });
}

/** For a harness that cannot tell this error from others. */
export async function expectPlainFailure(stages: Stages, fail: Reply['fail']) {
  const stage = await stages.shared();

  const refused = await stage.world.dm('ada', stage.cue({ fail }));

  expect(await stage.outcome(refused)).toMatchObject(
    stages.pair.lacks.failure
      ? { state: 'done', outcome: 'completed' }
      : { state: 'failed', error: { code: 'harness_error' } },
  );
  if (fail === 401 && stages.pair.rig.keepsRefusal) await stage.world.nexus('stop', 'ada');
  await stage.chat();
}
