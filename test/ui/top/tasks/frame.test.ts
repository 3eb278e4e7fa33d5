import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { State } from '../../../../src/ui/top/state.js';
import { onBoard, withChanges } from '../../../../src/ui/top/tasks/state.js';
import { expectToFit } from '../fit.js';
import { ago, asking } from '../samples.js';
import { boardWith, filePatch, frame, lines, task, withDiff } from './samples.js';

const screen = (...args: Parameters<typeof lines>) => lines(...args).join('\n');
const reviewed = task('t1', 'review', {
  title: 'Round the total after tax',
  detail: 'Land it with "nexus land t1".',
  summary: 'It rounds once now.',
  verdict: { harness: 'other', approved: true, text: 'Right.' },
  flagged: ['test/cart.js'],
  conflicts: [{ task: 't2', files: ['cart.js'] }],
  check: { command: 'npm test', state: 'passed', output: 'all well' },
});
const busy = boardWith([
  task('t3', 'queued', { heldBecause: 'after', after: ['t1'] }),
  task('t2', 'working'),
  reviewed,
]);

test('at 80 columns: the list, all that bears on a review, the diff, and the keys', () => {
  expect(lines(withDiff(busy, filePatch('cart.js', '-old', '+new')))).toMatchInlineSnapshot(`
    [
      "Nexus tasks   1 in review · 1 working · 1 queued",
      "",
      "  TASK  STATE      TITLE                        NOTE           HARNESS   TIME",
      "▸ t1    ◆ review   Round the total after tax    will conflict  stand-in    5s",
      "  t2    ● working  Do t2                                       stand-in    5s",
      "  t3    ◌ queued   Do t3                        after t1       stand-in    5s",
      "",
      "t1  by-t1 · stand-in · into main ─────────────────────────────────────────────",
      "Round the total after tax",
      "┃ Land it with "nexus land t1".",
      "It rounds once now.",
      "✓ other approves: Right.",
      "▲ Touches tests, CI or settings: test/cart.js",
      "▲ Will conflict with t2: cart.js",
      "✓ Check passed: npm test",
      "",
      "Commit aaaaaaa: 1 file +1 -1",
      "cart.js ──────────────────────────────────────────────────────────────────────",
      "@@ -1 +1 @@",
      "-old",
      "+new",
      "",
      "",
      "l land  d diff  m comment  a add  tab agents  x cancel  ? keys  q quit",
    ]
  `);
});

test('at 45 columns the title and the state still read', () => {
  expect(lines(busy, 45).slice(0, 6)).toMatchInlineSnapshot(`
    [
      "Nexus tasks   1 in review · 1 working",
      "",
      "  TASK  STATE      TITLE",
      "▸ t1    ◆ review   Round the total after …",
      "  t2    ● working  Do t2",
      "  t3    ◌ queued   Do t3",
    ]
  `);
});

test('what waits for a person leads, longest first; then checking, working, queued and the latest ended', () => {
  const { board } = boardWith([
    task('early', 'landed', { since: ago(90) }),
    task('late', 'cancelled'),
    task('second', 'queued', { heldBecause: 'parallel' }),
    task('first', 'queued', { addedAt: ago(99) }),
    task('working', 'working', { heldBecause: 'job' }),
    task('checking', 'checking'),
    task('review', 'review'),
    task('held', 'working', { heldBecause: 'waiting', since: ago(20) }),
    task('stuck', 'stuck', { since: ago(30) }),
  ]);
  expect(board.tasks.map(({ id }) => id).join(' ')).toBe('stuck held review checking working first second late early');
});

test('each view says what waits in the other, however narrow the screen', () => {
  const state = boardWith([reviewed, task('t2', 'stuck'), task('t3', 'working')], [asking('ada', 'ls')]);
  const agents: State = { ...state, view: 'agents' };
  expect(lines(state)[0]).toMatch(/^Nexus tasks +1 in review · 1 stuck · 1 working +agents: 1 waiting$/);
  expect(lines(agents)[0]).toMatch(/^Nexus +1 waiting +tasks: 1 in review · 1 stuck · 1 working$/);
  expect(lines(agents, 45)[0]).toMatch(/^Nexus +1 waiting +tasks: 2 for you$/);
});

