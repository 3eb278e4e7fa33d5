import { describe, expect, test } from 'vitest';
import { Allowance } from '../../src/daemon/machines/allowance.js';
import { progressAfterReceipt } from '../../src/daemon/machines/mirror.js';
import { stamp } from '../../src/daemon/machines/stamp.js';
import { ourAdvice, ourLabel, ourTime, theirLabel } from '../../src/daemon/machines/terms.js';
import { withoutScopedNames } from '../../src/daemon/machines/unscoped.js';
import type { Receipt } from '../../src/protocol/link-api.js';
import type { Progress } from '../../src/protocol/stored.js';

const box = { id: 'n_box', name: 'box', knownAs: 'laptop', clockAheadMs: 3_600_000 };

describe("another machine's terms", () => {
  test.each([
    ['bea', 'bea@box'],
    ['ada@laptop', 'ada'],
    ['cy@gpu', 'cy@gpu'],
    ['human', 'human'],
  ])('its %s is our %s', (theirs, ours) => {
    expect(ourLabel(box, theirs)).toBe(ours);
    expect(theirLabel(box, ours)).toBe(theirs);
  });

  test('advice names the agent as it is typed here, and only once', () => {
    expect(
      ourAdvice(box, 'Run "nexus resume bea", "nexus log bea --follow", "nexus show a@b" or "nexus members".'),
    ).toBe('Run "nexus resume bea@box", "nexus log bea@box --follow", "nexus show a@b" or "nexus members".');
  });

  test.each([
    ['Run "nexus land bea" or "nexus land t_1".', 'Run "nexus land bea@box" or "nexus land t_1".'],
    ['Run "nexus daemon restart".', 'Run "nexus daemon restart" on box.'],
    ['Run "nexus doctor" there.', 'Run "nexus doctor" there.'],
  ])('advice says where it is to be followed: %s', (theirs, ours) => {
    expect(ourAdvice(box, ourAdvice(box, theirs))).toBe(ours);
  });

  test('a time is moved by the difference of the clocks, unless it would be no time', () => {
    expect(ourTime(box, '2027-01-01T10:00:00.000Z')).toBe('2027-01-01T09:00:00.000Z');
    expect(ourTime(box, '0000-01-01T00:00:00.000Z')).toBe('0000-01-01T00:00:00.000Z');
    expect(ourTime(box, null)).toBeNull();
  });
});

test.each([
  ['human', true, { kind: 'person', label: 'human' }],
  ['nexus', true, { kind: 'nexus', label: 'nexus' }],
  ['human', false, { kind: 'agent', id: 'human@n_box', label: 'human@box' }],
  ['nexus', false, { kind: 'agent', id: 'nexus@n_box', label: 'nexus@box' }],
])('%s, from a machine whose having a login is %s, is stamped %j', (id, hasLogin, principal) => {
  expect(stamp({ id, label: id }, box, hasLogin)).toMatchObject(principal);
});

describe('a receipt', () => {
  const offered: Progress = { id: 'm_1', seq: 1, state: 'queued', attempt: 2, hop: 0, offered: true };
  const crossed = { ...offered, crossedTo: box.id };
  const failed: Receipt = { is: 'here', id: 'm_1', progress: { state: 'failed', attempt: 1 }, held: null };
  const unknown: Receipt = { is: 'unknown', id: 'm_1' };

  test('of the attempt before a requeue changes nothing', () => {
    expect(progressAfterReceipt(offered, failed, box)).toBeUndefined();
    expect(progressAfterReceipt(offered, { ...failed, took: 1 }, box)).toBeUndefined();
    expect(progressAfterReceipt(offered, { ...failed, took: 2 }, box)).toMatchObject({ state: 'failed' });
  });

  test('never reopens a message that is done', () => {
    expect(progressAfterReceipt({ ...crossed, state: 'done' }, failed, box)).toBeUndefined();
  });

  test('that denies mail which had crossed makes a dead letter, and sends nothing twice', () => {
    expect(progressAfterReceipt(crossed, unknown, box)).toMatchObject({ error: { code: 'outcome_unknown' } });
    expect(progressAfterReceipt(offered, unknown, box)).toBeUndefined();
  });

  test('that denies mail which is being cancelled confirms that only if it never arrived', () => {
    expect(progressAfterReceipt({ ...offered, cancelling: true }, unknown, box)).toMatchObject({ state: 'cancelled' });
    expect(progressAfterReceipt({ ...crossed, cancelling: true }, unknown, box)).toMatchObject({ state: 'failed' });
  });
});

test('a release from before scopes is told session ids, and other text as it is', () => {
  const [id, name] = ['s_1', 'api/ada'];
  const said = [{ sessionId: id, name, cwd: name }, { id, label: name }, { fromId: id, from: name }, { name }];
  expect(withoutScopedNames(said)).toEqual([
    { sessionId: id, name: id, cwd: name },
    { id, label: id },
    { fromId: id, from: id },
    { name },
  ]);
});

test('an allowance is used up, and whole again in the next span', () => {
  const allowance = new Allowance(2, 1000);
  expect([0, 1, 2, 999, 1000].map((now) => allowance.take(1, now))).toEqual([true, true, false, false, true]);
});
