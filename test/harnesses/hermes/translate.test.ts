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

const tool = (name: string, args: object, result: object) => ({
  id: 'call_1',
  name,
  args,
  end: { result: JSON.stringify(result) },
});
const SHELL = tool('terminal', { command: 'false' }, { output: 'no', exit_code: 1, error: null });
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
const prompt = (text: string) => event('nexus.prompt', { text });
const submitted = event('nexus.submitted', { text: MAIL });
const asked = event('nexus.asked');
const START = { type: 'turn_start' };
const CONFIRMED = { type: 'confirmed', ids: ['m_1'] };
const RETURNED = { type: 'returned', ids: ['m_1'] };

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

  test('a refused login is one, and a forbidden request is not', () => {
    expect(readResult({ error: 'HTTP 401', reason: 'auth', status: 401 })).toMatchObject({ login: true });
    expect(readResult({ error: 'HTTP 403', reason: 'auth', status: 403 })).not.toHaveProperty('login');
  });

  test('a turn that Hermes gives up with no error has failed', () => {
    const outcomeOf = (exit: string, completed: boolean) => readResult({ exit, completed }).outcome;

    expect(outcomeOf('text_response(finish_reason=stop)', true)).toBe('completed');
    expect(outcomeOf('partial_stream_recovery', true)).toBe('failed');
    expect(outcomeOf('max_iterations_reached(90/90)', false)).toBe('failed');
    expect(outcomeOf('something_new', false)).toBe('failed');
  });

  test('only the typed reason of a failed turn makes a limit', () => {
    expect(readResult({ ...LIMITED, reason: 'overloaded' })).not.toHaveProperty('limit');
    expect(readResult({ ...LIMITED, interrupted: true })).not.toHaveProperty('limit');
    expect(readResult({ ...LIMITED, reset_at: '20s' }).limit).toEqual({ resetsAt: null });
  });
});

