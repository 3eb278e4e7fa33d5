import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import type { Message } from '../../../src/protocol/message.js';
import { plain } from '../../../src/text/paint.js';
import { frameOf } from '../../../src/ui/top/frame.js';
import { moveSelection, type State } from '../../../src/ui/top/state.js';
import { expectToFit } from './fit.js';
import { agent, ago, asking, NOW, row, stateWith } from './samples.js';

const frame = (state: State, width = 80, height = 24) => frameOf(state, { width, height }, NOW, plain);
const lines = (...args: Parameters<typeof frame>) => frame(...args).lines.map((line) => line.trimEnd());
const crowd = Array.from({ length: 100 }, (_, index) => agent(`w${index + 1}`));

test('at 80 columns: the list, the request under it, and the keys', () => {
  const state = stateWith([
    agent('ada', { state: 'busy', detail: 'npm test', since: ago(150), queued: 2, tokens: 12_345 }),
    { ...asking('bea', 'git push'), project: 'shop' },
    agent('cy', { paused: true, since: ago(7200), tokens: 2_500_000 }),
  ]);
  expect(lines(state, 80, 16)).toEqual([
    'Nexus   1 waiting · 1 busy · 1 idle',
    '',
    '  AGENT  STATE       DOING                                TIME  QUEUE  TOKENS',
    '▸ bea    ◆ waiting   git push                               5s',
    '  ada    ● busy      npm test                               2m      2     12K',
    '  cy     ○ idle      paused                                 2h           2.5M',
    '',
    `bea  stand-in · tmux · shop ${'─'.repeat(50)}`,
    'Nothing in its record yet.',
    '',
    '',
    '┃ Asks for approval (a_1)',
    '┃ git push',
    '┃ y approves, n denies, N says why not',
    '',
    'y approve  n deny  enter attach  m message  / filter  ? keys  q quit',
  ]);
});

test('a wide screen has the record beside the list', () => {
  const state = stateWith([agent('ada', { state: 'busy', detail: '世界' })]);
  const dividers = (width: number) =>
    lines(state, width).flatMap((line) => (line.includes('│') ? stringWidth(line.split('│')[0]!) : []));
  expect(dividers(80)).toEqual([]);
  expect(dividers(120)).toEqual(Array(20).fill(66));
});

test('of 100 agents, the selected one is in view and the hidden ones are counted', () => {
  const screen = lines(moveSelection(stateWith(crowd), 49)).join('\n');
  expect(screen).toMatch(/^▸ w50 /m);
  expect(screen.match(/^. w\d+ /gm)).toHaveLength(8);
  expect(screen).toContain('↑ 45 more   ↓ 47 more');
});

test('with no agents, or none that match, it says what to do', () => {
  expect(lines(stateWith([])).join('\n')).toContain('nexus launch');
  expect(lines(stateWith(crowd, { filter: 'zz', selected: undefined })).join('\n')).toContain('No agent matches');
});

test('a busy agent shows the tool that began before it was selected', () => {
  const record = [row({ kind: 'text', text: 'Testing.' })];
  expect(lines(stateWith([agent('ada', { state: 'busy', detail: 'make' })], { record }))).toContain('  … make');
});

test('at any size, any text fills the screen exactly, stays in its columns and drives nothing', () => {
  const pieces = [
    'a',
    ' ',
    '界',
    '語',
    '🙂',
    'e\u0301',
    '\n',
    '\t',
    '\r',
    '\x07',
    '\x1b[2J',
    '\x1b]0;t\x07',
    '\x9b31m',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 150, size: 'max' }).map((parts) => parts.join(''));
  const property = fc.property(
    text,
    fc.integer({ min: 30, max: 200 }),
    fc.integer({ min: 8, max: 60 }),
    (text, width, height) => {
      const agents = [{ ...asking('ada', text), project: text, role: text }, agent('b'.repeat(32), { detail: text })];
      const record = [row({ kind: 'input', from: 'human', text }), row({ kind: 'delta', of: 'text', text })];
      const drawn = frame(stateWith(agents, { record, notice: { text, failed: true } }), width, height);
      expectToFit(drawn, width, height);
    },
  );
  fc.assert(property);
});

test.each([
  [1, 1],
  [3, 2],
  [12, 5],
  [200, 3],
])('a terminal of %ix%i is no fault', (width, height) => {
  const state = stateWith([asking('ada', 'git push')], { record: [row({ kind: 'text', text: '世界' })] });
  expect(frame(state, width, height).seen.request?.below).not.toBe(0);
});

test("the last day's notes stand under the title, and each agent that is left alone says how it stands", () => {
  const note = (seconds: number, body: string) => ({ from: 'nexus', acceptedAt: ago(seconds), body }) as Message;
  const notes = [note(90_000, 'Too old.'), ...[1, 2, 3, 4, 5].map((number) => note(60, `Note\u001b[2J ${number}.`))];
  const spent = { tokens: 9, costUsd: 0 };
  const agents = [
    agent('ada', { state: 'asleep' }),
    agent('bea', { detail: 'It is spent.', budgets: [{ of: 'agent', name: 'bea', cap: spent, spent, reached: true }] }),
    agent('cy', { awakeBecause: 'a draft' }),
    agent('dan', { state: 'limited', retriesAt: ago(-60) }),
  ];
  const shown = lines(stateWith(agents, { notes }), 80, 19).map((line) => line.replace(/\d\d:\d\d/, 'HH:MM'));
  expect(shown.slice(0, 5)).toEqual([
    'Nexus   1 at budget · 1 limited · 1 idle · 1 asleep',
    '2 earlier notes are in "nexus inbox". Esc hides these.',
    ...[3, 4, 5].map((number) => `HH:MM Note ${number}.`),
  ]);
  expect(lines(stateWith(agents)).join('\n')).toMatch(
    /\$ budget +It is spent[^]+goes on at[^]+awake for a draft[^]+z asleep/,
  );
});
