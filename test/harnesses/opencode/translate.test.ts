import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { readEvent } from '../../../src/harnesses/opencode/events.js';
import { SEND_MS, START_MS } from '../../../src/harnesses/opencode/prompts.js';
import { Translator } from '../../../src/harnesses/opencode/translate.js';
import { row } from '../../../src/protocol/row.js';
import { BUSY, event, failure, IDLE, NOW, part, prompt, ROOT, status } from './payloads.js';
import { answering, ownPrompt, step, stepDone, streamed, tool, usage } from './payloads.js';

const mail = (id: string) => `<nexus from="bea" kind="agent" id="${id}">hi</nexus>`;
const OPENING = [...prompt('u1', mail('m_1')), BUSY, step('a1', 'u1'), BUSY, answering('a1')];
const ABORTED = failure('MessageAbortedError', { message: 'Aborted' });
const REFUSED = failure('APIError', { message: 'No', statusCode: 401 });
const ASKED = event('permission.asked', { id: 'per_1', permission: 'bash', patterns: ['rm x'] }, 'ses_child');

/** Returns a function that feeds one translator, and gives what each feeding yields. */
function following(conversation: string | null, translator = new Translator(NOW)) {
  translator.follow(conversation);
  return (...payloads: unknown[]) =>
    payloads.flatMap((payload) => readEvent(payload) ?? []).flatMap((each) => translator.translate(each, NOW));
}

function inTurn() {
  const feed = following(ROOT);
  feed(...OPENING);
  return feed;
}

