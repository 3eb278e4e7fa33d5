import { expect, test } from 'vitest';
import { Pair } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { opencode2Rig } from './rigs/opencode-2.js';
import { opencodeRig } from './rigs/opencode.js';

test.for([
  ['OpenCode 1', new Stages(new Pair(opencodeRig, 'tmux'))],
  ['OpenCode 2', new Stages(new Pair(opencode2Rig, 'tmux'))],
] as const)(
  '%s: after a set, a typed prompt runs in another repository and on the default model',
  async ([, stages]) => {
    const stage = await stages.shared();
    const { world, model, pair } = stage;
    const { resumeId } = await world.show('ada');
    const cwd = world.directory('elsewhere');
    await world.run('git', ['init'], { cwd });
    await world.run('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', 'commit', '--allow-empty', '-m', 'Start'], {
      cwd,
    });

    await world.nexus('set', 'ada', '--cwd', cwd, '--');
    const person = await sitAtTerminal(stage);
    await person.type(stage.cue({ call: pair.rig.tools.shell('echo "at=$PWD."') }, { say: 'Arrived.' }));
    await person.press('Enter');
    await person.sees('Arrived.');

    expect(model.timesSeen(`at=${cwd}.`)).toBe(1);
    expect(model.requests.at(-1)!.model).toBe('usual');
    expect(await world.show('ada')).toMatchObject({ resumeId, model: 'scripted/usual' });
  },
);
