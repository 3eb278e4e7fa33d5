// The real OpenCode of both generations, headless, with nobody to answer it.
import { describe, expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { opencode2Rig } from './rigs/opencode-2.js';
import { opencodeRig } from './rigs/opencode.js';

describe.for([
  { generation: 1, rig: opencodeRig },
  { generation: 2, rig: opencode2Rig },
])('OpenCode $generation', ({ rig }) => {
  const stages = new Stages(new Pair(rig, null));

  // OpenCode ends the turn, with no answer, at a dismissal that carries no words.
  test.for(['allow', 'deny'])('--permissions %s dismisses a question, and the turn goes on', async (policy) => {
    const stage = await stages.empty();
    await stage.launch({ flags: ['--permissions', policy] });
    const call = rig.requests!.question!('Which fruit?', [{ label: 'Fig', description: 'A fig' }]);

    const sent = await stage.world.dm('ada', stage.cue({ call }, { say: 'I assumed figs.' }), '--wait');

    expect(sent).toMatchObject({ state: 'done', answer: 'I assumed figs.' });
    expect(stage.model.timesSeen('Nobody is there to answer.')).toBe(1);
    expect((await stage.outcome(sent)).rows).toContainEqual(
      expect.objectContaining({ kind: 'notice', text: 'Dismissed by --permissions: Which fruit?' }),
    );
  });

  test('--permissions deny refuses a command, and the turn goes on', async () => {
    const stage = await stages.empty();
    await stage.launch({ flags: ['--permissions', 'deny'] });
    const cue = stage.cue({ call: rig.tools.guarded(stage.path('refused')) }, { say: 'I did without.' });
    expect(await stage.world.ask('ada', cue)).toBe('I did without.');
    expect(stage.model.timesSeen('Nobody is there to approve')).toBe(1);
  });

  test('a turn fails at its agent’s limit of steps, and the next one is counted afresh', async () => {
    const stage = await stages.empty();
    stage.world.write('my project/opencode.json', JSON.stringify({ agent: { build: { steps: 3 } } }));
    await stage.launch();
    const work = { call: rig.tools.shell('true') };
    const endOf = async (cue: string) => (await stage.outcome(await stage.world.dm('ada', cue))).end;

    expect(await endOf(stage.cue(work, work))).toMatchObject({
      outcome: 'failed',
      error: { message: 'OpenCode stopped its agent "build" at its limit of 3 steps.' },
    });
    expect(await endOf(stage.cue(work, { say: 'All done.' }))).toMatchObject({ outcome: 'completed' });
  });
});
