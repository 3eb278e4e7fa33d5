import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { BridgeEvent } from '../../../src/harnesses/bridge.js';
import { Dialogs } from '../../../src/harnesses/claude/headed/dialogs.js';
import { Handshake } from '../../../src/harnesses/claude/headed/handshake.js';
import type { HookOf } from '../../../src/harnesses/claude/payloads.js';
import { hook } from './payloads.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const asking = { status: 'waiting', waitingFor: 'permission prompt', statusUpdatedAt: 1 };
const request = (fields?: object) =>
  hook('PermissionRequest', 'p', {
    tool_name: 'Bash',
    tool_input: { command: 'rm x' },
    ...fields,
  }) as HookOf<'PermissionRequest'>;
const asked = { kind: 'permission', title: 'Bash: rm x', command: 'rm x', takesReason: true };
const approval = { type: 'approval', key: 'k', asked };

function setUp() {
  const events: BridgeEvent[] = [];
  const answerHook = vi.fn();
  return { events, answerHook, dialogs: new Dialogs((event) => events.push(event), answerHook) };
}

test('an answer at the terminal closes the approval, even if the next dialog is up by the time Nexus looks', () => {
  const { events, answerHook, dialogs } = setUp();
  dialogs.update(asking);
  dialogs.request('k', request());
  dialogs.update(asking);
  vi.runAllTimers();
  expect(events).toEqual([approval]);

  dialogs.update({ ...asking, statusUpdatedAt: 2 });

  expect(events).toEqual([approval, { type: 'approval_closed', key: 'k' }]);
  expect(answerHook).toHaveBeenCalledExactlyOnceWith('k', undefined);
});

test('a request that hides its own dialog is handed back to the terminal', () => {
  const { events, answerHook, dialogs } = setUp();
  dialogs.request('k', request({ agent_id: 'a' }));
  vi.runAllTimers();
  expect(answerHook).toHaveBeenCalledExactlyOnceWith('k', undefined);

  dialogs.update(asking);
  vi.runAllTimers();
  dialogs.update({ status: 'busy' });
  expect(events).toMatchObject([{ detail: expect.stringContaining('permission') as string }, { detail: null }]);
});

test("a subagent's approval outlasts the turn", () => {
  const { events, answerHook, dialogs } = setUp();
  dialogs.request('k', request({ agent_id: 'a' }));
  dialogs.update(asking);
  dialogs.turnEnded(false);
  vi.runAllTimers();
  expect(events).toEqual([approval, approval]);
  expect(answerHook).not.toHaveBeenCalled();
});

test('a question in an unknown shape is left to the terminal', () => {
  const { events, dialogs } = setUp();
  dialogs.request('k', request({ tool_name: 'AskUserQuestion' }));
  dialogs.update({ status: 'waiting', waitingFor: 'input needed' });
  vi.runAllTimers();
  expect(events).toEqual([{ type: 'dialog', detail: 'Claude Code asks a question. Attach to answer it.' }]);
});

const up = { heardHooks: true, hasRelay: true, status: { status: 'idle', messagingSocketPath: '/inbox' } };
const blocked = (cause: string) => [
  { type: 'blocked', by: 'handshake', cause: expect.stringContaining(cause) as string },
];

test.for([
  ['all is there', up, [{ type: 'ready' }]],
  ['a first-run dialog is up', { heardHooks: false, hasRelay: false, status: undefined }, []],
  ['a picker is up', { ...up, heardHooks: false, status: { status: 'waiting' } }, []],
  ['hooks are off', { ...up, heardHooks: false }, blocked('disableAllHooks')],
  ['there is no inbox', { ...up, status: undefined }, blocked('inbox')],
  ['the MCP server is not allowed', { ...up, hasRelay: false }, blocked('MCP server')],
] as const)('the handshake, when %s', ([, signs, expected]) => {
  const events: BridgeEvent[] = [];
  new Handshake((event) => events.push(event), true).update(signs);
  expect(events).toEqual([]);
  vi.runAllTimers();
  expect(events).toEqual(expected);
});

test('a part of the handshake that comes late lifts the block', () => {
  const events: BridgeEvent[] = [];
  const handshake = new Handshake((event) => events.push(event), false);
  handshake.update({ ...up, hasRelay: false });
  vi.runAllTimers();
  handshake.update(up);
  expect(events.slice(1)).toEqual([{ type: 'blocked', by: 'handshake', cause: null }, { type: 'ready' }]);
});
