import { describe, expect, test } from 'vitest';
import { causeOf } from '../../../src/harnesses/acp/errors.js';
import { replayedTurns } from '../../../src/harnesses/acp/replay.js';
import { pastItems } from '../../../src/harnesses/shared/past.js';
import type { JsonObject } from '../../../src/protocol/agent.js';
import { RemoteError } from '../../../src/transport/rpc.js';
import { refusing, runAgent, said, type Agent } from './scripted-agent.js';

type Run = Awaited<ReturnType<typeof runAgent>>;

const REVIVAL = { resumeId: 'c1', revival: true, hadTurn: true };
const offering = (sessionCapabilities: JsonObject, loadSession = false) => ({
  initialize: () => ({ agentCapabilities: { loadSession, sessionCapabilities } }),
});
const texts = (run: Run) =>
  run.sent('session/prompt').map(({ prompt }) => (prompt as { text: string }[]).map(({ text }) => text));

describe('the primer', () => {
  const primer = 'You are ada. Mail is <nexus from="x">…</nexus>.\nBe brief.';
  const primed = (run: Run) => texts(run).map((blocks) => blocks.length > 1);

  test('follows the first prompt, and comes again only when the model may lack it', async () => {
    const run = await runAgent(
      {
        'session/prompt': ({ prompt }, { update }) => {
          const [{ text }] = prompt as [{ text: string }];
          if (text === 'fail') refusing(-32603, 'down')();
          if (text === 'compact')
            update({ sessionUpdate: 'compaction_update', compactionId: 'k', status: 'completed' });
          update({ sessionUpdate: 'usage_update', used: text === 'shrink' ? 100 : 1000, size: 9000 });
          return { stopReason: 'end_turn' };
        },
      },
      { primer },
    );
    const due = {
      '/help me': false,
      fail: true,
      '/etc/hosts is': true,
      compact: false,
      a: true,
      shrink: false,
      b: true,
    };
    for (const text of [...Object.keys(due), '/clear', 'c', 'd']) await run.ask(text);
    expect(primed(run)).toEqual([...Object.values(due), false, true, false]);
    expect(texts(run)[1]![1]).not.toMatch(/<nexus |<\/nexus>/);

    const others = [
      await run.revive(),
      await run.revive({ primer: 'You are bea.' }),
      await runAgent({}, { primer }, { ...REVIVAL, resumeId: 'another', state: run.state }),
    ];
    for (const other of others) await other.ask('hi');
    expect(others.flatMap(primed)).toEqual([false, true, true]);
  });

  test('counts towards the largest prompt, and goes in parts if it must', async () => {
    const run = await runAgent({}, { primer, largestPrompt: 100 });
    for (const length of [100, 40, 10, 10, 10]) await run.ask('x'.repeat(length));
    expect(texts(run).filter((blocks) => blocks.join('\n').length > 100)).toEqual([]);
    expect(
      texts(run)
        .flat()
        .join()
        .match(/You are ada|Mail is|Be brief/g),
    ).toEqual(['You are ada', 'Mail is', 'Be brief']);
  });

  test('is left out of a replay, as part of a message or as one of its own', async () => {
    const run = await runAgent({}, { primer });
    await run.ask('hi');
    const [blocks = []] = texts(run);
    const user = (text: string, index: number) => ({
      ...said(text),
      sessionUpdate: 'user_message_chunk',
      messageId: `${index}`,
    });
    for (const prompt of [blocks.map(user), [user(blocks.join('\n'), 0)]])
      expect(replayedTurns([...prompt, said('hello')], '')).toMatchObject([
        { items: [{ text: 'hi' }, { text: 'hello' }] },
      ]);
  });
});

