import { expect, test } from 'vitest';
import { readHeadedArgv, readRunningArgv } from '../../../src/harnesses/codex/argv.js';
import { identify } from '../../../src/harnesses/codex/sighting/identify.js';
import type { OpenThread } from '../../../src/harnesses/codex/sighting/open-threads.js';

const LONG = 'The **queue** was drained twice, so I moved the lock into `take()` itself.';

/** Made at that time, with a turn just after it if there is a prompt. */
function thread(at: number, prompt?: string, more: Partial<OpenThread> = {}, answer = 'ok'): OpenThread {
  const lastTurn = prompt === undefined ? undefined : { startedAt: at + 1, prompt, answer, hasEnded: true };
  return {
    id: `00000000-${at.toString(16).padStart(4, '0')}-7000`,
    opener: 'this',
    isRoot: true,
    isActive: false,
    lastTurn,
    ...more,
  };
}

function shown(threads: OpenThread[], rows: string[], title = 'project') {
  const screen = ['  >_ OpenAI Codex (v1)', ...rows, '› Ask Codex to do anything'];
  const identity = identify(threads, { rows: screen, title, mayResume: false });
  return 'doubt' in identity ? 'doubt' : identity.thread && threads.indexOf(identity.thread);
}

const [one, two] = [thread(10, 'one'), thread(20, 'two')];

test('the thread is the one whose last turn the screen ends on, of those that the TUI has opened', () => {
  expect(shown([one, two], ['› one', '• ok'])).toBe(0);
  expect(shown([one, { ...two, forkOf: one.id }], ['› one', '• ok', '› two', '• ok'])).toBe(1);
  expect(shown([thread(5, 'one', { opener: 'another' }), one], ['› one', '• ok'])).toBe(1);
  expect(shown([thread(20), thread(5, 'one', { opener: 'unknown' })], ['› one', '• ok'])).toBe(1);
  expect(
    shown([one, thread(20, 'why', {}, LONG)], ['  was drained twice, so I moved the', '  lock into take() itself.']),
  ).toBe(1);
  expect(shown([one, { ...two, name: 'Locks' }], [], 'Locks | project')).toBe(1);
});

test('nothing has been said only in a thread that is new, and not on a screen that has been cleared', () => {
  expect(shown([one, thread(20)], [])).toBeNull();
  expect(shown([thread(5, 'one', { opener: 'another' })], [])).toBeNull();
  expect(shown([thread(5), one], [])).toBe(1);
});

test('a thread that the server of another home keeps is in doubt, since a restart would not find it', () => {
  const elsewhere = { ...one, keptIn: '/home/me/.codex' };
  expect([shown([elsewhere], ['› one', '• ok']), shown([elsewhere], [])]).toEqual(['doubt', 'doubt']);
});

test('the arguments that chose its directory and thread are no reason to refuse it', () => {
  const { argv, directory } = readRunningArgv(['-C', 'api', 'resume', '--last', '-a', 'never', 'go on']);
  expect([directory, readHeadedArgv(argv).revivalArgv]).toEqual(['api', ['-a', 'never']]);
});

test('twins, a fresh fork, a thread of another TUI and a transcript of no open thread are in doubt', () => {
  expect(shown([one, thread(20, 'one')], ['› one', '• ok'])).toBe('doubt');
  expect(shown([one, thread(20, undefined, { forkOf: one.id })], ['› one', '• ok'])).toBe('doubt');
  expect(shown([thread(20), thread(5, 'one', { opener: 'another' })], ['› one', '• ok'])).toBe('doubt');
  expect(shown([thread(20)], ['› three', '• ok'])).toBe('doubt');
  expect(shown([one], ['› three', '• ok'])).toBe('doubt');
  expect(shown([one, two], [])).toBe('doubt');
});
