import { expect, test } from 'vitest';
import { changedChoices, choicesOf } from '../../../src/harnesses/codex/choices.js';
import { readPast } from '../../../src/harnesses/codex/past.js';

const launch = { argv: ['-m', 'big', '--yolo'], cwd: '/here', forkOf: null };
const state = { primer: 'You are…', choices: choicesOf(launch) };

test.for([
  ['other settings', { argv: ['--model=big', '--yolo', '--search'] }, false, false],
  ['no model', { argv: ['--yolo'] }, true, false],
  ['a sandbox', { argv: ['-m', 'big', '-s', 'read-only'] }, false, true],
  ['a directory', { cwd: '/there' }, false, true],
  ['a thread that is brought in', { state: {} }, false, false],
  ['a branch', { state: {}, forkOf: 'parent' }, true, true],
  ['a release that stored no choices', { state: { primer: 'You are…' } }, true, true],
] as const)('what a thread must not keep after %s', ([, change, model, permissions]) => {
  const argv = 'argv' in change ? [...change.argv] : launch.argv;
  expect(changedChoices({ ...launch, state, ...change, argv })).toEqual({ model, permissions });
});

test('the past is read page by page, with the text of its mail, up to the turn that was the latest', async () => {
  const turn = (id: string) => ({
    id,
    startedAt: 60,
    items: [{ type: 'userMessage', clientId: 'nexus-m_1', content: [{ text: id }] }],
  });
  const request = (_method: string, params?: unknown) =>
    Promise.resolve(
      (params as { cursor?: string }).cursor
        ? { data: [turn('second'), turn('later')] }
        : { data: [turn('first')], nextCursor: 'on' },
    );
  const said = (text: string) => ({ at: '1970-01-01T00:01:00.000Z', items: [{ kind: 'input', from: 'human', text }] });

  expect(await readPast({ request }, 't', { id: 'second', live: false })).toEqual([said('first'), said('second')]);
  expect(await readPast({ request }, 't', { id: 'second', live: true })).toEqual([said('first')]);
});
