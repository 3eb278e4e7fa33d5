import fc from 'fast-check';
import { expect, test } from 'vitest';
import { translate, type ThreadMemory } from '../../../src/harnesses/codex/translate.js';
import { row } from '../../../src/protocol/row.js';

const call = (method: string, params: object) => ({ method, params: { threadId: 'thread', turnId: 't1', ...params } });
const completed = (item: object) => call('item/completed', { item: { id: 'i1', status: 'completed', ...item } });
const ended = (status: string, codexErrorInfo?: unknown) =>
  call('turn/completed', { turn: { id: 't1', status, error: { message: 'No.', codexErrorInfo } } });
const tokens = (requests: number) => ({
  inputTokens: 100 * requests,
  cachedInputTokens: 10 * requests,
  outputTokens: 20 * requests,
});
const used = (requests: number) =>
  call('thread/tokenUsage/updated', { tokenUsage: { total: tokens(requests), last: tokens(1) } });
const command = (script: string) =>
  completed({
    type: 'commandExecution',
    command: `/bin/bash -c '${script}'`,
    commandActions: [{ type: 'read', command: 'cat notes', name: 'notes', path: '/project/notes' }],
    aggregatedOutput: 'hi\n',
  });

const STARTED = call('turn/started', { turn: { id: 't1', status: 'inProgress', error: null } });
const ENVELOPE = [{ type: 'text', text: '<nexus from="bea" kind="agent" id="m_1">hi</nexus>' }];
const MAIL = completed({ type: 'userMessage', clientId: 'nexus-m_1', content: ENVELOPE });
const PATCH = completed({
  type: 'fileChange',
  changes: [
    { path: '/a', kind: { type: 'add' }, diff: 'hello\n' },
    { path: '/b', kind: { type: 'update', move_path: null }, diff: '@@ -1 +1 @@\n-x\n+y\n' },
  ],
});
const MCP = completed({
  type: 'mcpToolCall',
  server: 'nexus',
  tool: 'dm',
  arguments: { to: 'bea' },
  result: { content: [{ type: 'text', text: 'Sent.' }] },
  error: null,
});
const THOUGHT = completed({ type: 'reasoning', summary: ['one', 'two'], content: [] });
const PLAN = call('turn/plan/updated', { plan: [{ step: 'one', status: 'inProgress' }] });
const LIMITS = call('account/rateLimits/updated', {
  rateLimits: { primary: { usedPercent: 100, resetsAt: 1800000000 }, secondary: { usedPercent: 9, resetsAt: 19e8 } },
});

function eventsOf(...calls: unknown[]) {
  const memory: ThreadMemory = { endedTurns: new Set() };
  return calls.flatMap((each) => translate(each, memory));
}

test('only a prompt that the bridge sent confirms mail', () => {
  expect(eventsOf(MAIL, completed({ type: 'userMessage', clientId: 'fb1408ea', content: ENVELOPE }))).toEqual([
    { type: 'confirmed', ids: ['m_1'] },
    { type: 'input', text: ENVELOPE[0]!.text },
  ]);
});

test('a command is a read only when it does nothing else', () => {
  expect(eventsOf(command('cat notes'), command('echo $HOME; cat notes'))).toMatchObject([
    { call: { tool: 'read', input: { path: '/project/notes' } }, output: 'hi\n', failed: false },
    { call: { tool: 'shell', input: { command: 'echo $HOME; cat notes' } } },
  ]);
});

test('a patch is one edit to a file; MCP calls, thinking and plans keep their content', () => {
  expect(eventsOf(PATCH, MCP, THOUGHT, PLAN)).toMatchObject([
    { call: { tool: 'edit', input: { path: '/a' }, diff: '@@ -1,0 +1,1 @@\n+hello' } },
    { call: { tool: 'edit', input: { path: '/b' }, diff: '@@ -1 +1 @@\n-x\n+y' } },
    { call: { tool: 'mcp', name: 'nexus.dm', input: { to: 'bea' } }, output: 'Sent.' },
    { type: 'prose', of: 'thinking', text: 'one\n\ntwo' },
    { type: 'plan', entries: [{ text: 'one', status: 'in_progress' }] },
  ]);
});

test('usage is told for each response of a turn, without cached or repeated figures', () => {
  const one = { type: 'usage', usage: { inputTokens: 90, cachedTokens: 10, outputTokens: 20 } };
  expect(eventsOf(used(1), STARTED, used(1), used(2), used(3), ended('completed')).slice(1)).toEqual([
    one,
    one,
    { type: 'turn_end', outcome: 'completed' },
  ]);
});

