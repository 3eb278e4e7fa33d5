import { expect, test } from 'vitest';
import { progressAfter } from '../../src/daemon/mail/progress.js';
import type { Progress } from '../../src/protocol/stored.js';

const limited: Progress = {
  ...{ id: 'm_1', seq: 1, hop: 0, attempt: 1, turn: 1 },
  ...{ state: 'failed', error: { code: 'provider_limit', message: 'Limit.' } },
};
const takenUp = { state: 'delivered', attempt: 1, turn: 2, error: undefined };

test.for([
  ['is a dead letter', {}, takenUp],
  ['was requeued, and waits', { state: 'queued', attempt: 2, error: undefined }, takenUp],
  ['was requeued, and has gone out', { state: 'sending', attempt: 2, error: undefined }, undefined],
  ['was requeued and cancelled', { state: 'cancelled', attempt: 2, error: undefined }, undefined],
  ['was purged', { purged: true }, undefined],
] as const)('a harness takes up the work of mail that %s', ([, since, expected]) => {
  const handover = { id: 'm_1', attempt: 1, state: 'delivered', turn: 2, resumed: true } as const;
  expect(progressAfter({ ...limited, ...since }, handover)).toEqual(expected);
});
