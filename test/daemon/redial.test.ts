import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LinkError } from '../../src/daemon/machines/carrier.js';
import { firstPauseMs, keepDialling } from '../../src/daemon/machines/dial/redial.js';
import type { LinkFault } from '../../src/protocol/machine.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** `outcome` says, by when an attempt starts, how long it takes and how it fails. Without that it hangs. */
function dialling(outcome: (at: number) => [ms: number, fault?: LinkFault] | undefined, failures?: number) {
  const began = performance.now();
  const clock = () => performance.now() - began;
  const seen = { starts: [] as number[], signals: [] as AbortSignal[], faults: 0, upAt: NaN, isUrgent: false };
  const attempt = (signal: AbortSignal) =>
    new Promise<void>((resolve, reject) => {
      seen.starts.push(clock());
      seen.signals.push(signal);
      const [ms, fault] = outcome(clock()) ?? [35_000, 'no_answer'];
      const timer = setTimeout(() => {
        if (fault) return reject(new LinkError(fault, fault));
        seen.upAt = clock();
        resolve();
      }, ms);
      signal.onabort = () => {
        clearTimeout(timer);
        reject(new Error('aborted'));
      };
    });
  const control = keepDialling({ attempt, failures, onFailure: () => seen.faults++, isUrgent: () => seen.isUrgent });
  return Object.assign(seen, control);
}

test.each([1, 2501, 20_000, 36_000, 500_000])(
  'a repair after %i ms is found although earlier attempts hang',
  async (at) => {
    const link = dialling((start) => (start < at ? undefined : [1500]));
    await vi.advanceTimersByTimeAsync(at + 60_000);
    expect(link.upAt - at).toBeLessThan(5000);
    expect(link.signals.filter(({ aborted }) => !aborted)).toHaveLength(link.faults + 1);
    expect(vi.getTimerCount()).toBe(0);
  },
);

test('a slow login gets through, and the attempt that won is not aborted', async () => {
  const link = dialling(() => [30_000]);
  await vi.advanceTimersByTimeAsync(29_000);
  expect(link.signals.filter(({ aborted }) => !aborted)).toHaveLength(3);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(link.upAt).toBe(30_000);
  expect(link.signals.filter(({ aborted }) => !aborted)).toEqual([link.signals[0]]);
});

test('a long outage is dialled seldom, unless something waits or the user runs a command', async () => {
  const link = dialling(() => [10, 'no_answer']);
  const startsIn = async (ms: number) => {
    link.starts.length = 0;
    await vi.advanceTimersByTimeAsync(ms);
    return link.starts.length;
  };
  await startsIn(11 * 60_000);
  expect(await startsIn(300_000)).toBe(10);
  link.isUrgent = true;
  expect(await startsIn(30_000)).toBeGreaterThan(10);
  link.isUrgent = false;
  await startsIn(5000);
  link.starts.length = 0;
  link.now();
  link.now();
  expect(link.starts).toHaveLength(1);
  link.stop();
  expect(await startsIn(300_000)).toBe(0);
});

test('a command right after an attempt that hangs does not wait for the usual pause', async () => {
  const link = dialling((start) => (start === 0 ? undefined : [10]));
  await vi.advanceTimersByTimeAsync(100);
  link.now();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(link.starts.map((at) => Math.round(at / 100))).toEqual([0, 10]);
});

test('a fault of the machine itself is tried less and less often', async () => {
  const link = dialling(() => [10, 'no_nexus']);
  await vi.advanceTimersByTimeAsync(200_000);
  expect(link.starts.map((at) => Math.round(at / 1000))).toEqual([0, 5, 15, 35, 75, 135, 195]);
});

test.each(['refused_login', 'unknown_host_key', 'changed_host_key', 'other_machine', 'copied_home'] as const)(
  '%s ends the dialling',
  async (fault) => {
    const link = dialling(() => [10, fault]);
    await vi.advanceTimersByTimeAsync(600_000);
    link.now();
    expect(link).toMatchObject({ starts: [0], faults: 1 });
  },
);

test('a link that keeps dropping waits longer each time', async () => {
  const link = dialling(() => [10], 4);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(link.starts).toEqual([2000]);
  expect([0, 1, 2000].map(firstPauseMs)).toEqual([0, 250, 60_000]);
});
