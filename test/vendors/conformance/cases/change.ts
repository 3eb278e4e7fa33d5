import { expect, test } from 'vitest';
import type { Agent } from '../../../../src/protocol/agent.js';
import type { Stages } from '../stages.js';

export function changeCases(stages: Stages) {
  const { rig, mode, lacks } = stages.pair;
  const launchedWith = [...rig.argv(mode), ...rig.otherModel.argv];

  test('set: the conversation goes on with another model, role, variable and directory, and in the other mode', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const set = async (...args: string[]) => JSON.parse(await world.nexus('set', '--json', 'ada', ...args)) as Agent;
    const earlier = await stage.chat();
    const { sessionId, resumeId } = await world.show('ada');
    const cwd = lacks.move ? world.project : stage.path('');
    if (lacks.move)
      expect((await world.failure(['set', 'ada', '--cwd', stage.path('')])).message).toContain(lacks.move);

    await set(
      '--role',
      'cartographer',
      '--env',
      'SHADE=teal',
      '--cwd',
      cwd,
      '--',
      ...rig.argv(mode),
      ...(rig.usualModel ?? []),
    );
    const script = world.write('where.sh', 'echo "at=$(pwd -P) $SHADE."\n');
    const moved = await world.dm(
      'ada',
      stage.cue({ call: rig.tools.shell(`sh ${script}`) }, { say: 'Moved.' }),
      '--wait',
    );

    expect(moved).toMatchObject({ answer: 'Moved.', contextLost: false });
    expect(stage.remembers(earlier)).toBe(true);
    expect(model.timesSeen(`at=${cwd} teal.`)).toBe(1);
    expect(model.timesSeen('Your role: cartographer')).toBeGreaterThan(0);
    const usual = model.requests.at(-1)!.model;
    expect(usual === rig.otherModel.name).toBe(lacks.new_model !== undefined);
    expect((await world.show('ada')).model).toContain(usual);

    if (mode === 'headed') {
      const refusal = await world.attempt(['set', 'ada', '--', '--no-such-flag']);
      expect(refusal.stderr).toContain('old settings again');
      expect(await set('--headless', '--', ...rig.argv('headless'))).toMatchObject({ mode: 'headless', tmux: null });
      await stage.chat();
      expect(stage.remembers(moved)).toBe(true);
    }
    await set('--role', '', '--cwd', world.project, mode === 'headed' ? '--tui' : '--headless', '--', ...launchedWith);
    await stage.chat();

    expect(stage.remembers(moved)).toBe(true);
    expect(model.requests.at(-1)!.model).toBe(rig.otherModel.name);
    const after = await world.show('ada');
    expect(after).toMatchObject({ sessionId, resumeId, mode, role: null, cwd: world.project });
    expect(after.model).toContain(rig.otherModel.name);
    expect((await world.rows('ada')).filter((row) => row.kind === 'text' && row.text === 'Moved.')).toHaveLength(1);
  });
}
