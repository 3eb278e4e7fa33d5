import { expect, test } from 'vitest';
import { formRequest, readForm } from '../../../src/harnesses/acp/forms.js';
import { permissionRequest, readPermission } from '../../../src/harnesses/acp/permissions.js';
import type { OpenRequest } from '../../../src/harnesses/acp/profile.js';
import { Requests } from '../../../src/harnesses/acp/requests.js';
import { readToolCall } from '../../../src/harnesses/acp/tool-calls.js';
import { readTurnEnd } from '../../../src/harnesses/acp/translate.js';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { deferred } from '../../../src/system/deferred.js';

const option = (kind: string, name = kind) => ({ kind, name, optionId: name });
const ONCE = [option('allow_once'), option('reject_once')];
const selected = (optionId: string) => ({ outcome: { outcome: 'selected', optionId } });
const permission = (toolCall: Record<string, unknown>, options = ONCE) =>
  readPermission(permissionRequest.parse({ toolCall, options }), readToolCall(toolCall));
const form = (properties: object, required: string[] = []) =>
  readForm(formRequest.parse({ mode: 'form', message: 'Well?', requestedSchema: { properties, required } }));

test.for([
  [{ rawInput: { command: 'rm a b' } }, 'rm a b'],
  [{ rawInput: { command: ['rm', 'a b'] } }, "rm 'a b'"],
  [{ title: 'rm a' }, 'rm a'],
] as const)('a permission has its command: %j', ([fields, command]) => {
  expect(permission({ kind: 'execute', ...fields }).asked).toMatchObject({ kind: 'permission', command });
});

test('an edit has the diff of each of its files', () => {
  const content = [
    { type: 'diff', path: 'a', oldText: 'one\n', newText: 'two\n' },
    { type: 'diff', path: 'b', oldText: null, newText: 'new\n' },
  ];
  expect(permission({ kind: 'edit', content }).asked.diff).toMatch(/^--- a\n@@.*\n-one\n\+two\n--- b\n@@.*\n\+new$/);
});

test.for([{ kind: 'switch_mode' }, { title: 'ExitPlanMode' }])(
  '%j with a text is a plan, and its approval widens nothing',
  (call) => {
    const content = [{ type: 'content', content: { type: 'text', text: '1. Do it.' } }];
    const plan = permission({ ...call, content }, [option('allow_always', 'Edit for this session'), ...ONCE]);
    expect(plan.asked).toEqual({ kind: 'plan', title: 'Carry out this plan?', text: '1. Do it.' });
    expect(plan.reply({ allow: true })).toEqual(selected('allow_once'));
  },
);

test('only an option that says it is for the session is offered as always, and the narrowest of them', () => {
  const lasting = ['Always allow', 'Allow for all future sessions'].map((name) => option('allow_always', name));
  const brief = ['All tools for this session', 'This tool for this session'].map((name) =>
    option('allow_always', name),
  );
  expect(permission({}, [...lasting, ...ONCE]).asked.always).toBeUndefined();
  const quoting = option('allow_always', 'Always allow echo this session');
  expect(permission({ title: 'echo this session' }, [quoting]).asked.always).toBeUndefined();

  const request = permission({}, [...brief, ...lasting, ...ONCE]);

  expect(request.asked.always).toContain('This tool for this session');
  expect(request.reply({ allow: true, always: true })).toEqual(selected('This tool for this session'));
});

test('with no option for this once, nothing lasting is chosen', () => {
  const request = permission({}, [option('allow_always'), option('reject_always')]);
  expect(() => request.reply({ allow: true })).toThrow('just once');
  expect(request.reply({ allow: false })).toEqual({ outcome: { outcome: 'cancelled' } });
});

test('a choice and the box beside it are one question', () => {
  const oneOf = [{ const: 'r', title: 'Redis', description: 'Fast' }];
  const request = form({ store: { type: 'string', oneOf }, store_other: { type: 'string' } });
  expect(request.asked).toEqual({
    kind: 'question',
    title: 'Well?',
    questions: [{ text: 'Well?', options: [{ label: 'Redis', description: 'Fast' }], multiple: false, free: true }],
  });
  expect(request.reply({ allow: true, answers: [['Redis']] })).toEqual({ action: 'accept', content: { store: 'r' } });
  expect(request.reply({ allow: true, answers: [['Files']] })).toMatchObject({ content: { store_other: 'Files' } });
  expect(request.reply({ allow: false })).toEqual({ action: 'decline' });
});

test('each field of a form gets a value of its type, and an optional one can be skipped', () => {
  const fields = {
    sure: { type: 'boolean', title: 'Sure?' },
    count: { type: 'integer' },
    colours: { type: 'array', items: { enum: ['red', 'green', 'blue'] } },
    note: { type: 'string', description: 'Anything else?' },
  };
  const request = form(fields, ['sure', 'count', 'colours']);
  const reply = (count: string) =>
    request.reply({ allow: true, answers: [['No'], [count], ['red', 'blue'], ['Skip']] });

  expect(request.asked).toMatchObject({
    text: 'Well?',
    questions: [
      { text: 'Sure?', free: false },
      { free: true },
      { multiple: true },
      { text: 'Anything else?', free: true },
    ],
  });
  expect(reply('3')).toStrictEqual({ action: 'accept', content: { sure: false, count: 3, colours: ['red', 'blue'] } });
  expect(() => reply('three')).toThrow('"count" takes a whole number');
});

test('a form with no fields asks for consent', () => {
  expect(form({}).asked).toMatchObject({ kind: 'permission', title: 'Well?' });
  expect(form({}).reply({ allow: true })).toEqual({ action: 'accept', content: {} });
});

function setUp() {
  const events: BridgeEvent['type'][] = [];
  return { events, requests: new Requests({ emit: ({ type }) => events.push(type) }) };
}

test('a request stays open after an answer that cannot be given, and closes when the agent withdraws it', async () => {
  const { events, requests } = setUp();
  const response = requests.ask(7, permission({}, []));
  await expect.poll(() => events).toEqual(['approval']);
  expect(() => requests.answer('acp-1', { allow: true })).toThrow();
  requests.withdraw(8);
  expect(events).toEqual(['approval']);

  requests.withdraw(7);

  expect(await response).toBeUndefined();
  expect(events).toEqual(['approval', 'approval_closed']);
});

test('a request that is cancelled while it is reviewed never shows', async () => {
  const { events, requests } = setUp();
  const response = requests.ask(1, deferred<OpenRequest>().promise);
  requests.cancelAll();
  expect([await response, events]).toEqual([undefined, []]);
});

test.for(['max_tokens', 'max_turn_requests', 'refusal', 'novel'])(
  'a turn that stops for %s has failed',
  (stopReason) => {
    expect(readTurnEnd({ result: { stopReason } })).toMatchObject({
      outcome: 'failed',
      error: expect.any(String) as string,
    });
  },
);
