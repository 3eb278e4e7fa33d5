import { expect, test } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Approvals } from '../../../src/harnesses/codex/approvals.js';
import { itemCompleted } from '../../../src/harnesses/codex/items.js';

const COMMAND = 'item/commandExecution/requestApproval';
const ELICITATION = 'mcpServer/elicitation/request';
const QUESTION = 'item/tool/requestUserInput';
const TURN = { threadId: 'own', turnId: 't1' };

function setUp({ attended = true, onSteer = () => Promise.resolve() } = {}) {
  const events: BridgeEvent[] = [];
  /** Responses, and the parameters of steers, in the order that they went out. */
  const sent: unknown[] = [];
  const server = {
    respond: (id: unknown, result: unknown) => void sent.push([id, result]),
    request: (_method: string, params: unknown) => (sent.push(params), onSteer()),
  };
  const approvals = new Approvals(
    server,
    (event) => events.push(event),
    () => 'own',
    attended,
  );
  const tell = (method: string, params: object) => approvals.see({ method, params: { ...TURN, ...params } });
  const ask = (method: string, params: object, id = 0) => {
    approvals.see({ id, method, params: { ...TURN, ...params } });
    const last = events.at(-1);
    return last?.type === 'approval' ? last.asked : undefined;
  };
  return { approvals, events, sent, tell, ask };
}

test('an edit shows every file, and is answered under the id of its request', async () => {
  const { approvals, sent, tell, ask } = setUp();
  const changes = [
    { path: '/a', kind: { type: 'update', move_path: '/c' }, diff: '@@ -1 +1 @@\n-one\n+two\n' },
    { path: '/b', kind: { type: 'delete' }, diff: 'gone\n' },
  ];
  tell('item/started', { item: { id: 'i1', changes } });

  expect(ask('item/fileChange/requestApproval', { itemId: 'i1', reason: null })).toMatchObject({
    title: 'edit: /a, /c, /b',
    diff: '--- /a\n@@ -1 +1 @@\n-one\n+two\n--- /b\n@@ -1,1 +1,0 @@\n-gone',
    text: 'Deletes /b',
  });
  await approvals.answer('0', { allow: true, always: true });

  expect(sent).toEqual([[0, { decision: 'acceptForSession' }]]);
  expect(approvals.has('0')).toBe(false);
});

test('a command has a grant only where Codex offers one for the session', () => {
  const { ask } = setUp();
  const rule = { acceptWithExecpolicyAmendment: { execpolicy_amendment: ['make'] } };
  const plain = { command: "bash -c 'make all'", cwd: '/p', reason: 'To build', availableDecisions: ['accept', rule] };
  const host = { networkApprovalContext: { host: 'example.com' }, availableDecisions: ['accept', 'acceptForSession'] };

  expect(ask(COMMAND, plain)).toMatchObject({
    command: 'make all',
    text: 'To build\nDirectory: /p',
    always: undefined,
  });
  expect(ask(COMMAND, host, 1)).toMatchObject({ title: 'network: example.com', always: 'connections to example.com' });
});

test('an MCP tool shows its arguments, and is never granted for good', async () => {
  const { approvals, sent, ask } = setUp();
  const call = (persist: unknown) => ({
    _meta: { codex_approval_kind: 'mcp_tool_call', tool_params: { n: 1 }, persist },
  });

  expect(ask(ELICITATION, call('always'))).toMatchObject({ text: '{\n  "n": 1\n}', always: undefined });
  expect(ask(ELICITATION, call(['session', 'always']), 1)?.always).toBeDefined();
  await approvals.answer('1', { allow: true, always: true });

  expect(sent).toEqual([[1, { action: 'accept', content: {}, _meta: { persist: 'session' } }]]);
});

test('further permissions last for the turn, or the session, or are not given', async () => {
  const { approvals, sent, ask } = setUp();
  const permissions = { network: { enabled: true } };
  for (const [id, answer] of [{ allow: true }, { allow: true, always: true }, { allow: false }].entries()) {
    ask('item/permissions/requestApproval', { permissions }, id);
    await approvals.answer(String(id), answer);
  }

  expect(sent).toEqual([
    [0, { permissions, scope: 'turn' }],
    [1, { permissions, scope: 'session' }],
    [2, { permissions: {}, scope: 'turn' }],
  ]);
});

test('a reason goes in ahead of the denial', async () => {
  const { approvals, sent, ask } = setUp();
  ask(COMMAND, { command: 'make' });

  await approvals.answer('0', { allow: false, reason: 'Not now.' });

  expect(sent).toMatchObject([
    { threadId: 'own', expectedTurnId: 't1', input: [{ text: expect.stringContaining('Not now.') as string }] },
    [0, { decision: 'decline' }],
  ]);
});

