import { expect, test } from 'vitest';
import { GREETING, INITIAL_PROMPT } from '../stage.js';
import type { Stages } from '../stages.js';

/** These look at the first turn, so they come first in a file. */
export function launchCases(stages: Stages) {
  const { rig, mode, backend } = stages.pair;

  test('launch: the initial prompt runs once, as the user’s own turn, on the model in argv, which knows who it is', async () => {
    const { world, model } = await stages.shared();

    expect(await world.show('ada')).toMatchObject({
      harness: rig.harness,
      mode,
      backend,
      cwd: world.project,
      pid: expect.any(Number) as number,
      resumeId: expect.any(String) as string,
    });
    const rows = (await world.rows('ada')).filter(({ kind }) => kind !== 'notice');
    expect(rows).toMatchObject([
      { turn: 1, kind: 'input', from: 'human', text: INITIAL_PROMPT },
      { turn: 1, kind: 'text', text: GREETING },
      { turn: 1, kind: 'turn_end', outcome: 'completed' },
    ]);
    expect(model.requests.map((request) => request.model)).toEqual([rig.otherModel.name]);
    expect(model.timesSeen(INITIAL_PROMPT)).toBe(1);
    expect(model.timesSeen(`${INITIAL_PROMPT}</nexus>`)).toBe(0);
    expect(model.timesSeen('You are the agent "ada"')).toBeGreaterThan(0);
  });
}