describe('prompts', () => {
  test('mail is confirmed once a request holds it, and other text is the person’s', () => {
    const feed = following(ROOT);
    expect(feed(...prompt('u1', mail('m_1')))).toEqual([]);
    expect(feed(BUSY, BUSY, step('a1', 'u1'), BUSY)).toEqual([{ type: 'turn_start' }]);
    expect(feed(answering('a1'))).toEqual([{ type: 'confirmed', ids: ['m_1'] }]);
    expect(feed(IDLE, ...prompt('u2', 'hello'), BUSY).at(-1)).toEqual({ type: 'input', text: 'hello' });
  });

  test('a request whose answer is slow to begin counts as sent after a while', () => {
    const translator = new Translator(NOW);
    following(ROOT, translator)(...OPENING.slice(0, -1));
    expect(translator.expire(NOW + SEND_MS - 1)).toEqual([]);
    expect(translator.expire(NOW + SEND_MS)).toEqual([{ type: 'confirmed', ids: ['m_1'] }]);
  });

  test('a steer is confirmed by the request that holds it', () => {
    const feed = inTurn();
    expect(feed(...prompt('u2', mail('m_2')), stepDone('a1', 'u1'), BUSY)).toEqual([]);
    expect(feed(step('a2', 'u2'), BUSY, answering('a2'))).toEqual([{ type: 'confirmed', ids: ['m_2'] }]);
  });

  test('a steer that just misses its turn belongs to the next', () => {
    expect(
      inTurn()(stepDone('a1', 'u1'), ...prompt('u2', mail('m_2')), IDLE, BUSY, step('a2', 'u2'), BUSY, answering('a2')),
    ).toMatchObject([
      { type: 'turn_end', outcome: 'completed' },
      { type: 'turn_start' },
      { type: 'confirmed', ids: ['m_2'] },
    ]);
  });

  test('a turn has failed if its last step ran out of output tokens, or was the last that its agent may take', () => {
    const done = { agent: 'build', time: { completed: NOW } };
    expect(inTurn()(step('a1', 'u1', { ...done, finish: 'length' }), IDLE)).toMatchObject([{ outcome: 'failed' }]);

    const translator = new Translator(NOW);
    translator.stepLimits.learn([{ name: 'build', steps: 2 }]);
    const events = following(ROOT, translator)(...OPENING, step('a1', 'u1', done), step('a2', 'u1', done), IDLE);
    expect(events.at(-1)).toMatchObject({ error: 'OpenCode stopped its agent "build" at its limit of 2 steps.' });
  });

  test('a turn that goes idle in the middle of a step has failed', () => {
    expect(inTurn()(IDLE)).toMatchObject([{ type: 'turn_end', outcome: 'failed' }]);
  });

  test.for([
    ['a steer before an abort', [...OPENING, ...prompt('u2', mail('m_2')), ABORTED, IDLE, IDLE], 0],
    ['a steer before a failure', [...OPENING, ...prompt('u2', mail('m_2')), REFUSED, IDLE, IDLE], 0],
    [
      'mail that is cut before its request',
      [...prompt('u2', mail('m_2')), BUSY, step('a2', 'u2'), BUSY, ABORTED, IDLE, IDLE],
      0,
    ],
    ['a steer that starts no turn', [...OPENING, stepDone('a1', 'u1'), ...prompt('u2', mail('m_2')), IDLE], START_MS],
  ] as const)('%s is unread, and comes back once it has left the history', ([, payloads, wait]) => {
    const translator = new Translator(NOW);
    const feed = following(ROOT, translator);

    expect(feed(...payloads)).not.toContainEqual({ type: 'confirmed', ids: ['m_2'] });

    expect(translator.stranded(NOW + wait - 1)).toEqual([]);
    expect(translator.stranded(NOW + wait)).toEqual([{ sessionID: ROOT, messageID: 'u2' }]);
    expect(feed(event('message.removed', { messageID: 'u2' }))).toEqual([{ type: 'returned', ids: ['m_2'] }]);
    expect(translator.hasLooseEnds).toBe(false);
  });

  test('mail whose turn fails before any request fails with it', () => {
    const unknown = failure('UnknownError', { message: 'Model not found' });
    expect(following(ROOT)(...prompt('u1', mail('m_1')), BUSY, unknown, IDLE).slice(1)).toMatchObject([
      { type: 'confirmed', ids: ['m_1'] },
      { type: 'turn_end', outcome: 'failed', error: 'Model not found' },
    ]);
  });

  test('a steer is read by the request after a compaction, and not by the summary’s', () => {
    const feed = inTurn();
    const compaction = [
      ...prompt('u2', mail('m_2')),
      ...ownPrompt('u3', ''),
      step('a2', 'u3', { summary: true }),
      BUSY,
    ];
    expect(feed(stepDone('a1', 'u1'), ...compaction)).toEqual([]);
    expect(feed(...ownPrompt('u4', 'Continue'), step('a3', 'u4'), BUSY, answering('a3'))).toEqual([
      { type: 'confirmed', ids: ['m_2'] },
    ]);
  });

  test('mail in a conversation that is deleted comes back if it is unread', () => {
    expect(inTurn()(...prompt('u2', mail('m_2')), event('session.deleted'), BUSY)).toMatchObject([
      { type: 'returned', ids: ['m_2'] },
      { type: 'turn_end', outcome: 'interrupted' },
      { type: 'conversation', id: null },
    ]);
  });

  test('the old prompts of a fork, and attached files, are no input', () => {
    const attached = part({ type: 'text', id: 'prt_f', messageID: 'u1', text: 'file content', synthetic: true });
    const events = following(ROOT)(
      ...prompt('u0', 'old', { created: NOW - 1 }),
      ...prompt('u1', 'new'),
      attached,
      BUSY,
    );
    expect(events).toEqual([{ type: 'turn_start' }, { type: 'input', text: 'new' }]);
  });
});

