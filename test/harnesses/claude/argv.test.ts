import { expect, test } from 'vitest';
import { readHeadedArgv } from '../../../src/harnesses/claude/argv.js';
import { headlessOptions, readHeadlessArgv } from '../../../src/harnesses/claude/headless/argv.js';

const ID = '0b1c2d3e-1111-4222-8333-444455556666';

test.for([
  ['--model opus fix-it', '--model opus', null],
  ['--verbose fix-it --add-dir a b', '--verbose --add-dir a b', null],
  ['--allowedTools=Bash fix-it', '--allowedTools=Bash', null],
  ['--flag-of-next-week value -- --fix-it', '--flag-of-next-week value', null],
  [`-r ${ID} --model opus`, '--model opus', ID],
  [`--resume=${ID} --fork-session`, '', null],
  ['--resume search -n ada', '-n ada', null],
  [`-c --session-id ${ID} -w tree`, '', null],
  ['--append-system-prompt --bare', '--append-system-prompt --bare', null],
] as const)('a revival of "%s" runs "%s"', ([argv, revival, resumeId]) => {
  expect(readHeadedArgv(argv.split(' '))).toMatchObject({ resumeId, revivalArgv: revival.split(' ').filter(Boolean) });
});

test.for(['-p', '--bare', '--safe-mode', '--bg'])('headed, %s is refused by name', (flag) => {
  expect(() => readHeadedArgv([flag])).toThrow(`"${flag}"`);
});

test('headless, flags become options of the adapter', () => {
  const argv =
    '--model opus --add-dir a b --add-dir c --allowed-tools Edit --dangerously-skip-permissions --max-turns 3 --brief';
  expect(headlessOptions(argv.split(' '))).toMatchObject({
    model: 'opus',
    mode: 'bypassPermissions',
    allowedTools: ['Edit'],
    sdk: { additionalDirectories: ['a', 'b', 'c'], extraArgs: { 'max-turns': '3', brief: null } },
  });
  expect(readHeadlessArgv(['--resume', ID, '--brief'])).toEqual({ resumeId: ID, revivalArgv: ['--brief'] });
});

test.for([
  ['fix-it', '--initial-prompt'],
  ['--continue', '--resume <id>'],
  ['--resume search', "conversation's id"],
  ['--mcp-config a b', 'one value'],
  ['--settings a --settings b', 'one value'],
  ['-n ada', 'long form'],
  ['--output-format json', 'adapter decides'],
] as const)('headless, "%s" is refused', ([argv, advice]) => {
  expect(() => readHeadlessArgv(argv.split(' '))).toThrow(advice);
});