test('a request stays open if its reason cannot go in', async () => {
  const { approvals, sent, ask } = setUp({ onSteer: () => Promise.reject(new Error('cannot steer')) });
  ask(COMMAND, { command: 'make' });

  await expect(approvals.answer('0', { allow: false, reason: 'Not now.' })).rejects.toThrow('cannot steer');

  expect(sent).toHaveLength(1);
  expect(approvals.has('0')).toBe(true);
});

test('a denial fails if the person at the TUI was quicker', async () => {
  const { approvals, tell, ask } = setUp();
  ask(COMMAND, { command: 'make' });

  const denied = approvals.answer('0', { allow: false, reason: 'Not now.' });
  tell('serverRequest/resolved', { requestId: 0 });

  await expect(denied).rejects.toThrow('settled');
});

test('a subagent’s request takes no reason, and outlasts the agent’s turn', () => {
  const { events, tell, ask } = setUp();
  const asked = ask(COMMAND, { command: 'make', threadId: 'sub' });
  tell('turn/completed', {});
  tell('turn/completed', { threadId: 'sub' });

  expect(asked?.takesReason).toBe(false);
  expect(events.map(({ type }) => type)).toEqual(['approval', 'approval', 'approval_closed']);
});

test('several questions are answered by their ids, also with no TUI', async () => {
  const { approvals, sent, ask } = setUp({ attended: false });
  const questions = [
    { id: 'fruit', question: 'Which?', isOther: false, options: [{ label: 'Pear', description: 'Green' }] },
    { id: 'count', question: 'How many?', isOther: false, options: null },
  ];

  expect(ask(QUESTION, { questions })).toMatchObject({ title: 'Which?', questions: [{ free: false }, { free: true }] });
  await approvals.answer('0', { allow: true, answers: [['Pear'], ['A few']] });

  expect(sent).toEqual([[0, { answers: { fruit: { answers: ['Pear'] }, count: { answers: ['A few'] } } }]]);
});

test('questions that the model does not wait for close one by one, and with their turn', async () => {
  const { approvals, events, sent, tell } = setUp();
  const questions = ['Which?', 'When?', 'Why?'].map((title) => ({ title, options: null }));
  tell('item/completed', { item: { type: 'agentMessage', id: 'm1', questions } });
  const keys = events.flatMap((event) => (event.type === 'approval' ? event.key : []));
  const open = () => keys.map((key) => approvals.has(key));

  await approvals.answer(keys[0]!, { allow: true, answers: [['Pear']] });
  const [{ input, clientUserMessageId: clientId }] = sent as [{ input: object[]; clientUserMessageId: string }];
  expect(itemCompleted({ type: 'userMessage', clientId, content: input })).toEqual([
    { type: 'notice', text: 'Codex was told: Which? Pear' },
  ]);

  const reply = { answer: 'Now', question: 'When?', questionItemId: '["request_user_input_async","m1",1]' };
  const text = `<send_user_message_question_reply>\n${JSON.stringify([reply])}\n</send_user_message_question_reply>`;
  tell('item/completed', { item: { type: 'userMessage', content: [{ text }] } });
  expect(open()).toEqual([false, false, true]);

  tell('turn/completed', {});
  expect(open()).toEqual([false, false, false]);
});

const SECRET = { questions: [{ id: 'pin', question: 'Your PIN?', isSecret: true }] };
const LOGIN = { serverName: 'shop', message: 'Log in', url: 'https://example.com', _meta: null };

test('secrets, logins and unknown requests are left to the TUI', () => {
  const { events, sent, tell, ask } = setUp();
  ask(QUESTION, SECRET, 1);
  ask(ELICITATION, LOGIN, 2);
  ask('something/new', {}, 3);
  for (const requestId of [2, 1]) tell('serverRequest/resolved', { requestId });

  const details = ['Your PIN?', 'shop: Log in https://example.com', 'Your PIN?', null];
  expect(events).toEqual(details.map((detail) => ({ type: 'dialog', detail })));
  expect(sent).toEqual([]);
});

test('with no TUI they are passed over, so that the turn goes on', () => {
  const { events, sent, ask } = setUp({ attended: false });
  ask(QUESTION, SECRET, 1);
  ask(ELICITATION, LOGIN, 2);

  expect(events.map(({ type }) => type)).toEqual(['notice', 'notice']);
  expect(sent).toEqual([
    [1, { answers: {} }],
    [2, { action: 'decline' }],
  ]);
});
