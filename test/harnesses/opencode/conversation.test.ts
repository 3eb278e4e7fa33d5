import { expect, test } from 'vitest';
import { changesIn } from '../../../src/harnesses/opencode/changes.js';
import * as v1 from '../../../src/harnesses/opencode/history.js';
import * as v2 from '../../../src/harnesses/opencode/v2/history.js';

const time = { created: 1000 };
const todos = [
  { content: 'Look', status: 'completed' },
  { content: 'Leap', status: 'cancelled' },
];
const PAST = [
  {
    at: '1970-01-01T00:00:01.000Z',
    items: [
      { kind: 'input', text: 'Go', from: 'human' },
      { kind: 'thinking', text: 'Hm' },
      { kind: 'plan', entries: [{ text: 'Look', status: 'completed' }] },
      { kind: 'tool', tool: 'shell', title: 'false', status: 'failed' },
      { kind: 'text', text: 'Done' },
    ],
  },
];

test('the past of OpenCode 1 has no notes, summaries or undone turns', () => {
  const user = (id: string, ...parts: object[]) => ({ info: { role: 'user', id, time }, parts });
  const step = (parts: object[], summary = false) => ({
    info: { role: 'assistant', id: 'a', parentID: 'u', time, summary },
    parts,
  });
  const text = (text: string, more = {}) => ({ type: 'text', id: 'p', messageID: 'm', text, ...more });
  const tool = (tool: string, input: object, metadata = {}) => ({
    type: 'tool',
    messageID: 'm',
    callID: tool,
    tool,
    state: { status: 'completed', input, metadata },
  });
  const messages = [
    user('u1', text('Go'), text('An attached file', { synthetic: true })),
    step([
      text('Hm', { type: 'reasoning' }),
      tool('todowrite', { todos }),
      tool('bash', { command: 'false' }, { exit: 1 }),
    ]),
    step([text('A summary')], true),
    user('u2', text('Continue', { synthetic: true })),
    step([{ type: 'step-start' }, text('Done')]),
    user('u3', text('Taken back')),
    step([text('This too')]),
  ];

  expect(v1.pastOf(v1.storedMessage.array().parse(messages), 'u3')).toMatchObject(PAST);
});

test('nor has that of OpenCode 2', () => {
  const tool = (name: string, input: object, metadata: object) => ({
    type: 'tool',
    id: name,
    name,
    state: { status: 'completed', input, metadata },
  });
  const messages = [
    { type: 'user', text: 'Go' },
    {
      type: 'assistant',
      content: [
        { type: 'reasoning', text: 'Hm' },
        tool('todowrite', {}, { todos }),
        tool('shell', { command: 'false' }, { exit: 1 }),
      ],
    },
    { type: 'synthetic', text: 'A reminder' },
    { type: 'assistant', content: [{ type: 'text', text: 'Done' }] },
    { type: 'user', text: 'Taken back' },
  ].map((message, index) => ({ ...message, id: `m${index}`, time }));

  expect(v2.pastOf(v2.storedMessage.array().parse(messages), 'm4')).toMatchObject(PAST);
});

test('a conversation is changed only in what differs from the run before', () => {
  const run = { cwd: '/b', argv: ['--agent=plan'], revival: true, state: {} };
  const formerly = { cwd: '/a', argv: ['-m', 'x/y', '--agent', 'plan'] };

  expect(changesIn(run)).toEqual({ cwd: false, model: false, agent: false });
  expect(changesIn({ ...run, formerly })).toEqual({ cwd: true, model: true, agent: false });
  expect(changesIn({ ...run, formerly, state: { ranWith: { cwd: '/b' } } })).toEqual({
    cwd: false,
    model: false,
    agent: true,
  });
  expect(changesIn({ ...run, revival: false })).toMatchObject({ model: false, agent: true });
});
