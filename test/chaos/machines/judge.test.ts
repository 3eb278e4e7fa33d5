import { expect, test } from 'vitest';
import type { Seen } from '../../support/stand-in/install.js';
import { judge, type Case, type Posted } from './judge.js';

const entry = (event: Seen['event'], text = '', pid = 7, agent = 'bea'): Seen => ({ at: 0, agent, pid, event, text });
const turn = (...ids: string[]) => [entry('prompt', ids.map((id) => ` id="${id}"`).join('')), entry('turn_end')];
const done = (id: string) => ({ id, state: 'done' as const, error: null, outcome: 'completed' as const, turn: 1 });
const cancelled = (id: string) => ({ id, state: 'cancelled' as const, error: null, outcome: null, turn: null });

/** The person's m_3 overtakes ada's mail. The cancel of m_2 came too late, and that of m_4 before it had crossed. */
function honest(): Case {
  const posted = (n: number, more: Partial<Posted>): Posted => ({
    ...{ id: `m_${n}`, from: 'ada', agent: 'bea', origin: 'laptop', destination: 'box' },
    ...{ began: 2 * n, accepted: 2 * n + 1, ...more },
  });
  const receipts = () => ['m_1', 'm_2', 'm_3', 'm_5'].map(done);
  return {
    sent: [
      posted(1, { answer: 'ok' }),
      posted(2, { cancel: 'asked' }),
      posted(3, { from: 'human' }),
      posted(4, { cancel: 'confirmed' }),
      posted(5, { isLast: true }),
    ],
    receipts: { laptop: [...receipts(), cancelled('m_4')], box: receipts() },
    log: [entry('start'), ...turn('m_3', 'm_1', 'm_2', 'm_5')],
    ...{ refused: [], twoCopies: [], strays: [] },
  };
}

const prompted =
  (...ids: string[]) =>
  (all: Case) =>
    (all.log = [entry('start'), ...turn(...ids)]);
const atBothEnds = (all: Case, change: object) =>
  Object.values(all.receipts).map((receipts) => Object.assign(receipts[1]!, change));

test('honest evidence breaks no promise', () => {
  expect(judge(honest())).toEqual({});
});

test('a cancel that was not confirmed may still take effect', () => {
  const all = honest();
  atBothEnds(all, cancelled('m_2'));
  expect(judge(all)).toEqual({ seenThoughCancelled: ['m_2'] });
  prompted('m_3', 'm_1', 'm_5')(all);
  expect(judge(all)).toEqual({});
  delete all.sent[1]!.cancel;
  expect(judge(all)).toEqual({ lost: ['m_2'] });
});

const failed = { state: 'failed', error: { code: 'outcome_unknown', message: '' } };
const DOCTORED: [string, (all: Case) => unknown, object][] = [
  ['mail that is called done and was never seen', prompted('m_3', 'm_1', 'm_5'), { lost: ['m_2'] }],
  ['mail that is still held', (all) => atBothEnds(all, { state: 'queued' }), { lost: ['m_2'] }],
  ['a repeat', (all) => all.log.push(...turn('m_1')), { twice: ['m_1'] }],
  ['a repeat under a new id', (all) => all.log.push(...turn('m_9')), { neverSent: ['m_9'] }],
  ['mail for another agent', (all) => (all.sent[2]!.agent = 'cy'), { twice: ['m_3'] }],
  ["one sender's mail out of order", prompted('m_3', 'm_2', 'm_1', 'm_5'), { outOfOrder: ['m_1'] }],
  ['cancelled mail that was seen', (all) => all.log.push(...turn('m_4')), { seenThoughCancelled: ['m_4'] }],
  ['cancelled mail that is done over there', (all) => all.receipts.box!.push(done('m_4')), { receiptsDiffer: ['m_4'] }],
  ['a receipt that the destination lacks', (all) => all.receipts.box!.shift(), { receiptsDiffer: ['m_1'] }],
  ['another outcome', (all) => (all.receipts.box![0]!.outcome = 'interrupted'), { receiptsDiffer: ['m_1'] }],
  ['a dead letter', (all) => atBothEnds(all, failed), { deadLetters: { outcome_unknown: 1 } }],
  ['a wait that never ends', (all) => (all.sent[0]!.answer = null), { unanswered: ['m_1'] }],
  ['an empty answer', (all) => (all.sent[0]!.answer = ''), { unanswered: ['m_1'] }],
  ['an agent that is deaf at the end', prompted('m_3', 'm_1', 'm_2'), { lost: ['m_5'], deaf: ['bea'] }],
  [
    'an agent that lives twice',
    (all) => all.log.push(entry('start', '', 8), entry('turn_end')),
    { twoCopies: ['bea'] },
  ],
  ['a second harness that does nothing', (all) => all.twoCopies.push('bea'), { twoCopies: ['bea'] }],
  ['a refused send', (all) => all.refused.push('No such agent.'), { refused: ['No such agent.'] }],
  ['a process that is left', (all) => all.strays.push('box: sshd'), { strays: ['box: sshd'] }],
];

test.for(DOCTORED)('the judge sees %s', ([, doctor, found]) => {
  const all = honest();
  doctor(all);
  expect(judge(all)).toEqual(found);
});