describe('options', () => {
  const select = (id: string, category: string, options: unknown[]) => ({ id, category, currentValue: 'a', options });
  const model = select('llm', 'model', [{ group: 'g', options: [{ value: 'a' }, { value: 'v/b', name: 'Big' }] }]);
  const modes = { currentModeId: 'ask', availableModes: [{ id: 'ask' }, { id: 'plan', name: 'Plan it' }] };
  const agent = {
    'session/new': () => ({ sessionId: 'c1', modes, configOptions: [model, { id: 'fast', currentValue: false }] }),
    'session/set_mode': () => ({}),
    'session/set_config_option': () => ({
      configOptions: [
        { ...model, currentValue: 'v/b' },
        { id: 'fast', currentValue: false },
        select('effort', 'thought_level', [{ value: 'high' }]),
      ],
    }),
  };
  const settings = (run: Run) =>
    run.frames.filter(({ method }) => method?.includes('/set_')).map(({ params: { sessionId, ...rest } }) => rest);

  test('are set by id, category or name, the model first, and again at a revival that lists none', async () => {
    const run = await runAgent(agent, {
      options: { thought_level: 'high', fast: 'true', mode: 'plan it', model: 'big' },
      namesModel: true,
    });
    const expected = [
      { configId: 'llm', value: 'v/b' },
      { configId: 'effort', value: 'high' },
      { configId: 'fast', type: 'boolean', value: true },
      { modeId: 'plan' },
    ];
    expect(settings(run)).toEqual(expected);
    expect(run.of('model').at(-1)?.name).toBe('v/b');
    expect(settings(await run.revive())).toEqual(expected);
  });

  test('fall back on the earlier list of models, and leave alone what is set already', async () => {
    const models = { currentModelId: 'a', availableModels: [{ modelId: 'a' }, { modelId: 'b' }] };
    const run = await runAgent(
      { 'session/new': () => ({ sessionId: 'c1', models, modes }), 'session/set_model': () => null },
      { options: { model: 'b', mode: 'ask' }, namesModel: true },
    );
    expect(settings(run)).toEqual([{ modelId: 'b' }]);
    expect(run.of('model').at(-1)?.name).toBe('b');
  });

  test.for([
    [{ colour: 'red' }, 'no option "colour". It offers llm (model), fast, mode.'],
    [{ model: 'c' }, 'no value "c". It offers a, v/b (Big).'],
    [{ fast: 'yes' }, 'It offers true, false.'],
    [{ mode: 'plan' }, 'it refused "plan" for its option "mode": not here.'],
  ] as const)('%j fails the start', async ([options, reason]) => {
    const run = await runAgent({ ...agent, 'session/set_mode': refusing(-32603, 'not here') }, { options });
    expect(run.broken).toContain(reason);
  });
});

describe('an error at a revival', () => {
  const failing = (details: string) => ({ 'session/resume': refusing(-32603, 'Internal error', { details }) });
  const listing = (...pages: string[]) => ({
    ...offering({ resume: {}, list: {} }),
    'session/list': ({ cursor = '0' }: JsonObject) => ({
      sessions: [{ sessionId: pages[Number(cursor)] }],
      nextCursor: Number(cursor) + 1 < pages.length ? `${Number(cursor) + 1}` : null,
    }),
  });
  const outcome = ({ broken, of }: Run) => (broken ? 'kept' : of('resume_failed').length > 0 ? 'fresh' : 'resumed');

  test.for([
    'database is locked',
    'Model not found for session c1',
    'session store not found',
    'Could not find the session database',
    'Unknown session option',
    'Auth session not found',
    'Your session has expired',
    'Session c1 missing permissions',
    'Session c1 not found in the cache, retry',
    "ENOENT: no such file or directory, mkdir '/sessions/c1/tmp'",
    "ENOENT: no such file or directory, open '/etc/agent.json'",
    'Session c1 not found: the disk is temporarily unavailable',
  ])('keeps the conversation, and tells the cause and the way out: %s', async (details) => {
    const run = await runAgent(failing(details), {}, REVIVAL);
    expect(run.broken).toContain(`${details}. The conversation is kept`);
    expect(run.broken).toContain('nexus restart --fresh ada');
    expect(run.sent('session/new')).toEqual([]);
  });

  test.for([
    'Session not found: c1',
    'Session "c1" does not exist',
    'Invalid params: Unknown sessionId: c1',
    'Invalid session identifier "c1".\n  Searched for sessions in /tmp',
    'No previous sessions found for this project.',
    'no rollout found for thread id c1',
    'No conversation found with session ID: c1',
    'No such session',
    'SESSION_NOT_FOUND',
    'SessionNotFoundError',
    'no session c1',
    'Failed to find session c1',
    'Session c1 could not be found',
    'Session c1 has expired',
    'Resource not found: c1',
    "ENOENT: no such file or directory, open '/sessions/c1.json'",
  ])('starts afresh if it says that the conversation is gone: %s', async (details) => {
    expect(outcome(await runAgent(failing(details), {}, REVIVAL))).toBe('fresh');
  });

  test.for([
    ['fresh', { 'session/resume': refusing(-32002, 'Nope') }, true],
    ['kept', { 'session/resume': refusing(-32002, 'database is locked') }, true],
    ['kept', { ...failing('Failed to connect to the database'), ...listing() }, true],
    ['kept', { ...failing('fetch failed'), ...listing() }, true],
    ['fresh', failing('database is locked'), false],
    ['fresh', { ...failing('oops'), ...listing('c2', 'c3') }, true],
    ['kept', { ...failing('oops'), ...listing('c2', 'c1') }, true],
    ['kept', { ...failing('database is locked'), ...listing('c2') }, true],
    ['kept', { ...failing('oops'), ...offering({ resume: {}, list: {} }) }, true],
    [
      'resumed',
      { ...offering({ resume: {} }, true), 'session/resume': refusing(-32601, 'No'), 'session/load': () => ({}) },
      true,
    ],
  ] as const)(
    'is otherwise judged by its code, the list and whether there was a turn: %s (%#)',
    async ([expected, agent, hadTurn]) => {
      expect(outcome(await runAgent(agent, {}, { ...REVIVAL, hadTurn }))).toBe(expected);
    },
  );
});

