import fc from 'fast-check';
import { expect, test } from 'vitest';
import { greenPrefix } from '../../src/daemon/landing/bisect.js';
import { flaggedAmong } from '../../src/daemon/landing/changes.js';
import { decide, MOST_REVIVALS, type Facts } from '../../src/daemon/tasks/rules.js';
import { slugOf } from '../../src/daemon/tasks/seats.js';
import { storedTask, type Seat, type StoredTask } from '../../src/protocol/stored-task.js';

const seat: Seat = { id: 's_1', name: 't_1', harness: 'x', taken: true, letter: null, reminded: false, revivals: 0 };
const unsent = { ...seat, letter: { id: 'm_1', brief: false, note: 'x', sent: false } };
const blank = {
  id: 't_1',
  mark: 'm',
  text: 'x',
  title: 'x',
  harness: 'x',
  origin: '/',
  into: 'main',
  addedAt: '',
  since: '',
};
const usual: Facts = {
  author: 'ended',
  reviewer: 'absent',
  after: [],
  hasSlot: true,
  hold: undefined,
  hasFeedback: false,
  wantsReviewer: false,
  landsByItself: false,
  isSpare: false,
};
const intent = { kind: 'land', from: 'a', to: 'b', onto: 'a', own: 'b' } as const;
const objection = { harness: 'y', approved: false, text: 'No.' };

test.each<[Partial<StoredTask>, Partial<Facts>, object]>([
  [{ state: 'queued', author: null }, {}, { do: 'start' }],
  [{ state: 'queued', author: null }, { after: ['review'] }, { held: 'after' }],
  [{ state: 'queued', author: null }, { after: ['review', 'published'] }, { why: 'after' }],
  [{ state: 'working' }, {}, { do: 'remind' }],
  [{ state: 'working', author: { ...seat, reminded: true } }, {}, { why: 'silent' }],
  [{ state: 'working', author: { ...seat, reminded: true } }, { author: 'job' }, { held: 'job' }],
  [{ state: 'working', author: { ...seat, reminded: true } }, { author: 'cut' }, { do: 'revive' }],
  [{ state: 'working', author: { ...seat, revivals: MOST_REVIVALS } }, { author: 'cut' }, { why: 'dying' }],
  [{ state: 'working' }, { author: 'stopped' }, { held: 'stopped' }],
  [{ state: 'working' }, { author: 'absent' }, { why: 'removed' }],
  [{ state: 'working', author: unsent, toMerge: true }, { author: 'busy' }, { do: 'wait' }],
  [{ state: 'working', author: unsent, toMerge: true }, {}, { do: 'merge' }],
  [{ state: 'checking', approved: true }, { hasFeedback: true }, { do: 'reopen' }],
  [{ state: 'checking', approved: true, intent }, { hasFeedback: true }, { do: 'queue' }],
  [{ state: 'checking', green: true }, {}, { do: 'review' }],
  [{ state: 'checking' }, { landsByItself: true }, { do: 'approve' }],
  [{ state: 'checking' }, { landsByItself: true, wantsReviewer: true }, { do: 'queue' }],
  [
    { state: 'checking', green: true, verdict: objection },
    { landsByItself: true, wantsReviewer: true },
    { do: 'review' },
  ],
  [{ state: 'landed' }, { author: 'busy' }, { do: 'wait' }],
  [{ state: 'cancelled' }, { author: 'busy' }, { do: 'dismiss' }],
  [{ state: 'stuck', borrowed: true }, { hasFeedback: true }, { do: 'wait' }],
])('%j with %j', (task, facts, step) => {
  const stored = storedTask.parse({ ...blank, addedBy: { id: 'human', label: 'human' }, author: seat, ...task });
  expect(decide(stored, { ...usual, ...facts })).toMatchObject(step);
});

test('a bisection ends on a link that passed, just before one that failed, in few runs', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1, maxLength: 16 }), async (links) => {
      let runs = 0;
      const green = await greenPrefix(links.length, (index) => Promise.resolve((runs++, links[index]!)));
      expect([links[green - 1] ?? true, links[green] ?? false, runs <= 5]).toEqual([true, false, true]);
    }),
  );
});

test('tests, CI and team files are flagged, and their lookalikes are not', () => {
  const flagged = [
    'test/a.js',
    'a/__tests__/b.js',
    'a.test.ts',
    'a_test.go',
    'test_a.py',
    'src/CartTest.java',
    '.github/workflows/ci.yml',
    '.ci/run',
    'web/nexus.toml',
  ];
  expect(flaggedAmong([...flagged, 'src/latest.js', 'contest/a.js', 'docs/ci.md'])).toEqual(flagged);
});

test('any title makes a short slug of letters, digits and single hyphens', () => {
  expect(slugOf('Décimales: round prices once, after the tax')).toBe('decimales-round-prices-once');
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme', maxLength: 200 }),
      (title) => /^([a-z0-9]+(-[a-z0-9]+)*)?$/.test(slugOf(title)) && slugOf(title).length <= 33,
    ),
  );
});
