import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WORK } from '../stage.js';
import type { Stages } from '../stages.js';

export function stopCases(stages: Stages) {
  test('stop: in the middle of a tool, it leaves no process, and nothing in the project or the settings', async () => {
    const stage = await stages.last();
    const { world } = stage;
    const command = stage.longCommand();
    await world.dm('ada', stage.cue({ call: command.call }));
    await command.started();

    await world.nexus('stop', 'ada');

    expect(await world.show('ada')).toMatchObject({ state: 'offline', pid: null });
    const left = await world.agentProcesses();
    expect(left.filter(({ args }) => !args.endsWith('attach ada'))).toEqual([]);
    expect(readdirSync(world.project)).toEqual([WORK]);
    expect(stage.settings()).toEqual(stage.settingsAtStart);
  });
}