test.for([
  ['Internal error', { details: 'disk full' }, 'disk full'],
  ['Invalid params', 'no such model', 'no such model'],
  ['Internal error', { error: { message: 'overloaded', type: 'x' } }, 'overloaded'],
  ['Internal error', { errors: [{ msg: 'one' }, 'two'] }, 'one: two'],
  ['Internal error', { status: 503 }, 'Internal error: {"status":503}'],
  ['Internal error', null, 'Internal error'],
  ['The call failed', { reason: 'no route' }, 'The call failed: no route'],
  ['The call failed: no route', { details: 'no route', errorKind: 'x' }, 'The call failed: no route'],
  ['{"error":{"message":"Bad key","code":401}}', undefined, 'Bad key'],
] as const)('the cause of "%s" with %j is told', async ([message, data, cause]) => {
  expect(causeOf(new RemoteError(message, -32603, data))).toBe(cause);
  const run = await runAgent({ 'session/prompt': refusing(-32603, message, data) });
  expect(await run.ask('hi')).toMatchObject({ outcome: 'failed', error: cause });
});

test("a needed login gives the agent's own instructions, at the start and in a turn", async () => {
  const authMethods = [
    { id: 'a', name: 'Browser', description: 'Open the site' },
    { id: 'b', name: 'Device', type: 'terminal', args: ['--login', 'a b'], env: { MODE: 'x y' } },
    { id: 'c', name: 'CLI', _meta: { 'terminal-auth': { command: 'vendor', args: ['login'] } } },
    { id: 'd', name: 'Key', type: 'env_var', vars: [{ name: 'API_KEY' }] },
  ];
  const advice = `needs a login: The key has expired.
- Browser: Open the site.
- Device: Run: MODE='x y' agent acp --login 'a b'
- CLI: Run: vendor login
- Key: Set API_KEY.
Log in outside Nexus, then try again.`;
  const run = (method: string) =>
    runAgent(
      {
        initialize: () => ({ authMethods }),
        [method]: refusing(-32000, 'Authentication required: The key has expired'),
      },
      { invocation: ['agent', 'acp'] },
    );
  const [start, turn] = [await run('session/new'), await run('session/prompt')];
  expect(start.broken).toContain(advice);
  expect(await turn.ask('hi')).toMatchObject({ login: true, error: `It ${advice}` });
  expect([...start.sent('authenticate'), ...turn.sent('authenticate')]).toEqual([]);
});

