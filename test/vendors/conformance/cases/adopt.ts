import { expect, test } from 'vitest';
import { Gate } from '../../models/scripted-model.js';
import { startByHand } from '../by-hand.js';
import type { Stages } from '../stages.js';

export function adoptCases(stages: Stages) {
  const { rig, lacks } = stages.pair;
  const chosen = rig.tui.byHand ?? rig.otherModel;

  if (lacks.adopt) {
    return test('adopt: it says why not, and touches nothing', async () => {
      const stage = await stages.empty();
      const person = await startByHand(stage);
      const { pid } = await person.isListedAs({ harness: rig.harness, refusal: lacks.adopt });

      const failure = await stage.world.failure(['adopt', person.pane, '--name', 'ada']);

      expect(failure).toMatchObject({ code: 'not_possible', message: expect.stringContaining(lacks.adopt!) as string });
      expect(await stage.world.json('members')).toEqual([]);
      await person.say(stage.cue({ say: 'Still here.' }));
      await person.isListedAs({ pid });
    });
  }

  test('adopt: a TUI that was started by hand ends its turn, and goes on in its pane, conversation and arguments', async () => {
    const stage = await stages.empty();
    const { world, model } = stage;
    const person = await startByHand(stage, chosen.argv);
    const gate = new Gate();
    const answer = 'This was said before Nexus came.';
    const earlier = { body: stage.cue({ say: answer, gate }), answer };
    await person.say(earlier.body);
    await gate.reached;
    const { pid } = await person.isListedAs({ harness: rig.harness, cwd: world.project, busyWith: 'a turn' });

    const notices: string[] = [];
    const onProgress = (text: string) => void notices.push(text);
    const adopting = (await world.client()).adopt(person.pane, { name: 'ada' }, { onProgress });
    await expect.poll(() => notices.join()).toContain('a turn');
    gate.open();
    const ada = await adopting;

    expect(ada).toMatchObject({
      harness: rig.harness,
      mode: 'headed',
      cwd: world.project,
      tmux: { pane: person.pane },
    });
    expect((await world.processes()).map((each) => each.pid)).not.toContain(pid);
    const later = await stage.chat();
    expect(stage.remembers(earlier)).toBe(true);
    expect(model.requests.at(-1)!.model).toBe(chosen.name);
    expect(model.timesSeen('You are the agent "ada"')).toBeGreaterThan(0);
    const rows = await world.rows('ada');
    expect
      .soft(rows.filter(({ kind }) => kind === 'input' || kind === 'text'))
      .toMatchObject([
        { from: 'human', text: earlier.body },
        { text: answer },
        { kind: 'input' },
        { text: later.answer },
      ]);
    expect(rows.filter((row) => row.kind === 'turn_end' && row.usage)).toHaveLength(lacks.usage ? 0 : 1);

    await world.nexus('stop', 'ada');
    await person.press('echo "$kept, still"', 'Enter');
    await person.sees(/^mine, still *\nshell\$/m);
    const modes = '#{alternate_on}#{mouse_any_flag}#{cursor_flag}';
    expect(await world.tmux('display-message', '-p', '-t', person.pane, modes)).toBe('001');
  });
}
