import { expect, test } from 'vitest';
import { installCopy } from '../support/install-copy.js';
import type { Seen } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';
import { judge } from './judge.js';
import { runChaos, violations } from './run.js';

const timeout = 600_000;

test('a short chaos run keeps every promise', { timeout }, async () => {
  const result = await runChaos(createWorld(), { seed: 1, faults: 30, messages: 300, agents: 6 });
  expect(violations(result)).toEqual({});
  expect(result.messages).toBe(300);
});

test('the judge fails a build that sends each message a second time', { timeout }, async () => {
  const world = createWorld();
  const retry = 'if(h.state=="done"&&m.attempt==1)return{state:"queued",attempt:2};return honest(m,h)';
  installCopy(world).patch(
    'daemon.cjs',
    'function progressAfter(',
    `function progressAfter(m,h){${retry}}function honest(`,
  );
  const result = await runChaos(world, { seed: 1, faults: 2, messages: 20, agents: 1 });
  expect(violations(result)).toHaveProperty('twice');
});

test(
  'the judge fails a build that makes dead letters of all mail after the faults of the daemon',
  { timeout },
  async () => {
    const world = createWorld();
    installCopy(world).patch(
      'daemon.cjs',
      /(?<=spent\d*)=batch\.filter\(/g,
      '=batch.filter(({seq})=>seq>2),unused=batch.filter(',
    );
    const result = await runChaos(world, { seed: 1, faults: 2, messages: 10, agents: 1 });
    expect(Object.keys(violations(result))).toEqual(['deaf']);
  },
);

test('the judge sees each kind of violation', () => {
  const sent = ['m_1', 'm_2', 'm_3', 'm_4'].map((id, index) => ({
    id,
    agent: 'a',
    began: 2 * index,
    accepted: 2 * index + 1,
    isLast: id === 'm_4',
  }));
  const receipts = [
    ...['m_1', 'm_2', 'm_3'].map((id) => ({ id, state: 'done' as const, error: null })),
    { id: 'm_4', state: 'failed' as const, error: { code: 'outcome_unknown' as const, message: '' } },
  ];
  const entry = (pid: number, event: Seen['event'], id = '') => ({
    at: 0,
    agent: 'a',
    pid,
    event,
    text: ` id="${id}"`,
  });
  const log = [
    entry(7, 'start'),
    entry(7, 'prompt', 'm_2'),
    entry(7, 'prompt', 'm_1'),
    entry(8, 'start'),
    entry(8, 'prompt', 'm_2'),
    entry(7, 'turn_end'),
  ];
  expect(judge(sent, receipts, log)).toEqual({
    ...{ lost: ['m_3'], twice: ['m_2'], outOfOrder: ['m_1'], overlapping: [7], twoCopies: ['a'] },
    deaf: ['a'],
    deadLetters: { outcome_unknown: 1 },
  });
});
