import { expect, test } from 'vitest';
import type { Message } from '../../../../src/protocol/message.js';
import type { Stages } from '../stages.js';

export function messagingCases(stages: Stages) {
  const { rig, mode } = stages.pair;

  test('messaging: the agent writes to another, with no approval, under the default sandbox', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    await world.nexus('register', '--name', 'pal');
    const message = 'The build is green.';

    const sent = await world.dm('ada', stage.cue({ call: rig.tools.dm(mode, { to: 'pal', message }) }), '--wait');

    expect(await world.json<Message[]>('messages', 'pal')).toMatchObject([{ from: 'ada', to: 'pal', body: message }]);
    const calls = (await stage.outcome(sent)).rows.filter((row) => row.kind === 'tool');
    expect(calls).toMatchObject([{ tool: 'mcp', status: 'completed' }]);
  });
}
