import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Updates } from '../../../src/harnesses/claude/headless/updates.js';
import { describeTool } from '../../../src/harnesses/claude/tools.js';
import { RemoteError } from '../../../src/transport/rpc.js';

test.for([
  ['```console\npine\n```', 'pine'],
  ['````\n```js\nx\n```\n````', '```js\nx\n```'],
  ['Created.', 'Created.'],
] as const)('the output %j loses only the fence that the adapter added', ([output, bare]) => {
  const call = describeTool('t', 'Bash', {});
  expect(new Updates().tidy({ type: 'tool_end', call, failed: false, output })).toMatchObject([{ output: bare }]);
});

test('a plan is recorded only when it changes', () => {
  const updates = new Updates();
  const plan = (text: string): BridgeEvent => ({ type: 'plan', entries: [{ text, status: 'pending' }] });
  expect(['a', 'a', 'b'].flatMap((text) => updates.tidy(plan(text)))).toEqual([plan('a'), plan('b')]);
});

test("a subagent's updates are left out", () => {
  const update = { sessionUpdate: 'tool_call', _meta: { claudeCode: { toolName: 'Bash', parentToolUseId: 't' } } };
  expect(new Updates().translate(update)).toEqual([]);
});

test('a reset time belongs to the turn that reported it', () => {
  const updates = new Updates();
  const error = new RemoteError('Internal error: limit', -32603, { errorKind: 'rate_limit' });
  const judge = () => updates.judge({ outcome: 'failed', error: error.message }, { error });
  updates.translate({ _meta: { '_claude/rateLimit': { status: 'rejected', resetsAt: 60 } } });

  expect(judge()).toMatchObject({ error: 'limit', limit: { resetsAt: '1970-01-01T00:01:00.000Z' } });
  expect(judge()).toMatchObject({ limit: { resetsAt: null } });
});
