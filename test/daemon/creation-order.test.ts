import { expect, onTestFinished, test, vi } from 'vitest';
import { blankDescriptor } from '../../src/daemon/launch/plan.js';

test('agents made in one millisecond keep their order, and a clock that is set back is followed', () => {
  onTestFinished(() => void vi.useRealTimers());
  const createdAt = () => blankDescriptor(null, 'stand-in').createdAt;

  vi.setSystemTime('2026-03-01T12:00:00.000Z');
  expect([createdAt(), createdAt(), createdAt()]).toEqual([
    '2026-03-01T12:00:00.000Z',
    '2026-03-01T12:00:00.001Z',
    '2026-03-01T12:00:00.002Z',
  ]);
  vi.setSystemTime('2026-03-01T12:00:00.001Z');
  expect(createdAt()).toBe('2026-03-01T12:00:00.003Z');
  vi.setSystemTime('2026-03-01T11:00:00.000Z');
  expect(createdAt()).toBe('2026-03-01T11:00:00.000Z');
});
