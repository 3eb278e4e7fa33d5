import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { blankDescriptor } from '../../src/daemon/launch/plan.js';
import type { Prompt } from '../../src/harnesses/bridge.js';
import type { BusyAbilities } from '../../src/harnesses/harness.js';
import { MailSlot } from '../../src/host/mail-slot.js';
import { Recorder } from '../../src/host/recorder.js';
import { Tracker } from '../../src/host/tracker.js';
import { scratchDirectory } from '../support/scratch.js';

afterEach(() => void vi.useRealTimers());

const mail = (id: string, body = 'hi') =>
  ({ id, attempt: 1, from: 'human', kind: 'human', body, awaited: false, repeat: false }) as const;

function idleAgent({ note = () => {}, interrupt = 'cancel' }: { note?: () => void } & Partial<BusyAbilities> = {}) {
  vi.useFakeTimers();
  const tracker = new Tracker(
    new Recorder(join(scratchDirectory(), 'record'), () => {}),
    blankDescriptor(null, 'any').facts,
  );
  const mode = { largestPrompt: 1000, busy: { interrupt, steer: true } };
  const slot: MailSlot = new MailSlot({ tracker, mode, note, onChange: () => slot.review() });
  const bridge = { deliver: vi.fn(async () => {}), interrupt: vi.fn(), answer: vi.fn(), close: vi.fn() };
  const take = (id: string, how: Prompt['how'] = 'start') => slot.take(bridge, { how, mail: [mail(id)] });
  tracker.follow({ type: 'ready' });
  return { tracker, slot, bridge, take };
}

test('mail that a harness takes without starting a turn is never called delivered, and ends as unknown', () => {
  const { tracker, bridge, take } = idleAgent();
  expect([take('m_1'), take('m_1'), take('m_2')]).toEqual([true, true, false]);
  vi.advanceTimersByTime(59_000);
  expect(tracker.ledger.all).toMatchObject([{ state: 'sending' }]);
  expect(tracker.detail).toBe('has not yet confirmed its mail');
  vi.advanceTimersByTime(1000);
  expect(tracker.ledger.all).toMatchObject([{ state: 'failed', error: { code: 'outcome_unknown' } }]);
  expect([tracker.state, take('m_2')]).toEqual(['waiting', false]);
  expect(bridge.deliver).toHaveBeenCalledTimes(1);
});

test('a turn has five seconds to confirm its mail before it may be cut, and any time to confirm it at all', () => {
  const { tracker, slot, take } = idleAgent();
  take('m_1');
  tracker.follow({ type: 'turn_start' });
  slot.review();
  vi.advanceTimersByTime(4999);
  expect(slot.cuttable).toBe(false);
  vi.advanceTimersByTime(600_000);
  expect(slot.cuttable).toBe(true);
  expect(tracker.ledger.all).toMatchObject([{ state: 'sending' }]);
});

test.each(['returned', 'refused'])('a turn can be cut again once its preempting prompt is %s', async (how) => {
  const { tracker, slot, bridge, take } = idleAgent();
  tracker.follow({ type: 'turn_start' });
  if (how === 'refused') bridge.deliver.mockRejectedValueOnce(new Error('no'));
  expect([take('m_1', 'preempt'), slot.cuttable]).toEqual([true, false]);
  if (how === 'returned') tracker.follow({ type: 'returned' });
  await vi.advanceTimersByTimeAsync(0);
  expect([slot.cuttable, take('m_2', 'preempt')]).toEqual([true, true]);
});

test('a turn that goes on after it was asked to end can be asked again', () => {
  const { tracker, slot } = idleAgent();
  tracker.follow({ type: 'turn_start' });
  const cut = () => slot.beginCut({ turn: 1, by: 'm_1' });
  expect([cut(), cut()]).toEqual([true, false]);
  vi.advanceTimersByTime(30_000);
  expect(cut()).toBe(true);
});

test('where mail preempts, a turn is cut for it only while an earlier batch is stuck', () => {
  const { tracker, slot, take } = idleAgent({ interrupt: 'preempt' });
  tracker.follow({ type: 'turn_start' });
  const cut = () => slot.beginCut({ turn: 1, by: 'm_3' });
  const beforeTheBatch = cut();
  take('m_1', 'steer');
  vi.advanceTimersByTime(5000);
  tracker.follow({ type: 'confirmed', ids: ['m_1'] });
  const onceConfirmed = cut();
  take('m_2', 'steer');
  vi.advanceTimersByTime(5000);
  expect([beforeTheBatch, onceConfirmed, cut()]).toEqual([false, false, true]);
});

test('where mail preempts, a person can still cut a turn', () => {
  const { tracker, slot } = idleAgent({ interrupt: 'preempt' });
  tracker.follow({ type: 'turn_start' });
  expect(slot.beginCut({ turn: 1 })).toBe(true);
});

test('what cannot be noted is not handed over', () => {
  const { bridge, take } = idleAgent({ note: () => expect.fail('full') });
  expect(() => take('m_1')).toThrow('full');
  expect(bridge.deliver).not.toHaveBeenCalled();
});

