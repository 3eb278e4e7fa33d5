import { expect, test } from 'vitest';
import { judge, ToolOutputs } from '../../../src/harnesses/codex/adapter.js';
import { adapterMode } from '../../../src/harnesses/codex/user-config.js';

const trusted = { '/code': { trust_level: 'trusted' } };

test.for([
  [{}, 'read-only'],
  [{ projects: trusted }, 'workspace-write'],
  [{ projects: { '/cod': { trust_level: 'trusted' } } }, 'read-only'],
  [{ projects: { ...trusted, '/code/shop': { trust_level: 'untrusted' } } }, 'read-only'],
  [{ projects: trusted, sandbox_mode: 'read-only' }, 'read-only'],
  [{ sandbox_mode: 'danger-full-access' }, 'workspace-write'],
  [{ sandbox_mode: 'danger-full-access', approval_policy: 'never' }, 'agent-full-access'],
  [{ sandbox_mode: 'workspace-write', approvals_reviewer: 'auto_review' }, 'agent'],
  [{ default_permissions: 'mine' }, 'permission-profile:mine'],
] as const)('the settings %j give the mode %s', ([config, mode]) => {
  expect(adapterMode({ config: { projects: {}, ...config }, layers: [] }, '/code/shop')).toBe(mode);
});

test.for([
  ['limit', [], { resetsAt: null }],
  ['limit', ['retry'], { resetsAt: null }],
  ['limit', ['new_session'], undefined],
  ['service', ['retry'], undefined],
] as const)('a failure of the category %s with %j fails a turn that looks complete', ([category, actions, limit]) => {
  const sessionFailure = { category, actions, severity: 'error', title: 'No.' };
  const result = { stopReason: 'end_turn', _meta: { jetbrains: { air: { sessionFailure } } } };
  expect(judge({ outcome: 'completed' }, { result })).toEqual({ outcome: 'failed', error: 'No.', limit });
});

test('what a command printed, or an MCP tool returned, becomes its output', () => {
  const outputs = new ToolOutputs();
  for (const data of ['a', 'b']) outputs.see({ toolCallId: 'shell', _meta: { terminal_output_delta: { data } } });
  outputs.see({
    toolCallId: 'mcp',
    rawOutput: { result: { content: [{ type: 'text', text: 'Sent.' }] }, error: null },
  });

  const ended = (['shell', 'mcp', 'other'] as const).map((id) => {
    const call = { id, tool: id, name: id, title: id, input: {} };
    return outputs.fillIn({ type: 'tool_end', call, failed: false, output: 'as it was' });
  });
  expect(ended).toMatchObject([{ output: 'ab' }, { output: 'Sent.' }, { output: 'as it was' }]);
});
