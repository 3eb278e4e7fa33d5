import { expect, onTestFinished, test, vi } from 'vitest';
import { Alarms } from '../../src/daemon/alarms.js';
import { cutWorkIn, letterFor, nextTry } from '../../src/daemon/unattended/limit-rules.js';
import { parseCap } from '../../src/protocol/budget.js';
import { goOnIdOf } from '../../src/protocol/ids.js';
import type { Item } from '../../src/protocol/row.js';

const HOUR = 3_600_000;

function alarmsOnFakeClock() {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const rung: string[] = [];
  const alarms = new Alarms((error) => rung.push(String(error)));
  return { alarms, rung, set: (key: string, at: number) => alarms.set(key, at, () => rung.push(key)) };
}

test('alarms ring once, in order, and then leave no timer', () => {
  const { alarms, rung, set } = alarmsOnFakeClock();
  set('late', 40 * 24 * HOUR);
  set('early', HOUR);
  set('never', 2 * HOUR);
  alarms.clear('never');
  vi.advanceTimersByTime(HOUR - 1);
  expect(rung).toEqual([]);
  vi.advanceTimersByTime(1);
  vi.setSystemTime(40 * 24 * HOUR);
  vi.runOnlyPendingTimers();
  expect([rung, vi.getTimerCount()]).toEqual([['early', 'late'], 0]);
});

test('an alarm follows the wall clock through a suspend, and through a clock that is set back', () => {
  const { rung, set } = alarmsOnFakeClock();
  set('morning', 8 * HOUR);
  vi.setSystemTime(-HOUR);
  vi.advanceTimersByTime(8 * HOUR);
  expect(rung).toEqual([]);
  vi.setSystemTime(9 * HOUR);
  vi.advanceTimersByTime(30_000);
  expect(rung).toEqual(['morning']);
});

test('a stated reset is believed, and otherwise the waits double until Nexus gives up', () => {
  const stated = (at: number) => ({ resetsAt: new Date(at).toISOString() });
  expect(nextTry(stated(HOUR), 0, 0, 60_000)).toBe(HOUR + 1000);
  expect(nextTry(stated(-1), 0, 0, 60_000)).toBe(60_000);
  expect(nextTry(stated(1000), 0, 3, 60_000)).toBe(480_000);
  expect([0, 1, 7, 8].map((tries) => nextTry({ resetsAt: null }, 0, tries, 1))).toEqual([1, 2, 128, undefined]);
});

test('each typed prompt that a limit has cut is quoted once, and mail is not', () => {
  const limited: Item = { kind: 'turn_end', outcome: 'failed', error: { code: 'provider_limit', message: '' } };
  const input = (text: string, messageId?: string): Item => ({ kind: 'input', from: 'human', text, messageId });
  const letter = (...items: Item[]) =>
    letterFor(cutWorkIn(items.reverse().map((item) => ({ row: { seq: 0, at: '', turn: 0, ...item } }))));
  const done: Item = { kind: 'turn_end', outcome: 'completed' };
  expect(letter(input('old'), done, input('one'), limited, input('two'), limited)).toMatch(/asked:\s+one\s+two$/);
  expect(letter(input('mail', 'm_1'), limited)).toBeUndefined();
  expect(letter(input('one'), limited, input('go on', goOnIdOf('s_a', 1)), limited)).toBeUndefined();
  expect(letter(done, limited)).toMatch(/Go on/);
});

test.for([
  ['500k', { tokens: 500_000 }],
  [' 1.5M Tokens', { tokens: 1_500_000 }],
  ['2\u00a0M', { tokens: 2_000_000 }],
  ['1,000,000', { tokens: 1_000_000 }],
  [2000, { tokens: 2000 }],
  ['$5', { costUsd: 5 }],
  ['0.50 USD', { costUsd: 0.5 }],
  ['2M,5usd', { tokens: 2_000_000, costUsd: 5 }],
  ['$1,500, 2m', { tokens: 2_000_000, costUsd: 1500 }],
  ['None', {}],
  ...['', '0', '-5', '2.50', '.50', '1,5M', '1M,2M', '5 eur', '2M,', '$', '1e99'].map((text) => [text, undefined]),
] as [string | number, unknown][])('the budget %j', ([written, cap]) => {
  expect(parseCap(written)).toEqual(cap);
});