test('confirmed mail is returned only by name', () => {
  const { tracker, take } = idleAgent();
  take('m_1');
  tracker.follow({ type: 'confirmed', ids: ['m_1'] });
  tracker.follow({ type: 'returned' });
  tracker.follow({ type: 'turn_end', outcome: 'completed' });
  take('m_2');
  tracker.follow({ type: 'returned' });
  take('m_3');
  tracker.follow({ type: 'confirmed', ids: ['m_3'] });
  tracker.follow({ type: 'returned', ids: ['m_1', 'm_3'] });
  tracker.follow({ type: 'turn_end', outcome: 'interrupted' });
  expect(tracker.ledger.all).toMatchObject([{ state: 'done' }, { state: 'returned' }, { state: 'returned' }]);
});

test('a batch is cut between messages to fit, and one that can never fit fails alone', () => {
  const { tracker, slot, bridge } = idleAgent();
  const batch = [1000, 1000, 400, 400, 400, 1].map((length, index) => mail(`m_${index}`, 'x'.repeat(length)));
  slot.take(bridge, { how: 'start', mail: batch });
  const states = tracker.ledger.all.map(({ state }) => state);
  expect(states).toEqual(['failed', 'failed', 'sending', 'sending', 'returned', 'returned']);
  expect(bridge.deliver).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ ids: ['m_2', 'm_3'] }));
});

test('a blocked agent takes no mail, even into a turn that a person types', () => {
  const { tracker, slot, take } = idleAgent();
  tracker.follow({ type: 'blocked', by: 'inbox', cause: 'A setting holds mail.' });
  expect([tracker.state, tracker.detail, take('m_1')]).toEqual(['waiting', 'A setting holds mail.', false]);
  tracker.follow({ type: 'input', text: 'typed' });
  expect([tracker.state, slot.cuttable, take('m_1', 'steer')]).toEqual(['busy', false, false]);
  tracker.follow({ type: 'turn_end', outcome: 'completed' });
  expect(tracker.state).toBe('waiting');
  tracker.follow({ type: 'blocked', by: 'inbox', cause: null });
  expect(take('m_1')).toBe(true);
});

test('a refused login blocks mail until a turn completes', () => {
  const { tracker } = idleAgent();
  const states = (['failed', 'interrupted', 'completed'] as const).map((outcome) => {
    tracker.follow({ type: 'turn_start' });
    tracker.follow({ type: 'turn_end', outcome, login: outcome === 'failed' });
    return tracker.state;
  });
  expect(states).toEqual(['waiting', 'waiting', 'idle']);
});

/** Its harness has ended the turn of m_1, and a subagent works on. */
function restingAgent() {
  const agent = idleAgent();
  agent.take('m_1');
  agent.tracker.follow({ type: 'confirmed', ids: ['m_1'] });
  agent.tracker.follow({ type: 'subagents', running: 1 });
  agent.tracker.follow({ type: 'turn_end', outcome: 'completed', usage: { inputTokens: 1, outputTokens: 2 } });
  return agent;
}

test.each([true, false])('a turn lasts until its subagents are done, and counts them (follow-up: %s)', (follows) => {
  const { tracker } = restingAgent();
  expect([tracker.state, tracker.detail]).toEqual(['busy', 'a subagent at work']);
  tracker.follow({ type: 'usage', usage: { inputTokens: 10, outputTokens: 20 } });
  if (follows) tracker.follow({ type: 'turn_start' });
  tracker.follow({ type: 'subagents', running: 0 });
  expect(tracker.state).toBe(follows ? 'busy' : 'idle');
  tracker.follow({ type: 'turn_end', outcome: 'completed' });
  expect([tracker.ledger.all, tracker.facts.tokens]).toMatchObject([[{ state: 'done', turn: 1 }], 33]);
});

test.each([
  ['steer', { state: 'delivered' }],
  ['preempt', { state: 'done', continuedBy: 'm_2' }],
] as const)('mail to %s a turn that only waits for subagents starts one in the harness', (how, first) => {
  const { tracker, bridge, take } = restingAgent();
  take('m_2', how);
  expect(bridge.deliver).toHaveBeenLastCalledWith(expect.objectContaining({ how: 'start' }));
  expect(tracker.ledger.all[0]).toMatchObject(first);
});

test.each([undefined, 'm_2'])('a cut ends the wait for subagents, and only a person stops them (by: %s)', (by) => {
  const { tracker, slot } = restingAgent();
  expect([slot.beginCut({ turn: 1, by }), tracker.state]).toEqual([by === undefined, 'idle']);
});

test.each([false, true])('subagents that outlive their turn keep it busy, unless Nexus cut it (%s)', (asked) => {
  const { tracker, slot } = restingAgent();
  tracker.follow({ type: 'turn_start' });
  if (asked) slot.beginCut({ turn: 1 });
  tracker.follow({ type: 'turn_end', outcome: 'interrupted' });
  expect([tracker.state, tracker.detail]).toEqual([asked ? 'idle' : 'busy', 'a subagent at work']);
  expect(tracker.ledger.all).toMatchObject([{ state: 'done' }]);
});