describe('headed', () => {
  test('a prompt is mail, the person’s, or Hermes’s own', () => {
    expect(translated(submitted, prompt(MAIL), asked)).toEqual([START, CONFIRMED]);
    expect(translated(request('prompt.submit', MAIL), prompt(MAIL), asked)).toEqual([
      START,
      { type: 'input', text: MAIL },
    ]);
    expect(translated(request('prompt.submit', 'see @file:a'), prompt('see @file:a\n\nthe file'))).toEqual([
      START,
      { type: 'input', text: 'see @file:a' },
    ]);
    expect(translated(submitted, prompt('A job has ended'), asked)).toEqual([
      START,
      { type: 'input', text: 'A job has ended', own: true },
    ]);
  });

  test('mail goes back if its turn is cut before the first request, or its session is left', () => {
    const cut = [event('nexus.result', { interrupted: true, unread: true }), event('message.complete', {})];

    expect(translated(submitted, prompt(MAIL), ...cut)).toMatchObject([START, RETURNED, { outcome: 'interrupted' }]);
    expect(translated(submitted, opened('live2', 'stored2'))[0]).toEqual(RETURNED);
  });

  test('without reports, the backend’s own events tell of mail, tools and a typed cause', () => {
    const surface = { code: 'rate_limit', resets_at: LIMITED.reset_at };
    const events = translated(
      submitted,
      event('message.start'),
      event('tool.complete', { tool_id: 't', name: 'terminal', args: { command: 'ls' }, result: { output: 'a' } }),
      event('message.complete', { status: 'error', error: 'HTTP 429', error_surface: surface }),
    );

    expect(events).toMatchObject([
      START,
      CONFIRMED,
      { type: 'tool_end', call: { title: 'ls' }, output: 'a' },
      { type: 'turn_end', outcome: 'failed', limit: { resetsAt: '2026-12-25T20:49:12.000Z' } },
    ]);
  });

  test('a question that comes as a request lasts until its response or its withdrawal', () => {
    const events = translated(
      event('nexus.question', { id: 'srq-1', method: 'approval', command: 'rm -r x' }),
      event('request.cancel', { id: 'srq-1', reason: 'timeout' }),
      event('nexus.question', { id: 'srq-2', method: 'clarify', questions: [{ qid: 'q', question: 'Pear?' }] }),
      event('nexus.answered', { id: 'srq-2' }, null),
      event('nexus.question', { id: 'srq-3', method: 'terminal.read' }),
      event('nexus.question', { id: 'srq-4', method: 'sudo', command: 'sudo ls' }),
    );

    expect(events).toMatchObject([
      { type: 'approval', key: 'srq-1', asked: { kind: 'permission', command: 'rm -r x' } },
      { type: 'approval_closed', key: 'srq-1' },
      { type: 'approval', key: 'srq-2', asked: { kind: 'question', questions: [{ text: 'Pear?' }] } },
      { type: 'approval_closed', key: 'srq-2' },
      { type: 'dialog', detail: expect.stringContaining('password') as string },
    ]);
  });

  test('two approvals with no ids are left to the person, since an answer could go to the wrong one', () => {
    const asks = (command: string) => event('approval.request', { command });

    expect(translated(asks('rm -r a'), asks('rm -r b'), request('approval.respond'))).toMatchObject([
      { type: 'approval', asked: { command: 'rm -r a' } },
      { type: 'dialog', detail: 'Hermes asks about several commands at once: rm -r a; rm -r b' },
      { type: 'approval_closed' },
      { type: 'approval', asked: { command: 'rm -r b' } },
      { type: 'dialog', detail: null },
    ]);
  });

  test('an approval closes when Hermes gives up on it', () => {
    expect(translated(event('approval.request', { command: 'rm -r a' }), event('nexus.expired'))).toMatchObject([
      { type: 'approval' },
      { type: 'approval_closed' },
    ]);
  });

  test('the text of a failed turn is no answer, and its result does not reach the next turn', () => {
    const events = translated(
      event('nexus.result', LIMITED),
      event('message.complete', { text: 'API call failed after 1 retries', status: 'error' }),
      event('message.complete', { text: 'Fine.', status: 'complete' }),
    );

    expect(events).toMatchObject([
      { type: 'turn_end', outcome: 'failed' },
      { type: 'notice', text: expect.stringContaining('a turn went by unreported') as string },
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
      { type: 'nexus.tool', conversation: 'compacted', payload: SHELL },
    );

    expect(events.filter(({ type }) => type !== 'turn_end' && type !== 'blocked')).toEqual([
      { type: 'conversation', id: 'compacted' },
      { type: 'command', name: 'new' },
      { type: 'conversation', id: 'stored2' },
    ]);
  });

  test('an agent that cannot be built fails a start, and later blocks mail until another session opens', () => {
    const failure = event('error', { message: 'agent init failed: No credentials found.' });
    const gateway = Object.assign(new GatewayTranslator(), { isReady: true });
    const later = [opened('live1', 'stored1'), failure, opened('live2', 'stored2')].flatMap((each) =>
      gateway.translate(each),
    );

    expect(translated(failure).at(-1)).toEqual({
      type: 'broken',
      reason: 'Hermes could not build its agent: No credentials found.',
    });
    expect(later.filter(({ type }) => type === 'blocked')).toMatchObject([
      { cause: expect.stringContaining('No credentials found. Fix that') as string },
      { cause: null },
    ]);
  });

  test('an error fails a turn only if the turn then ends without an answer', () => {
    const begun = [submitted, event('message.start'), event('error', { message: 'No such model' })];
    const idle = event('session.info', { running: false });

    expect(translated(...begun, idle)).toMatchObject([START, CONFIRMED, { outcome: 'failed', error: 'No such model' }]);
    expect(translated(...begun, prompt(MAIL), asked, event('message.complete', {}), idle).slice(2)).toMatchObject([
      CONFIRMED,
      { type: 'notice', text: 'Hermes: No such model' },
      { outcome: 'completed' },
    ]);
  });

  test('a slash command is recorded without its arguments', () => {
    expect(translated(request('slash.exec', 'goal ship it'))).toEqual([{ type: 'command', name: 'goal' }]);
  });
});

test('headless: a failure that ACP calls end_turn is a failure, and its text is no answer', () => {
  const turn = new AcpTurn(() => {});
  const text = { sessionUpdate: 'agent_message_chunk', content: { text: 'API call failed' } };
  turn.translate({ sessionUpdate: 'session_info_update', _meta: { nexus: event('nexus.result', LIMITED) } });

  expect(turn.translate(text)).toEqual([]);
  expect(turn.judge({ outcome: 'completed' })).toMatchObject({ outcome: 'failed', error: LIMITED.error });
  expect(turn.translate(text), 'the next turn is left to the usual translation').toBeUndefined();
});

test('headless: mail whose turn is cut before the first request goes back', () => {
  const emitted: BridgeEvent[] = [];
  const turn = new AcpTurn((events) => emitted.push(...events));
  const reports = [prompt(MAIL), event('nexus.result', { interrupted: true, unread: true })];

  expect(reports.flatMap((nexus) => turn.translate({ _meta: { nexus } }) ?? [])).toEqual([]);
  expect(turn.judge({ outcome: 'completed' })).toMatchObject({ outcome: 'interrupted' });
  expect(emitted).toEqual([RETURNED]);
});

test('arbitrary and damaged payloads yield only well-formed events', () => {
  const seen = [
    ...[SHELL, PATCH, TODO].map((payload) => event('nexus.tool', payload)),
    event('nexus.result', LIMITED),
    event('nexus.prompt', { text: MAIL }),
    event('message.delta', { text: 'o' }),
    event('message.complete', { text: 'ok', response_previewed: false }),
    event('error', { message: 'agent init failed' }),
    event('approval.request', { command: 'rm -r x' }),
    event('nexus.question', { id: 'srq-1', method: 'approval', command: 'rm -r x' }),
    event('nexus.lost', { feature: 'plugin', why: 'gone' }),
    submitted,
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
      const turn = new AcpTurn(() => {});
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
