import { expect, test } from 'vitest';
import { decide, type Presence, type Situation } from '../../src/daemon/mail/policy.js';
import type { Timing } from '../../src/protocol/message.js';

const busy = (interrupt: 'cancel' | 'preempt' | 'steer', cuttable = true): Presence => ({
  ...{ state: 'busy', cuttable },
  abilities: { interrupt, steer: interrupt !== 'cancel' },
});
const offline: Presence = { state: 'offline', revivable: true };
const idle: Situation = {
  presence: { state: 'idle' },
  paused: false,
  limited: false,
  stopped: false,
  unconfirmed: false,
  hopLimit: 50,
};

test.each<[string, Partial<Situation>, Timing[], object]>([
  ['idle', {}, ['yield_turn', 'steer'], { action: 'deliver', how: 'start', count: 2 }],
  ['idle with a batch out', { unconfirmed: true }, ['interrupt'], { action: 'wait', held: 'busy' }],
  [
    'interrupt, by ending the turn',
    { presence: busy('cancel') },
    ['yield_turn', 'interrupt'],
    { action: 'cut', held: 'busy' },
  ],
  ['interrupt, by preempting', { presence: busy('preempt') }, ['steer', 'interrupt'], { how: 'preempt', count: 2 }],
  ['interrupt, by steering', { presence: busy('steer') }, ['interrupt'], { how: 'steer' }],
  ['interrupt, before the turn has confirmed', { presence: busy('cancel', false) }, ['interrupt'], { action: 'wait' }],
  ['yielding', { presence: busy('steer') }, ['yield_turn', 'after_tool_loop'], { action: 'wait', held: 'busy' }],
  ['steer', { presence: busy('preempt') }, ['steer'], { how: 'steer' }],
  ['steer, where it would be lost', { presence: busy('cancel') }, ['steer'], { action: 'wait', held: 'busy' }],
  ['waiting for a person', { presence: { state: 'waiting' } }, ['interrupt'], { action: 'wait', held: 'waiting' }],
  [
    'paused, over all else',
    { paused: true, limited: true, presence: offline },
    ['interrupt'],
    { action: 'wait', held: 'paused' },
  ],
  ['limited, over offline', { limited: true, presence: offline }, ['interrupt'], { action: 'wait', held: 'limited' }],
  ['offline', { presence: offline }, ['interrupt'], { action: 'revive', held: 'offline' }],
  ['offline with no mail', { presence: offline }, [], { action: 'wait', held: null }],
  ['stopped', { presence: offline, stopped: true }, ['interrupt'], { action: 'wait', held: 'stopped' }],
  ['past the hop limit', { presence: offline, hopLimit: 1 }, ['interrupt'], { action: 'wait', held: 'loop' }],
  ['under another version', { presence: { state: 'unreachable' } }, ['interrupt'], { action: 'wait', held: 'version' }],
])('%s', (_, situation, timings, decision) => {
  expect(
    decide(
      { ...idle, ...situation },
      timings.map((timing) => ({ timing, hop: 2, size: 10 })),
    ),
  ).toMatchObject(decision);
});
