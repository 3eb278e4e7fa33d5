import { expect, test } from 'vitest';
import { refusing, runAgent } from './scripted-agent.js';

const agentCapabilities = { loadSession: true, sessionCapabilities: { fork: {}, close: {} } };

test('a fork waits for its parent to let go, and is opened anew so that it gets the MCP server', async () => {
  const steps: string[] = [];
  const noting = (step: string, reply: () => unknown) => () => (steps.push(step), reply());
  const busy = refusing(-32603, 'This session is in use');

  await runAgent(
    {
      initialize: () => ({ protocolVersion: 1, agentCapabilities }),
      'session/fork': noting('fork', () => (steps.length === 1 ? busy() : { sessionId: 'c1' })),
      'session/close': noting('close', () => ({})),
      'session/load': noting('load', () => ({})),
    },
    {},
    { forkOf: 'c0' },
  );

  expect(steps).toEqual(['fork', 'fork', 'close', 'load']);
});
