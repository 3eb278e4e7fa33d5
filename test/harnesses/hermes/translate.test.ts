import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { GatewayTranslator } from '../../../src/harnesses/hermes/gateway.js';
import { AcpTurn } from '../../../src/harnesses/hermes/headless.js';
import { readResult, translateTool } from '../../../src/harnesses/hermes/reports.js';
import { row } from '../../../src/protocol/row.js';

const MAIL = '<nexus from="bea" kind="agent" id="m_1">hello</nexus>';
const USED = {
  input_tokens: 100,
  output_tokens: 20,
  cache_read_tokens: 7,
  cache_write_tokens: 5,
  estimated_cost_usd: 0,
};
const LIMITED = {
  error: 'HTTP 429: The usage limit has been reached',
  reason: 'rate_limit',
  reset_at: 1798231752,
  used: USED,
};

const tool = (name: string, args: object, result: object, failed = false) => ({
  id: 'call_1',
  name,
  args,
  end: { result: JSON.stringify(result), failed },
});
const SHELL = tool('terminal', { command: 'false' }, { output: 'no', exit_code: 1, error: null }, true);
const PATCH = tool('patch', { path: '/p/f' }, { success: true, diff: '--- a//p/f\n+++ b//p/f\n@@ -1 +1 @@\n-a\n+b\n' });
const TODO = tool(
  'todo',
  {},
  {
    todos: [
      { content: 'Wash', status: 'in_progress' },
      { content: 'Dry', status: 'cancelled' },
    ],
  },
);

const event = (type: string, payload?: object, session_id: string | null = 'live1') => ({ type, session_id, payload });
const opened = (live: string, stored: string) =>
  event('nexus.opened', { method: 'session.create', live, stored }, null);
const request = (method: string, typed?: string) => event('nexus.request', { method, typed });

function translated(...events: unknown[]) {
  const gateway = new GatewayTranslator();
  gateway.translate(opened('live1', 'stored1'));
  return events.flatMap((each) => gateway.translate(each));
}

describe('reports', () => {
  test('a tool shows its output, not the JSON around it', () => {
    expect(translateTool(SHELL)).toMatchObject([
      { type: 'tool_end', call: { tool: 'shell', title: 'false' }, failed: true, output: 'no' },
    ]);
  });

  test('a patch brings its hunks', () => {
    expect(translateTool(PATCH)).toMatchObject([{ call: { tool: 'edit', diff: '@@ -1 +1 @@\n-a\n+b' } }]);
  });

  test('the todo tool is the plan', () => {
    expect(translateTool(TODO)).toEqual([{ type: 'plan', entries: [{ text: 'Wash', status: 'in_progress' }] }]);
  });

  test.for([1798231752, '1798231752', '2026-12-25T21:49:12+01:00'])('a limit resets at %j', (reset_at) => {
    expect(readResult({ ...LIMITED, reset_at })).toEqual({
      outcome: 'failed',
      error: LIMITED.error,
      limit: { resetsAt: '2026-12-25T20:49:12.000Z' },
      usage: { inputTokens: 105, outputTokens: 20, cachedTokens: 7 },
    });
  });

  test('only the typed reason of a failed turn makes a limit', () => {
    expect(readResult({ ...LIMITED, reason: 'overloaded' })).not.toHaveProperty('limit');
    expect(readResult({ ...LIMITED, interrupted: true })).not.toHaveProperty('limit');
    expect(readResult({ ...LIMITED, reset_at: '20s' }).limit).toEqual({ resetsAt: null });
  });
});

