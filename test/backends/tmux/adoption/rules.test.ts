import { expect, test } from 'vitest';
import { lastOutput } from '../../../../src/backends/tmux/last-output.js';
import { isEmptyPrompt } from '../../../../src/backends/tmux/prompt.js';
import { isSurelySplit } from '../../../../src/daemon/launch/adoption-plan.js';
import { builtInHarness } from '../../../../src/harnesses/registry.js';

const ID = '11111111-2222-3333-4444-555555555555';

// The cursor is at "|".
test.for([
  ['> |', 'me@box:~> ', false],
  ['heredoc> |', 'me@box:~> ', false],
  ['~/api $ |', '~/web [143] $ ', true],
  ['me@box ~> |            12:01', 'me@box ~ [SIGTERM]> ', true],
  ['\x1b[32m❯\x1b[0m |', '❯ ', true],
  ['me@box:~# |', undefined, true],
  ['~/api $ git st|', '~/api $ ', false],
  ['~/api $ |git st', '~/api $ ', false],
  ['me@box ~> cat > |', 'me@box ~> ', false],
  ['> |', '~/api $ ', false],
  ['dquote> |', undefined, false],
  ['Password: |', undefined, false],
  ['$ echo $ |', undefined, false],
  ['|', '$ ', false],
] as const)('%j, where the prompt was %j, has nothing typed: %j', ([line, known, isEmpty]) => {
  // eslint-disable-next-line no-control-regex
  const column = line.replace(/\x1b\[\d+m/g, '').indexOf('|');
  expect(isEmptyPrompt({ lines: [line.replace('|', '')], cursor: { row: 0, column } }, known)).toBe(isEmpty);
});

test.for([
  ['claude', `--model opus --resume ${ID} --verbose`, true],
  ['codex', `resume ${ID} -m gpt`, true],
  ['claude', 'add --dangerously-skip-permissions', false],
  ['claude', '--append-system-prompt be brief', false],
  ['claude', '--add-dir /my project', false],
  ['claude', '--add-dir=/my project', false],
  ['claude', `--resume ${ID} now`, false],
] as const)('the command line of %s, "%s", can be split at its spaces: %j', ([harness, line, isSure]) => {
  const argv = line.split(' ');
  expect(isSurelySplit(argv, builtInHarness(harness)!.headed!.readArgv(argv))).toBe(isSure);
});

test('the last output of a guest has none of the shell’s lines, and an error that was there before too', () => {
  const before = ['$ KEY=s3cret claude', 'no login', '$  /bin/sh start-1f'];
  expect(lastOutput([...before, 'no login'], before)).toBe('no login');
  expect(lastOutput([before[0]!, 'on the alternate screen'], before)).toBe('on the alternate screen');
  expect(lastOutput(['in a pane of its own'], [])).toBe('in a pane of its own');
});