describe('a turn', () => {
  test('text that is completed after the next tool has started is recorded once', () => {
    const [announced, delta, whole] = streamed('a1', 'text', 'Looking');
    const running = tool('a1', 'bash', { status: 'running', input: { command: 'ls' } });

    expect(inTurn()(...streamed('a1', 'reasoning', 'hmm'), announced, delta, running, whole)).toMatchObject([
      { type: 'chunk', of: 'thinking', text: 'hmm' },
      { type: 'chunk_end' },
      { type: 'chunk', of: 'text', text: 'Looking' },
      { type: 'tool_start', call: { tool: 'shell', title: 'ls' } },
      { type: 'chunk_end' },
    ]);
  });

  test.for([
    ['bash', { status: 'completed', output: 'ok', metadata: { exit: 0 } }, { failed: false, output: 'ok' }],
    ['bash', { status: 'completed', metadata: { exit: 3 } }, { failed: true }],
    ['bash', { status: 'completed', metadata: { exit: null } }, { failed: true }],
    ['read', { status: 'error', error: 'No such file' }, { failed: true, output: 'No such file' }],
    ['nexus_dm', { status: 'completed', metadata: {} }, { failed: false, call: { tool: 'mcp' } }],
    [
      'edit',
      { status: 'completed', input: { filePath: '/a', oldString: 'x\n', newString: 'y\n' } },
      { call: { tool: 'edit', input: { path: '/a' }, diff: '@@ -1,1 +1,1 @@\n-x\n+y' } },
    ],
  ] as const)('the end of a %s call, %j, is told once', ([name, state, expected]) => {
    const ended = tool('a1', name, state);
    expect(inTurn()(ended, ended)).toMatchObject([{ type: 'tool_end', ...expected }]);
  });

  test('usage is told at each step, and a compaction’s summary is no answer', () => {
    const summary = [step('a2', 'u1', { summary: true }), ...streamed('a2', 'text', 'So far'), usage('a2')];
    const used = { type: 'usage', usage: { inputTokens: 805, outputTokens: 50, cachedTokens: 200, costUsd: 0.25 } };
    expect(inTurn()(usage('a1'), ...summary, usage('a0'), stepDone('a2', 'u1'), IDLE)).toEqual([
      used,
      used,
      { type: 'turn_end', outcome: 'completed' },
    ]);
  });

  test('after an abort it ends at the second idle, with its last parts', () => {
    const feed = inTurn();
    expect(feed(ABORTED, IDLE)).toEqual([]);
    expect(feed(tool('a1', 'bash', { status: 'error' }), stepDone('a1', 'u1'), IDLE, IDLE)).toMatchObject([
      { type: 'tool_end' },
      { type: 'turn_end', outcome: 'interrupted' },
    ]);
  });

  test('with no request to the model, it is completed by the person’s own shell command, or interrupted', () => {
    const ending = (last: object) => following(ROOT)(BUSY, step('a1', 'u1'), last, IDLE).at(-1);
    const aborted = step('a1', 'u1', { time: { completed: NOW }, error: { name: 'MessageAbortedError' } });
    expect(ending(stepDone('a1', 'u1'))).toMatchObject({ outcome: 'completed' });
    expect(ending(aborted)).toMatchObject({ outcome: 'interrupted' });
  });

  test('an overflow that OpenCode compacts its way out of does not fail it', () => {
    const overflow = failure('ContextOverflowError', { message: 'Too long' });
    expect(inTurn()(overflow, stepDone('a1', 'u1'), BUSY, IDLE)).toMatchObject([{ outcome: 'completed' }]);
  });
});

describe('limits', () => {
  const retry = (wait: number, more?: object) => status('retry', { message: 'Slow down', next: NOW + wait, ...more });
  const endOf = (...payloads: unknown[]) => inTurn()(...payloads, stepDone('a1', 'u1'), IDLE).at(-1);
  const apiError = (statusCode: number, more?: object) => failure('APIError', { message: 'No', statusCode, ...more });

  test.for([
    [retry(3_600_000), { resetsAt: '2026-03-01T13:00:00.000Z' }],
    [retry(2000, { action: { reason: 'free_tier_limit' } }), { resetsAt: null }],
    [apiError(429, { responseHeaders: { 'retry-after': '60' } }), { resetsAt: '2026-03-01T12:01:00.000Z' }],
    [apiError(402), { resetsAt: null }],
    [apiError(500), undefined],
  ] as const)('%j', ([payload, limit]) => {
    expect(endOf(payload)).toEqual({ type: 'turn_end', outcome: 'failed', error: expect.any(String) as string, limit });
  });

  test.for([
    REFUSED,
    failure('ProviderAuthError', { message: 'No key' }),
    failure('UnknownError', { message: 'Model not found: a/b.' }),
  ])('%j needs a login', (payload) => {
    expect(endOf(payload)).toMatchObject({ outcome: 'failed', login: true });
  });

  test('a short wait is a notice, and the turn goes on unless it is aborted', () => {
    expect(inTurn()(retry(2000), BUSY, retry(32_000))).toMatchObject([{ type: 'notice' }]);
    expect(endOf(retry(2000), BUSY)).toMatchObject({ outcome: 'completed' });
    expect(endOf(retry(2000))).toMatchObject({ outcome: 'interrupted' });
  });
});

