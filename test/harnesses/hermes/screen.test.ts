import { expect, test } from 'vitest';
import { statusShown } from '../../../src/harnesses/hermes/classic.js';
import { isAtEmptyPrompt } from '../../../src/harnesses/hermes/screen.js';

const BAR = ' ─ ready │ scripted │ 4s │ voice off      ─ /tmp/project';
const shows = (lines: string[]) => isAtEmptyPrompt({ lines: [...lines, ''], cursor: { column: 3, row: 1 } });

test.for(
  Object.entries({
    'a bare prompt': [' ❯ an earlier one', BAR, ' \x1b[1m\x1b[38;5;230m❯\x1b[0m'],
    'a placeholder': [BAR, ' \x1b[1m\x1b[38;5;230m❯\x1b[0m \x1b[1;2mTry "write a test for…"'],
    'a placeholder with a drawn cursor': [BAR, ' ❯ \x1b[7mA\x1b[27m\x1b[2msk me anything…'],
    'a profile and a skin': [BAR, ' work Ψ'],
    'the status bar below': [' ❯', BAR],
  }),
)('%s is empty', ([, lines]) => expect(shows(lines)).toBe(true));

test.for(
  Object.entries({
    'the words of a placeholder': [BAR, ' ❯ Ask me anything…'],
    'one sign': [BAR, ' ❯ ?'],
    'one letter under a drawn cursor': [BAR, ' ❯ \x1b[7mA'],
    'a second row': [BAR, ' ❯', '   ❯'],
    'a row that looks like the status bar': [BAR, ' ❯', '   ─ note'],
    'the shell mode': [BAR, ' $'],
    'a queued prompt': [' \x1b[2mqueued (1)', '   1. later\x1b[0m', BAR, ' ❯'],
    'a dialog': [' ╚══════════════╝', BAR],
    nothing: [],
  }),
)('%s is not', ([, lines]) => expect(shows(lines)).toBe(false));

test('the classic CLI’s /status counts only while nothing follows it', () => {
  const status = ['Session ID: 2026_ab', 'Path: ~/.hermes', 'Model: big (custom)', 'Agent Running: No'];
  const read = (above: string[], bar: string, prompt: string) =>
    statusShown({ lines: [...above, ` ⚕ big │ ${bar}`, '────', prompt, '────', ''], cursor: { column: 2, row: 1 } });

  expect(read(status, '9s', '❯ ')).toEqual({ id: '2026_ab', home: '~/.hermes' });
  expect(read(status, '9s', '❯ half')).toMatchObject({ busyWith: 'a draft' });
  expect(read(status, '▶ 1 │ 9s', '❯')).toMatchObject({ busyWith: 'a background job' });
  expect(read([...status, '╰────╯'], '9s', '❯')).toBeUndefined();
  expect(read([...status, '⚙️  /new'], '9s', '❯')).toBeUndefined();
});
