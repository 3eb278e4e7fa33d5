import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replayedTurns } from '../../../src/harnesses/acp/replay.js';
import { translateUpdate } from '../../../src/harnesses/acp/translate.js';
import { row } from '../../../src/protocol/row.js';

function translate(updates: unknown[]) {
  const memory = { calls: new Map() };
  return updates.flatMap((update) => translateUpdate(update, memory));
}

test("a tool call's updates are merged, and it ends once, with the diff that an earlier update held", () => {
  const toolCallId = 't';
  const events = translate([
    { sessionUpdate: 'tool_call', toolCallId, title: 'edit', kind: 'edit' },
    {
      sessionUpdate: 'tool_call_update',
      toolCallId,
      kind: null,
      content: [{ path: 'a.txt', oldText: null, newText: 'hi\n' }],
    },
    { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', content: [{ content: { text: 'written' } }] },
    { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' },
  ]);
  expect(events.filter(({ type }) => type === 'tool_end')).toMatchObject([
    {
      call: { tool: 'edit', input: { path: 'a.txt' }, diff: '@@ -1,0 +1,1 @@\n+hi' },
      failed: false,
      output: 'written',
    },
  ]);
});

test('no payload throws, and each tool call that comes out fits the record', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const update = fc.record(
    {
      sessionUpdate: fc.constantFrom('tool_call', 'tool_call_update', 'plan', 'agent_message_chunk', 'from_the_future'),
      toolCallId: fc.constantFrom('a', 'b', 7),
      kind: fc.oneof(fc.constantFrom('execute', 'edit', 'constructor'), any),
      status: fc.constantFrom('completed', 'failed', 'pending'),
      ...{ title: any, content: any, entries: any, rawInput: any, rawOutput: any, locations: any },
    },
    { requiredKeys: ['sessionUpdate'] },
  );
  const property = fc.property(fc.array(fc.oneof(update, any)), (updates) => {
    for (const event of translate(updates)) {
      if (event.type !== 'tool_end') continue;
      expect(
        row.safeParse({ seq: 1, at: '', turn: 1, kind: 'tool', status: 'failed', output: event.output, ...event.call })
          .error,
      ).toBeUndefined();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a replay becomes turns: chunks are joined, each prompt begins a turn, and only ended calls count', () => {
  const said = (sessionUpdate: string, text: string, messageId?: string) => ({
    sessionUpdate: `${sessionUpdate}_chunk`,
    content: { text },
    messageId,
  });
  const updates = [
    { sessionUpdate: 'available_commands_update' },
    said('user_message', 'never ', 'a'),
    said('user_message', 'answered', 'a'),
    said('user_message', 'list them', 'b'),
    said('agent_thought', 'Hm.'),
    { sessionUpdate: 'tool_call', toolCallId: 't', kind: 'execute', rawInput: { command: 'ls' } },
    { sessionUpdate: 'tool_call_update', toolCallId: 't', status: 'failed', rawOutput: 'no' },
    { sessionUpdate: 'tool_call', toolCallId: 'open' },
    said('agent_message', 'There are '),
    said('agent_message', 'none.'),
    said('user_message', 'thanks', 'b'),
  ];
  expect(replayedTurns(updates, 'then').map(({ items }) => items)).toMatchObject([
    [{ kind: 'input', from: 'human', text: 'never answered' }],
    [
      { kind: 'input', text: 'list them' },
      { kind: 'thinking', text: 'Hm.' },
      { kind: 'tool', tool: 'shell', status: 'failed', output: 'no' },
      { kind: 'text', text: 'There are none.' },
    ],
    [{ kind: 'input', text: 'thanks' }],
  ]);
});

test('a call that is replayed as ended still gets the output and the failure of its next update', () => {
  const call = { toolCallId: 't', kind: 'execute', title: 'make' };
  const _meta = { terminal_output: { terminal_id: 't', data: 'no rule' } };
  const updates = [
    { ...call, sessionUpdate: 'tool_call', status: 'completed' },
    { ...call, sessionUpdate: 'tool_call_update', status: 'failed', _meta },
  ];

  expect(replayedTurns(updates, '')).toMatchObject([{ items: [{ status: 'failed', output: 'no rule' }] }]);
});

test("a tool's result that is replayed as the user's words begins no turn", () => {
  const updates = ['list them', '[Function Response: ls]'].flatMap((text) => [
    { sessionUpdate: 'user_message_chunk', content: { text } },
    { sessionUpdate: 'agent_thought_chunk', content: { text: '****\nHm.' } },
  ]);
  expect(replayedTurns(updates, 'then')).toMatchObject([{ items: [{ text: 'list them' }, { text: 'Hm.Hm.' }] }]);
});
