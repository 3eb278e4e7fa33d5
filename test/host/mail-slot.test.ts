import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { blankDescriptor } from '../../src/daemon/launch/plan.js';
import { MailSlot } from '../../src/host/mail-slot.js';
import { Recorder } from '../../src/host/recorder.js';
import { Tracker } from '../../src/host/tracker.js';
import { scratchDirectory } from '../support/scratch.js';

afterEach(() => void vi.useRealTimers());

function idleAgent(note = () => {}) {
  vi.useFakeTimers();
  const tracker = new Tracker(
    new Recorder(join(scratchDirectory(), 'record'), () => {}),
    blankDescriptor(null, 'any').facts,
  );
  const slot: MailSlot = new MailSlot({ tracker, note, onChange: () => slot.review() });
  const bridge = { deliver: vi.fn(async () => {}), interrupt: vi.fn(), answer: vi.fn(), close: vi.fn() };
  const take = (id: string, how: 'start' | 'preempt' = 'start') =>
    slot.take(bridge, {
      how,
      mail: [{ id, attempt: 1, from: 'human', kind: 'human', body: 'hi', awaited: false, repeat: false }],
    });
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

test('what cannot be noted is not handed over', () => {
  const { bridge, take } = idleAgent(() => expect.fail('full'));
  expect(() => take('m_1')).toThrow('full');
  expect(bridge.deliver).not.toHaveBeenCalled();
});

test('only mail that is still unconfirmed can be returned', () => {
  const { tracker, take } = idleAgent();
  take('m_1');
  tracker.follow({ type: 'confirmed', ids: ['m_1'] });
  tracker.follow({ type: 'returned' });
  tracker.follow({ type: 'turn_end', outcome: 'completed' });
  take('m_2');
  tracker.follow({ type: 'returned' });
  expect(tracker.ledger.all).toMatchObject([{ state: 'done' }, { state: 'returned' }]);
});