test('a command that outlives its turn is not recorded in the next', () => {
  expect(eventsOf(ended('interrupted'), command('sleep 9'))).toEqual([{ type: 'turn_end', outcome: 'interrupted' }]);
});

test.for([
  ['usageLimitExceeded', true],
  ['rateLimitExceeded', true],
  ['projectSpendLimitExceeded', true],
  [{ responseTooManyFailedAttempts: { httpStatusCode: 429 } }, true],
  [{ httpConnectionFailed: { httpStatusCode: 403 } }, false],
  ['contextWindowExceeded', false],
  ['serverOverloaded', false],
] as const)('%j is a limit: %s', ([info, limited]) => {
  const limit = limited ? { resetsAt: '2027-01-15T08:00:00.000Z' } : undefined;
  expect(eventsOf(LIMITS, ended('failed', info))).toEqual([
    { type: 'turn_end', outcome: 'failed', error: 'No.', limit },
  ]);
});

test.for(['unauthorized', { httpConnectionFailed: { httpStatusCode: 401 } }])('%j is a refused login', (info) => {
  expect(eventsOf(ended('failed', info))).toEqual([{ type: 'turn_end', outcome: 'failed', error: 'No.', login: true }]);
});

test.for([
  ['unexpected status 401 Unauthorized: expired', true],
  ['unexpected status 400 Bad Request: unexpected status 401 upstream', undefined],
] as const)('from an older Codex, "%s" is a refused login: %s', ([message, login]) => {
  const turn = { id: 't1', status: 'failed', error: { message, codexErrorInfo: 'other' } };
  expect(eventsOf(call('turn/completed', { turn }))).toEqual([
    { type: 'turn_end', outcome: 'failed', error: message, login },
  ]);
});

test('a turn whose request a hook keeps from the model has failed, and a hook’s own prompt is the agent’s', () => {
  const run = {
    eventName: 'preModelRequest',
    status: 'blocked',
    sourcePath: '/hooks.json',
    entries: [{ text: 'No.' }],
  };
  const goOn = completed({ type: 'hookPrompt', fragments: [{ text: 'Go on.' }] });
  expect(eventsOf(STARTED, goOn, call('hook/completed', { run }), ended('completed')).slice(1)).toMatchObject([
    { type: 'input', text: 'Go on.', own: true },
    { type: 'notice' },
    { outcome: 'failed', error: "Codex's preModelRequest hook in /hooks.json said no: No." },
  ]);
});

/** The value with one part, at any depth, replaced by any other. */
function mutated(value: unknown): fc.Arbitrary<unknown> {
  if (typeof value !== 'object' || value === null) return fc.oneof(fc.jsonValue(), fc.constant(undefined));
  const changes = Object.entries(value).map(([key, part]) =>
    mutated(part).map((next) => Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: next })),
  );
  return fc.oneof(fc.jsonValue(), ...changes);
}

test('any payload gives only events that fit the record', () => {
  const seen = [STARTED, MAIL, command('cat notes'), PATCH, MCP, THOUGHT, PLAN, LIMITS, used(1), ended('failed', 'x')];
  const calls = fc.array(fc.oneof(fc.anything(), ...seen.map(mutated)));
  const fits = (item: object) => expect(row.safeParse({ seq: 1, at: '', turn: 1, ...item }).error).toBeUndefined();

  const property = fc.property(calls, (payloads) => {
    for (const event of eventsOf(...payloads)) {
      if (event.type === 'tool_end') fits({ kind: 'tool', ...event.call, status: 'failed', output: event.output });
      else if (event.type === 'turn_end') fits({ kind: 'turn_end', outcome: event.outcome });
      else if (event.type === 'usage') fits({ kind: 'turn_end', outcome: 'completed', usage: event.usage });
      else if (event.type === 'plan') fits({ kind: 'plan', entries: event.entries });
      else if ('text' in event) fits({ kind: 'text', text: event.text });
    }
  });
  fc.assert(property, { seed: 177, numRuns: 1000 });
});

test('a turn that ends without the message it began, as at a refusal, has failed', () => {
  const memory = { endedTurns: new Set<string>() };
  const item = { type: 'agentMessage', id: 'm1', text: '' };
  translate({ method: 'item/started', params: { turnId: 't1', item } }, memory);

  const events = translate({ method: 'turn/completed', params: { turn: { id: 't1', status: 'completed' } } }, memory);

  expect(events).toMatchObject([{ type: 'turn_end', outcome: 'failed' }]);
});