describe('other sessions', () => {
  const created = (id: string, parentID?: string) => event('session.created', { info: { id, parentID } }, id);

  const CHILD = 'ses_child';
  const CHILD_STARTS = [created(CHILD, ROOT), ...prompt('c1', 'task', { session: CHILD }), status('busy', {}, CHILD)];
  const CHILD_ENDS = status('idle', {}, CHILD);
  const SENT_OFF = tool('a1', 'task', { status: 'completed', metadata: { sessionId: CHILD, background: true } });
  const REPORT = `<task id="${CHILD}" state="completed">`;

  function resting(translator = new Translator(NOW)) {
    const feed = following(ROOT, translator);
    feed(...OPENING, ...CHILD_STARTS, SENT_OFF, stepDone('a1', 'u1'), IDLE);
    return feed;
  }

  test('of a subagent the tokens and the approvals count, and its idleness closes those', () => {
    expect(inTurn()(...CHILD_STARTS, ASKED, usage('c2', CHILD), CHILD_ENDS)).toMatchObject([
      { type: 'subagents', running: 1 },
      { type: 'approval', key: 'per_1', asked: { title: 'shell: rm x' } },
      { type: 'usage', usage: { inputTokens: 805, outputTokens: 50 } },
      { type: 'subagents', running: 0 },
      { type: 'approval_closed', key: 'per_1' },
    ]);
  });

  test('one in the background counts until a turn has taken its report, which is the agent’s own prompt', () => {
    const feed = resting();
    expect(feed(CHILD_ENDS, ...ownPrompt('u2', REPORT))).toEqual([]);
    expect(feed(BUSY)).toEqual([
      { type: 'turn_start' },
      { type: 'input', text: REPORT, own: true },
      { type: 'subagents', running: 0 },
    ]);
  });

  test('the wait for one ends as interrupted if it is cancelled, and ends too if no report comes', () => {
    const cancelled = event('session.error', { error: { name: 'MessageAbortedError' } }, CHILD);
    expect(resting()(cancelled, CHILD_ENDS)).toMatchObject([
      { type: 'notice' },
      { outcome: 'interrupted' },
      { running: 0 },
    ]);

    const translator = new Translator(NOW);
    resting(translator)(CHILD_ENDS);
    expect(translator.expire(NOW + START_MS)).toEqual([]);
    expect(translator.expire(NOW + 2 * START_MS)).toMatchObject([{ outcome: 'completed' }, { running: 0 }]);
  });

  test('the limit of one in the foreground is the turn’s', () => {
    const parked = status('retry', { message: 'Slow down', next: NOW + 3_600_000 }, CHILD);
    expect(inTurn()(...CHILD_STARTS, parked).at(-1)).toMatchObject({ outcome: 'failed', limit: {} });
    expect(resting()(parked)).toMatchObject([{ type: 'notice' }]);
  });

  test('the turn goes on when that one does, unless it had mail', () => {
    const limit = [...CHILD_STARTS, status('retry', { message: 'Slow down', next: NOW + 3_600_000 }, CHILD)];
    const [typed, mailed] = [following(ROOT), inTurn()];
    typed(...prompt('u1', 'hello'), BUSY, step('a1', 'u1'), BUSY);

    expect(typed(...limit).at(-1)).toHaveProperty('limit.continues', true);
    expect(typed(status('busy', {}, CHILD))).toContainEqual({ type: 'continued' });
    expect(mailed(...limit).at(-1)).not.toHaveProperty('limit.continues');
    expect(mailed(status('busy', {}, CHILD))).toEqual([]);
  });

  test('the copies of this run’s prompts in a fork are no input', () => {
    const session = 'ses_fork';
    const fork = event('session.created', { info: { time: { created: NOW + 2 } } }, session);
    const prompts = [...prompt('f1', mail('m_1'), { session }), ...prompt('f2', 'new', { session, created: NOW + 3 })];
    const translator = new Translator(NOW);
    const events = following(ROOT, translator)(
      fork,
      ...prompts,
      status('busy', {}, session),
      status('idle', {}, session),
    );

    expect(events).toMatchObject([{ type: 'turn_start' }, { type: 'input', text: 'new' }, { type: 'turn_end' }]);
    expect(translator.hasLooseEnds).toBe(false);
  });

  test('a session that is made on the home screen becomes the conversation, until it is deleted', () => {
    const payloads = [created('ses_child', 'ses_old'), created(ROOT), created('ses_other'), event('session.deleted')];
    expect(following(null)(...payloads)).toEqual([
      { type: 'conversation', id: ROOT },
      { type: 'conversation', id: null },
    ]);
  });

  test('mail is followed in a conversation that the person has just left', () => {
    expect(following(null)(...OPENING)).toEqual([{ type: 'turn_start' }, { type: 'confirmed', ids: ['m_1'] }]);
  });

  test('of two turns at once, the second is told when the first has ended', () => {
    const translator = new Translator(NOW);
    const feed = following(ROOT, translator);
    const session = 'ses_next';
    feed(...OPENING);
    translator.follow(session);

    expect(feed(...prompt('n1', 'hello', { session }), status('busy', {}, session))).toEqual([]);
    expect(feed(...streamed('a1', 'text', 'still here'))[0]).toMatchObject({ text: 'still here' });
    expect(feed(stepDone('a1', 'u1'), IDLE)).toMatchObject([
      { type: 'turn_end', outcome: 'completed' },
      { type: 'turn_start' },
      { type: 'input', text: 'hello' },
    ]);
    expect(translator.busySession).toBe(session);
  });
});

