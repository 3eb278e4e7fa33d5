// Orders of events that the real program gives only by chance.
import { expect, test, vi } from 'vitest';
import { readSessionEvent } from '../../../../src/harnesses/opencode/v2/events.js';
import { Translator } from '../../../../src/harnesses/opencode/v2/translate.js';

function setUp() {
  const upkeep = { withdraw: vi.fn(), stop: vi.fn() };
  const translator = new Translator(upkeep);
  const hear = (type: string, data: object = {}) =>
    translator.translate(readSessionEvent({ type: `session.${type}`, data: { sessionID: 'root', ...data } })!, 0);
  const enqueue = (inboxID: string, type: string, metadata?: object) =>
    hear('inbox.enqueued', { inboxID, item: { type, payload: { text: inboxID, metadata } } });
  hear('execution.started');
  return { upkeep, hear, enqueue };
}

test('mail that is in the history when an interrupt comes, but in no request, is given back', () => {
  const { hear, enqueue } = setUp();
  enqueue('mail', 'user', { nexus: ['m_1'] });

  expect(hear('inbox.delivered', { inboxID: 'mail' })).toEqual([{ type: 'confirmed', ids: ['m_1'] }]);
  expect(hear('execution.interrupted')).toMatchObject([{ type: 'returned', ids: ['m_1'] }, { outcome: 'interrupted' }]);
});

test('mail fails with a turn that could not start, and comes back from one that failed later', () => {
  const error = { type: 'unknown', message: 'It broke.' };
  const [early, late] = [setUp(), setUp()];
  late.hear('step.started');
  for (const { enqueue } of [early, late]) enqueue('mail', 'user', { nexus: ['m_1'] });

  expect(early.hear('execution.failed', { error })).toMatchObject([{ ids: ['m_1'] }, { error: 'It broke.' }]);
  expect(late.hear('execution.failed', { error })).toMatchObject([{ error: 'It broke.' }]);
  expect(late.hear('inbox.cancelled', { inboxID: 'mail' })).toEqual([{ type: 'returned', ids: ['m_1'] }]);
  for (const { upkeep } of [early, late]) expect(upkeep.withdraw).toHaveBeenCalledExactlyOnceWith('root', 'mail');
});

test('a report that an interrupt leaves unread keeps no later turn open', () => {
  const { hear, enqueue } = setUp();
  const metadata = { sessionID: 'child', status: 'running' };
  expect(hear('tool.progress', { id: 'call', metadata })).toEqual([{ type: 'subagents', running: 1 }]);
  hear('tool.success', { id: 'call', metadata });
  enqueue('report', 'synthetic', { source: 'subagent', childID: 'child' });

  expect(hear('execution.interrupted')).toMatchObject([{ type: 'subagents', running: 0 }, { outcome: 'interrupted' }]);
});

test('a job whose report an interrupt leaves unread no longer counts', () => {
  const { hear, enqueue } = setUp();
  const metadata = { shellID: 'sh_1', status: 'running' };
  expect(hear('tool.success', { id: 'call', metadata })).toEqual([{ type: 'jobs', running: 1 }]);
  enqueue('report', 'synthetic', { source: 'shell', jobID: 'sh_1' });

  expect(hear('execution.interrupted')).toMatchObject([{ type: 'jobs', running: 0 }, { outcome: 'interrupted' }]);
});

test.for([
  ['a schedule', 'user', { schedule: { id: 's' } }, [{ own: true }]],
  ['a goal', 'synthetic', { source: 'goal' }, [{ own: true }]],
  ['the person’s own command', 'synthetic', { source: 'shell' }, [{ own: false }]],
  ['a reminder', 'synthetic', undefined, []],
] as const)('the prompt of %s is recorded as whose it is', ([, type, metadata, recorded]) => {
  const { hear, enqueue } = setUp();
  enqueue('item', type, metadata);

  expect(hear('inbox.delivered', { inboxID: 'item' })).toMatchObject(recorded);
});

test.for([
  ['provider.free-limit', { limit: { resetsAt: null } }],
  ['provider.auth', { login: true }],
  ['output-limit', {}],
] as const)('a failure of the type %s is told by that type', ([type, cause]) => {
  const { hear } = setUp();
  hear('step.started');

  expect(hear('execution.failed', { error: { type, message: 'No.' } })).toEqual([
    { type: 'turn_end', outcome: 'failed', error: 'No.', ...cause },
  ]);
});
