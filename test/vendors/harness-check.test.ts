import { expect, test } from 'vitest';
import type { HarnessCheck } from '../../src/protocol/harness-check.js';
import { createWorld } from '../support/world.js';
import type { ModelRequest } from './models/scripted-model.js';
import { copilotRig as rig } from './rigs/copilot.js';
import { installVendor } from './rigs/rig.js';

test('--turn proves on the real Copilot what its manifest promises', async () => {
  const world = createWorld();
  const model = await installVendor(world, rig);
  const heard = ({ messages }: ModelRequest, pattern: RegExp) =>
    pattern.exec(messages.map(({ text }) => text).join('\n'))?.[1] ?? 'nothing';
  model.when(
    'This is a check',
    (request) => ({ call: rig.tools.nexus('dm', { to: 'human', message: heard(request, /the agent "(.*?)"/) }) }),
    (request) => ({ call: rig.tools.shell(heard(request, /in your shell: ([^<\n]*)/)) }),
  );

  const { findings } = await world.json<HarnessCheck>('harness', 'check', 'copilot', '--turn');

  const seen = findings.filter(({ mode, verdict }) => mode === 'headless' && verdict === 'seen');
  expect(seen.map(({ topic }) => topic)).toEqual(
    expect.arrayContaining(['name', 'tools', 'approval', 'usage', 'resume']),
  );
  expect(await world.processes()).toEqual([]);
});
