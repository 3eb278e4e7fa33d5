import { expect, test } from 'vitest';
import { unsentIn as inClaude } from '../../../src/harnesses/claude/headed/input-box.js';
import { unsentIn as inCodex } from '../../../src/harnesses/codex/composer.js';
import { styledRows, textOf, withoutHints } from '../../../src/harnesses/shared/screen.js';

/** "^" stands for the start of an escape sequence. */
const screen = (column: number, row: number, ...lines: string[]) => ({
  lines: lines.map((line) => line.replaceAll('^', '\x1b[')),
  cursor: { column, row },
});

test('a style runs on from the row above, and the numbers of a colour are no styles', () => {
  const rows = styledRows(screen(0, 0, 'a^2mb', 'c^0;38;2;2;7;3md^48;5;2;90me^mf'));
  expect(rows.map((runs) => withoutHints(runs))).toEqual(['a', ' def']);
  expect(rows[1]!.map(({ colour }) => colour)).toEqual([undefined, '2;7;3', '8', undefined]);
});

test('plain text has no hyperlinks and no spaces at its end', () => {
  expect(styledRows(screen(0, 0, '^1m❯\xa0\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\^0m  ')).map(textOf)).toEqual(['❯ a']);
});

const RULE = '^38;5;244m──────^39m';
const box = (column: number, ...lines: string[]) => screen(column, 2, '', RULE, ...lines, RULE, '  ❯ my status');

test.for([
  ['nothing', box(2, '❯\xa0^7m ^0m'), undefined],
  ['a suggestion', box(2, '❯\xa0^7mr^0;2mun the tests^0m'), undefined],
  ['an example without colours', box(2, '❯\xa0^7mT^0mry "refactor <filepa…'), undefined],
  ['a grey suggestion', box(2, '❯\xa0^7mr^0;90mun^39m ^90mthem^0m'), undefined],
  ['a command under the cursor', box(2, '❯\xa0^7m/^0;38;5;153mreview^0m'), 'a draft'],
  ['a word', box(4, '❯\xa0hi^7m ^0m'), 'a draft'],
  ['one letter under the cursor', box(2, '❯\xa0^7mh^0m'), 'a draft'],
  ['an empty first line', box(2, '❯\xa0^7m ^0m', '  more'), 'a draft'],
  ['shell mode', box(2, '!\xa0^7m ^0m'), 'a draft'],
  ['a stash', screen(2, 2, '  ctr… · draft stashed', RULE, '❯\xa0', RULE), 'a draft'],
  ['its transcript', screen(0, 2, '❯ hello', RULE, '  Showing detailed transcript'), 'an open menu'],
  ['a picker', screen(4, 2, RULE, '  Search prompts', '  ⌕ Filter history…', RULE), 'an open menu'],
] as const)('Claude Code with %s', ([, shown, verdict]) => {
  expect(inClaude(shown)).toBe(verdict);
});

const EMPTY = '^1m›^0m ^2mAsk Codex to do anything^0m';

test.for([
  ['nothing', screen(2, 1, RULE, EMPTY, RULE), undefined],
  ['the cursor before a word', screen(2, 0, '^1m›^0m hi'), 'a draft'],
  ['an empty first line', screen(2, 0, '^1m›^0m', '  more'), 'a draft'],
  ['shell mode', screen(2, 0, '^1m!^0m'), 'a draft'],
  ['an image', screen(2, 2, '  [Image #1]', '', EMPTY), 'a draft'],
  ['a search of its history', screen(20, 1, EMPTY, '  ^2mreverse-i-search: '), 'a draft'],
  ['a composer without the keyboard', screen(2, 0, '^2m› Input disabled.'), 'a draft'],
  ['a hidden side conversation', screen(2, 0, EMPTY, '  ctrl+/ for side'), 'a side conversation'],
  ['its list of agents', screen(37, 0, '  ? help · esc back'), 'an open menu'],
] as const)('Codex with %s', ([, shown, verdict]) => {
  expect(inCodex(shown)).toBe(verdict);
});
