import { expect, test } from 'vitest';
import { acpArgs, readHeadedArgv, readHeadlessArgv, tuiArgs } from '../../../src/harnesses/hermes/argv.js';

const TUI = ['--tui', '--no-restore-cwd'];

test.for([['--session', 'abc'], ['--session=abc'], ['--resume', 'abc'], ['-r', 'abc'], ['-rabc']])(
  '%s names the conversation, and is left out of a revival',
  (resume) => {
    const argv = ['-m', 'big', ...resume, '--yolo'];
    const reading = { resumeId: 'abc', revivalArgv: ['-m', 'big', '--yolo'] };

    expect(readHeadedArgv(argv)).toEqual(reading);
    expect(readHeadlessArgv(argv)).toEqual(reading);
    expect(tuiArgs({ argv, resumeId: 'abc', forkOf: 'parent' })).toEqual([
      ...TUI,
      '-m',
      'big',
      '--yolo',
      '--resume=abc',
    ]);
    expect(acpArgs(argv)).toEqual(['-m', 'big', '--yolo', 'acp']);
  },
);

test('a query and --continue apply to the launch alone', () => {
  const argv = ['chat', '-q', 'fix it', '--image', 'a.png', '-c', 'my project', '-s', 'git'];

  expect(tuiArgs({ argv, resumeId: null, forkOf: null })).toEqual([...TUI, ...argv]);
  expect(readHeadedArgv(argv)).toEqual({ resumeId: null, revivalArgv: ['chat', '-s', 'git'] });
});

test.for([
  [['gateway', 'run'], /"gateway": only the chat/],
  [['--cli'], /only in its TUI/],
  [['-z', 'hello'], /only in its TUI/],
  [['-w'], /nexus launch --worktree/],
  [['--version'], /print its answer and end/],
  [['--work'], /"--work".*out in full/],
  [['chat', '-Qw'], /"-Qw".*out in full/],
  [['--session'], /needs the id/],
] as const)('headed refuses %j', ([argv, why]) => {
  expect(() => readHeadedArgv([...argv])).toThrow(why);
});

test.for(['--toolsets=web', '--continue', '--ignore-rules', 'chat'])(
  'headless refuses %s, which would do nothing',
  (word) => {
    expect(() => readHeadlessArgv([word])).toThrow(/headless Hermes takes only/);
  },
);