describe('headed', () => {
  test('a prompt is mail, the person’s, or Hermes’s own', () => {
    const prompt = (text: string) => event('nexus.prompt', { text });

    expect(translated(prompt(MAIL))).toEqual([{ type: 'confirmed', ids: ['m_1'] }]);
    expect(translated(request('prompt.submit', MAIL), prompt(MAIL))).toEqual([{ type: 'input', text: MAIL }]);
    expect(translated(request('prompt.submit', 'see @file:a'), prompt('see @file:a\n\nthe file'))).toEqual([
      { type: 'input', text: 'see @file:a' },
    ]);
    expect(translated(prompt('[IMPORTANT: Background process completed]'))).toEqual([]);
  });

  test('the text of a failed turn is no answer, and its result does not reach the next turn', () => {
    const events = translated(
      event('nexus.result', LIMITED),
      event('message.complete', { text: 'API call failed after 1 retries', status: 'error' }),
      event('message.complete', { text: 'Fine.', status: 'complete' }),
    );

    expect(events).toMatchObject([
      { type: 'turn_end', outcome: 'failed' },
      { type: 'prose', text: 'Fine.' },
      { type: 'turn_end', outcome: 'completed' },
    ]);
  });

  test('the conversation follows compaction and /new, and the session left behind is not heard', () => {
    const events = translated(
      event('session.info', { stored_session_id: 'compacted' }),
      opened('live2', 'stored2'),
      event('session.info', { stored_session_id: 'compacted' }),
      event('message.delta', { text: 'late' }),
    );

    expect(events.filter(({ type }) => type !== 'turn_end' && type !== 'dialog')).toEqual([
      { type: 'conversation', id: 'compacted' },
      { type: 'command', name: 'new' },
      { type: 'conversation', id: 'stored2' },
    ]);
  });

  test('a slash command is recorded without its arguments', () => {
    expect(translated(request('slash.exec', 'goal ship it'))).toEqual([{ type: 'command', name: 'goal' }]);
  });
});

test('headless: a failure that ACP calls end_turn is a failure, and its text is no answer', () => {
  const turn = new AcpTurn();
  const text = { sessionUpdate: 'agent_message_chunk', content: { text: 'API call failed' } };
  turn.translate({ sessionUpdate: 'session_info_update', _meta: { nexus: event('nexus.result', LIMITED) } });

  expect(turn.translate(text)).toEqual([]);
  expect(turn.judge({ outcome: 'completed' })).toMatchObject({ outcome: 'failed', error: LIMITED.error });
  expect(turn.translate(text), 'the next turn is left to the usual translation').toBeUndefined();
});

test('arbitrary and damaged payloads yield only well-formed events', () => {
  const seen = [
    ...[SHELL, PATCH, TODO].map((payload) => event('nexus.tool', payload)),
    event('nexus.result', LIMITED),
    event('nexus.prompt', { text: MAIL }),
    event('message.delta', { text: 'o' }),
    event('message.complete', { text: 'ok', response_previewed: false }),
    event('error', { message: 'agent init failed' }),
    event('approval.request', { command: 'rm -r x', nexus_key: 'ccf4' }),
    request('prompt.submit', 'hi'),
    opened('live1', 'stored2'),
  ];
  const damaged = fc
    .constantFrom(...seen)
    .chain((whole) =>
      fc
        .dictionary(fc.constantFrom(...Object.keys(whole.payload!)), fc.jsonValue(), { maxKeys: 2 })
        .map((damage) => ({ ...whole, payload: { ...whole.payload, ...damage } })),
    );
  const emptied = fc.tuple(fc.constantFrom(...seen), fc.jsonValue()).map(([whole, payload]) => ({ ...whole, payload }));

  fc.assert(
    fc.property(fc.array(fc.oneof(damaged, emptied, fc.jsonValue()), { minLength: 1 }), (frames) => {
      const turn = new AcpTurn();
      const headless = frames.flatMap((nexus) => turn.translate({ _meta: { nexus } }) ?? []);
      const end: BridgeEvent = { type: 'turn_end', ...turn.judge({ outcome: 'completed' }) };
      for (const each of [...translated(...frames), ...headless, end]) expectWellFormed(each);
    }),
    { seed: 19, numRuns: 500 },
  );
});

function expectWellFormed(event: BridgeEvent) {
  const expectRow = (item: object) => expect(row.safeParse({ seq: 1, at: '', turn: 1, ...item }).error).toBeUndefined();
  if ('call' in event) expectRow({ kind: 'tool', status: 'running', output: '', ...event, ...event.call });
  if ('text' in event) expectRow({ kind: 'text', text: event.text });
  if (event.type === 'plan') expectRow({ kind: 'plan', entries: event.entries });
  if (event.type === 'turn_end') expectRow({ kind: 'turn_end', outcome: event.outcome, usage: event.usage });
  if (event.type === 'conversation') expect(event.id).toMatch(/./s);
  if (event.type === 'approval') expect(event.key).toMatch(/./s);
}
