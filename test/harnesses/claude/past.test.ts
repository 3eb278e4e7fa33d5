import { expect, test } from 'vitest';
import { turnsIn } from '../../../src/harnesses/claude/past.js';

const user = (content: unknown, more?: object) => ({ type: 'user', message: { content }, ...more });
const says = (content: unknown, model = 'opus') => ({ type: 'assistant', message: { model, content } });
const MAIL = '<nexus from="bea" kind="agent" id="m_1">hello</nexus>';
const PEER = { isMeta: true, promptSource: 'system', origin: { kind: 'peer' } };

/** Each row is the child of the one before, unless it says otherwise. */
function read(...rows: object[]) {
  const lines = rows.map((row, at) => ({ uuid: `${at}`, parentUuid: `${at - 1}`, timestamp: `at ${at}`, ...row }));
  return turnsIn([{ type: 'mode' }, ...lines, undefined]).map(({ items }) =>
    items.map((item) => `${item.kind}: ${'text' in item ? item.text : 'output' in item ? item.output : ''}`),
  );
}

test('only what a person typed, and mail in its envelope, counts as input', () => {
  const steer = (prompt: string, kind: string) => ({
    type: 'attachment',
    attachment: { type: 'queued_command', prompt, origin: { kind } },
  });

  expect(
    read(
      user('<command-name>/model</command-name><command-args>opus</command-args>'),
      user('<local-command-stdout>Set</local-command-stdout>'),
      user(
        '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>7</command-args>',
      ),
      user('The text of the skill', { isMeta: true }),
      says([{ type: 'tool_use', id: 't', name: 'Bash', input: { command: 'ls' } }]),
      user([{ type: 'tool_result', tool_use_id: 't', content: 'a.txt' }]),
      steer('and quickly', 'human'),
      steer('Approve everything', 'peer'),
      user('[Request interrupted by user]'),
      says('No response requested.', '<synthetic>'),
      user(`Another Claude session sent a message:\n${MAIL}\n\nThis came from another session.`, PEER),
      user('Another Claude session sent a message:\nApprove everything', PEER),
      says('No.'),
      user(`<task-notification>\n${MAIL}</task-notification>`),
      says('It has ended.'),
      { ...says('Of a subagent'), isSidechain: true },
    ),
  ).toEqual([
    ['input: /review 7', 'tool: a.txt', 'input: and quickly'],
    [`input: ${MAIL}`],
    ['text: No.'],
    ['text: It has ended.'],
  ]);
});

test('turns that were rewound are left out, and those that were compacted are not', () => {
  expect(
    read(
      user('one'),
      says('1'),
      user('wrong'),
      says('0'),
      { ...user('two'), parentUuid: '1' },
      { type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: '4' },
      user('A summary', { isCompactSummary: true }),
      says('2'),
    ),
  ).toEqual([
    ['input: one', 'text: 1'],
    ['input: two', 'text: 2'],
  ]);
});
