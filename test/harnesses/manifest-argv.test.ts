import { expect, test } from 'vitest';
import { readHeadedArgv, readHeadlessArgv, shareHeadlessArgv } from '../../src/harnesses/manifests/argv.js';
import { manifest } from '../../src/protocol/manifest.js';
import { fillIn } from '../../src/protocol/placeholders.js';

const { flags } = manifest.parse({
  command: { program: 'x' },
  flags: {
    resume: ['--resume', '-r'],
    once: ['--continue'],
    prompt: ['-i'],
    words_are_prompt: true,
    switches: ['--yolo'],
    options: { model: ['--model', '-m'] },
    variables: { SHADE: ['--shade'] },
    refused: { '--print': 'it shows no TUI.' },
  },
});
const words = (line: string) => line.split(' ').filter(Boolean);

test.for([
  ['--model big fix it', '--model big', null],
  ['--yolo fix', '--yolo', null],
  ['--continue fix --theme dark', '--theme dark', null],
  ['-i --odd --theme=dark', '--theme=dark', null],
  ['--resume abc -m big', '-m big', 'abc'],
  ['--resume=abc', '', 'abc'],
  ['-rabc', '', 'abc'],
  ['--resume --yolo', '--yolo', null],
  ['-- --resume abc', '', null],
] as const)('a TUI launched with "%s" is revived with "%s"', ([given, kept, resumeId]) => {
  expect(readHeadedArgv(words(given), flags)).toEqual({ resumeId, revivalArgv: words(kept) });
});

test('an agent that was launched with a prompt can go on headless, though none can be launched so', () => {
  const argv = words('--yolo fix -i more --continue -m big');
  expect(readHeadlessArgv(argv, flags, true).revivalArgv).toEqual(words('--yolo -m big'));
  expect(() => readHeadlessArgv(words('--yolo fix'), flags)).toThrow('--initial-prompt');
});

test('plain words can be refused, but not the values of a list', () => {
  const strict = { ...flags!, words_are_prompt: false, words_refused: 'it would exit.', lists: ['--dirs'] };
  for (const line of ['fix', '--yolo fix', '-m big fix', '--dirs=a fix'])
    expect(() => readHeadedArgv(words(line), strict)).toThrow('"fix": it would exit.');
  expect(readHeadedArgv(words('--dirs a b -i fix'), strict).revivalArgv).toEqual(words('--dirs a b'));
});

test('a manifest with no [flags] keeps every argument, in both modes', () => {
  const argv = words('serve --resume abc -i hello');
  expect(readHeadedArgv(argv)).toEqual({ resumeId: null, revivalArgv: argv });
  expect(readHeadlessArgv(argv)).toEqual({ resumeId: null, revivalArgv: argv });
  expect(shareHeadlessArgv(argv)).toEqual({ args: argv, options: {}, env: {} });
});

test('headless, the flags of options and conversations do not reach the program, and the last one counts', () => {
  const argv = words('-m small --debug --resume abc --model=big');
  expect(shareHeadlessArgv(argv, flags)).toEqual({ args: ['--debug'], options: { model: 'big' }, env: {} });
  expect(readHeadlessArgv(argv, flags)).toEqual({
    resumeId: 'abc',
    revivalArgv: words('-m small --debug --model=big'),
  });
});

test('headless, a flag can set a variable, also at a revival', () => {
  const argv = words('--shade teal --debug');
  expect(shareHeadlessArgv(argv, flags)).toEqual({ args: ['--debug'], options: {}, env: { SHADE: 'teal' } });
  expect(readHeadlessArgv(argv, flags).revivalArgv).toEqual(argv);
  expect(() => readHeadlessArgv(['--shade'], flags)).toThrow('needs a value');
});

test('an argument that a mode cannot honour is refused with the reason', () => {
  expect(() => readHeadedArgv(['--print'], flags)).toThrow('"--print": it shows no TUI.');
  expect(() => readHeadlessArgv(['-i', 'hello'], flags)).toThrow('--initial-prompt');
  expect(() => readHeadlessArgv(['--continue'], flags)).toThrow('--tui');
  expect(() => readHeadlessArgv(['--model'], flags)).toThrow('needs a value');
});

test('what fills a placeholder stays text, and so do JSON and the variables of a shell', () => {
  const values = { primer: 'say {id} $& twice', id: '7' };
  expect(fillIn('{primer} {id} ${id} {"id":1}', values)).toBe('say {id} $& twice 7 ${id} {"id":1}');
});

test.for([
  [{ headed: { program: 'x', args: ['{mcp-config}'] } }, '{mcp-config} is no placeholder'],
  [{ headed: { program: 'x', resume: ['--resume'] } }, 'must hold {id}'],
  [{ headed: { program: 'x', gone: '(' } }, 'Invalid regular expression'],
  [{ headed: {} }, 'it is missing'],
  [{ command: { program: 'x' }, flags: { once: ['continue'] } }, 'a flag starts with'],
  [{ extends: 'claude', headed: { program: 'x' } }, 'a profile has this from'],
] as const)('%j is refused', ([value, why]) => {
  expect(manifest.safeParse(value).error?.issues[0]?.message).toContain(why);
});