test('arbitrary and damaged payloads yield only well-formed events, in whole turns', () => {
  const seen = fc.constantFrom<unknown>(
    ...OPENING,
    ...streamed('a1', 'text', 'ok'),
    tool('a1', 'write', { status: 'completed', input: { filePath: '/a', content: 'x' }, output: 'ok' }),
    usage('a1'),
    status('retry', { message: 'Slow down', next: NOW + 3_600_000 }),
    failure('APIError', { message: 'No', statusCode: 429, responseHeaders: { 'retry-after': '60' } }),
    event('todo.updated', { todos: [{ content: 'first', status: 'in_progress' }] }),
    event('question.asked', { id: 'que_1', questions: [{ question: 'Which?' }] }),
    ASKED,
    IDLE,
  );
  const damaged = fc.tuple(seen, fc.array(fc.nat(), { maxLength: 5 }), fc.jsonValue()).map((args) => damage(...args));

  fc.assert(
    fc.property(fc.array(fc.oneof(seen, damaged, fc.jsonValue()), { maxLength: 40, size: 'max' }), (payloads) => {
      const events = following(ROOT)(...OPENING, ...payloads);
      events.forEach(expectWellFormed);
      const bounds = events.map(({ type }) => ({ turn_start: '(', turn_end: ')' })[type as string] ?? '');
      expect(bounds.join('')).toMatch(/^(\(\))*\(?$/);
    }),
    { seed: 195, numRuns: 500 },
  );
});

/** Puts the junk at the end of a path of choices. */
function damage(value: unknown, [choice, ...path]: number[], junk: unknown): unknown {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [key, inner] = entries[(choice ?? NaN) % entries.length] ?? [];
  return key === undefined ? junk : { ...(value as object), [key]: damage(inner, path, junk) };
}

function expectWellFormed(event: BridgeEvent) {
  const expectRow = (item: object) => expect(row.safeParse({ seq: 1, at: '', turn: 1, ...item }).error).toBeUndefined();
  if ('call' in event) expectRow({ kind: 'tool', status: 'running', output: '', ...event, ...event.call });
  if ('text' in event) expectRow({ kind: 'text', text: event.text });
  if (event.type === 'plan') expectRow({ kind: 'plan', entries: event.entries });
  if (event.type === 'turn_end') expectRow({ kind: 'turn_end', outcome: event.outcome, usage: event.usage });
}