test('each kind of content is recorded, without its bytes', async () => {
  const contents = [
    { type: 'text', text: 'See' },
    { type: 'resource_link', name: 'a.md', uri: 'file:///a.md' },
    { type: 'resource', resource: { uri: 'file:///b.md', text: 'inside' } },
    { type: 'resource', resource: { uri: 'file:///c.bin', blob: 'AAAA' } },
    { type: 'image', mimeType: 'image/png', data: 'AAAA', uri: 'data:image/png;base64,AAAA' },
    { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
  ];
  const run = await runAgent({
    'session/prompt': (_, { update }) => (contents.forEach((content) => update({ ...said(''), content })), {}),
  });
  await run.ask('hi');
  const text = `See
[resource_link: a.md, file:///a.md]

[resource: file:///b.md]
inside

[resource: file:///c.bin]

[image: image/png]

[audio: audio/wav]
`;
  expect(pastItems(run.events)).toEqual([{ kind: 'text', text }]);
});

describe('updates outside a prompt', () => {
  /** A notice is passed on at once, so the bridge has then read what came before it. */
  async function tell(run: Run, ...updates: JsonObject[]) {
    const read = run.next('notice');
    for (const update of [...updates, { sessionUpdate: 'notice', title: 'read' }]) run.agent.update(update);
    await read;
    run.events.length = 0;
  }

  test('become a whole turn when the agent falls quiet, or before the next prompt', async () => {
    const run = await runAgent({});
    await run.ask('hi');
    await tell(run, said('The build '), said('is done.'));
    await run.next('turn_end');
    expect(run.events.map(({ type }) => type)).toEqual(['turn_start', 'chunk', 'chunk', 'turn_end']);

    await tell(run, { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Deploy', status: 'completed' });
    await run.ask('next');
    expect(run.events.map(({ type }) => type).join()).toBe(
      'turn_start,tool_end,turn_end,turn_start,confirmed,turn_end',
    );
  });

  test('are not lost when the agent is stopped at once', async () => {
    const run = await runAgent({});
    await run.ask('hi');
    await tell(run, said('Done.'));
    run.bridge.flush!();
    expect(run.events.map(({ type }) => type)).toEqual(['turn_start', 'chunk', 'turn_end']);
  });

  test('are notices before the first turn and after a failed one, which they must not make good', async () => {
    const run = await runAgent({ 'session/prompt': refusing(-32603, 'down') });
    for (const text of ['Welcome', 'Sorry']) {
      await tell(run, said(text));
      await run.ask('hi');
      expect(run.events[0]).toEqual({ type: 'notice', text: `Outside a turn, it said: ${text}` });
      expect(run.of('turn_end')).toMatchObject([{ outcome: 'failed' }]);
    }
  });

  test('count their cost', async () => {
    const run = await runAgent({});
    await run.ask('hi');
    const told = run.next('usage');
    run.agent.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 2, currency: 'USD' } });
    expect((await told).usage.costUsd).toBe(2);
  });

  test('are never a replay, even one that follows the answer to session/load', async () => {
    const load = (_: JsonObject, { update }: Agent) => (setImmediate(() => update(said('old'))), {});
    const run = await runAgent({ ...offering({}, true), 'session/load': load }, {}, REVIVAL);
    expect(await run.of('conversation')[0]!.past!()).toMatchObject([{ items: [{ text: 'old' }] }]);
    await tell(run, said('older'));
    await run.ask('hi');
    expect(run.events.map(({ type }) => type)).toEqual(['turn_start', 'confirmed', 'turn_end']);
  });
});

test('what Nexus does not offer, or cannot read, gets the error that JSON-RPC has for it', async () => {
  const run = await runAgent({});
  run.agent.send({ id: 'a', method: 'fs/read_text_file', params: {} });
  run.agent.send({ id: 'b', method: 'session/request_permission' });
  await expect
    .poll(() => ['a', 'b'].map((id) => run.frames.find((frame) => frame.id === id)))
    .toMatchObject([{ error: { code: -32601 } }, { error: { code: -32602 } }]);
});