test('tasks beyond the board are counted, and --project leaves out the others', () => {
  const crowded = screen(onBoard(busy, { moreQueued: 9990 }));
  expect(crowded).toMatch(/9,991 queued[^]*9,990 more queued\n/);
  const tasks = [task('t1', 'queued'), task('t2', 'queued', { project: 'blog' })];
  const ofShop = screen(onBoard(boardWith(tasks, [], { project: 'Shop' }), { moreQueued: 5 }));
  expect(ofShop).toMatch(/Shop tasks +1 queued\n[^]*t1.*\n +5 more queued, in any project/);
});

test('with no tasks, none that match or no diff, it says so', () => {
  expect(screen(boardWith([]), 45)).toMatch(/Press a to add one[^]*nexus task add/);
  expect(screen(onBoard(busy, { filter: 'zz', selected: undefined }))).toContain('No task matches');
  expect(screen(withChanges(busy, { id: 't1', version: '', failure: 'Git failed.' }))).toContain(
    'No diff: Git failed.',
  );
});

test.each([
  ['The push failed:\nno such remote', 'The push failed. Retry it.', 'no such remote'],
  ['It said a great deal.', 'It said a gr…. Retry it.', '…great deal.'],
])('a stuck task shows what its detail leaves out of %j', (message, detail, rest) => {
  const state = boardWith([task('t1', 'stuck', { error: { code: 'blocked', message }, detail })]);
  expect(screen(state)).toContain(`Do t1\n┃ ${detail}\n┃ ${rest}\n`);
});

test('a running check shows the end of its output, in the room that is left', () => {
  const output = `${Array.from({ length: 99 }, (_, line) => `case ${line}\r\n`).join('')}\x1b[32m90%\x1b[0m`;
  const state = boardWith([task('t1', 'checking', { check: { command: 'make', state: 'running', output } })]);
  expect(screen(state)).toMatch(/◐ Checking: make\n│ case 88\n[^]*│ case 98\n│ 90%\n/);
});

test('a diff is coloured, keeps lines that look like headers, and spells out what is hidden', () => {
  const state = withDiff(busy, filePatch('a b.sql', '--- note', '+++ x', ' same', '+\x1b[8mhid\u202e'));
  const painted = lines(onBoard(state, { full: true }), 80, 24, (style, text) => `<${String(style)}>${text}`);
  expect(painted.slice(4, 10)).toEqual([
    expect.stringMatching(/^<bold>a b\.sql /),
    '<cyan>@@ -1 +1 @@',
    '<red>--- note',
    '<green>+++ x',
    ' same',
    '<green>+\\u001b[8mhid\\u202e',
  ]);
});

test('of a patch of 4 MiB, only the lines on screen are painted', () => {
  const patch = filePatch('big', `+${'x'.repeat(2 ** 21)}`) + '+some more of it\n'.repeat(2 ** 17);
  let painted = 0;
  frame(onBoard(withDiff(busy, patch), { full: true }), 80, 24, (_, text) => ((painted += text.length), text));
  expect(painted).toBeLessThan(80 * 24);
});

test('at any size, any text fills the screen exactly, stays in its columns and drives nothing', () => {
  const pieces = ['a', ' ', '+', '界', '🙂', 'e\u0301', '\n', '\t', '\r', '\x07', '\x1b[2J', '\x1b]0;t\x07', '\x9b31m'];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 100, size: 'max' }).map((parts) => parts.join(''));
  const [widths, heights] = [fc.integer({ min: 30, max: 200 }), fc.integer({ min: 8, max: 60 })];
  const places = fc.record({ full: fc.boolean(), top: fc.nat(40), left: fc.nat(5) });
  const property = fc.property(texts, widths, heights, places, (text, width, height, place) => {
    const hostile = task('t1', 'stuck', {
      ...{ title: text, detail: text, summary: text, into: text, flagged: [text] },
      error: { code: 'blocked', message: `!${text}` },
      verdict: { harness: text, approved: false, text },
      conflicts: [{ task: 't2', files: [text] }],
      check: { command: text, state: 'running', output: text },
    });
    const state = onBoard(withDiff(boardWith([hostile]), filePatch(text, text)), place);
    const drawn = frame({ ...state, mode: { kind: 'land', task: hostile, commit: 'abc' } }, width, height);
    expectToFit(drawn, width, height);
  });
  fc.assert(property);
});

test.each([
  [1, 1],
  [3, 2],
  [12, 5],
  [200, 3],
])('a terminal of %ix%i is no fault', (width, height) => {
  const state = withDiff(busy, filePatch('世界', '+世界'));
  for (const full of [false, true]) expect(frame(onBoard(state, { full }), width, height).seen.task?.id).toBe('t1');
});
