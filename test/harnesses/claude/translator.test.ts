import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Translator } from '../../../src/harnesses/claude/headed/translator.js';
import { row } from '../../../src/protocol/row.js';
import * as p from './payloads.js';

const opening = [p.submitted('p1', p.mail('m_1')), p.promptRow('p1')];
const types = (payloads: unknown[]) =>
  p
    .translate(payloads)
    .filter(({ type }) => type !== 'usage')
    .map((event) => (event.type === 'turn_end' ? event.outcome : event.type));

const WHOLE_TURN = [
  ...opening,
  p.hook('MessageDisplay', 'p1', { message_id: 'a', index: 0, final: false, delta: 'Look\n' }),
  p.blockRow('msg_1', { type: 'thinking', thinking: 'Hmm.', signature: 'c2ln' }),
  p.textRow('Look\ning.'),
  p.callRow('t1', 'Edit', { file_path: '/a', old_string: 'x\n', new_string: 'y\n' }),
  p.resultRow('t1', [{ type: 'text', text: 'Edited' }, { type: 'image' }]),
  p.hook('Stop', 'p1', { last_assistant_message: 'Done.' }),
  p.textRow('Done.', 'msg_2'),
  p.turnDuration,
];

test('a turn ends after its last row, with each response counted once', () => {
  const call = { tool: 'edit', name: 'Edit', input: { path: '/a' }, diff: '@@ -1,1 +1,1 @@\n-x\n+y' };
  const used = { type: 'usage', usage: { inputTokens: 103, outputTokens: 20, cachedTokens: 7 } };
  expect(p.translate(WHOLE_TURN)).toMatchObject([
    { type: 'turn_start' },
    { type: 'confirmed', ids: ['m_1'] },
    { type: 'delta', text: 'Look\n' },
    { type: 'prose', of: 'thinking', text: 'Hmm.' },
    used,
    { type: 'prose', of: 'text', text: 'Look\ning.' },
    { type: 'tool_start', call },
    { type: 'tool_end', call, failed: false, output: 'Edited' },
    { type: 'prose', text: 'Done.' },
    used,
    { type: 'turn_end', outcome: 'completed' },
  ]);
});

test('the next prompt waits until the transcript has finished the turn before', () => {
  const early = [p.hook('Stop', 'p1'), p.submitted('p2', p.mail('m_2'))];
  expect(types([...opening, ...early, p.textRow('One'), p.turnDuration, p.promptRow('p2')]).slice(2)).toEqual([
    'prose',
    'completed',
    'turn_start',
    'confirmed',
  ]);
});

test('mail that cuts a turn leaves the partial text with that turn', () => {
  const cut = [p.submitted('p2', p.mail('m_2')), p.textRow('Par'), p.promptRow('p2'), p.turnDuration];
  expect(types([...opening, ...cut]).slice(2)).toEqual([
    'prose',
    'interrupted',
    'turn_start',
    'confirmed',
    'completed',
  ]);
});

test('prompts that share a turn do not cut it', () => {
  const steered = p.submitted('p1', p.mail('m_2'));
  const batched = [p.submitted('p3', 'typed'), p.promptRow('p3', 'typed', 1)];
  const queued = [
    p.submitted('p4', 'more'),
    { type: 'attachment', attachment: { type: 'queued_command', prompt: 'more' } },
  ];
  expect(types([...opening, steered, ...batched, ...queued]).slice(2)).toEqual(['confirmed', 'input', 'input']);
});

test('Esc ends the turn, and a late row of that turn does not end the next', () => {
  const next = [p.submitted('p2', 'again'), p.turnDuration, p.promptRow('p2')];
  expect(types([...opening, p.escaped('p1'), ...next]).slice(3)).toEqual(['interrupted', 'turn_start', 'input']);
});

test('a shell command typed after "!" is a turn with no hook', () => {
  expect(types([p.promptRow('p1', '<bash-stdout>hi</bash-stdout>'), p.textRow('Hi'), p.turnDuration])).toEqual([
    'turn_start',
    'prose',
    'completed',
  ]);
});

test('a /compact is a turn, and a compaction inside a turn does not end it', () => {
  const boundary = { type: 'system', subtype: 'compact_boundary' };
  const typed = [p.hook('PreCompact', 'p1'), boundary, p.promptRow('p2', '<command-name>/compact</command-name>')];
  expect(types(typed)).toEqual(['turn_start', 'notice', 'completed', 'command']);
  expect(types([...opening, boundary]).slice(2)).toEqual(['notice']);
});

test.for([0, 1])('a limit has its reset time, whether the hook or the row comes first (%i)', (first) => {
  const signs = [p.hook('StopFailure', 'p1', { error: 'rate_limit' }), p.limitRow];
  expect(p.translate([...opening, signs[first], signs[1 - first]]).slice(2)).toEqual([
    {
      type: 'turn_end',
      outcome: 'failed',
      error: 'You have hit your limit',
      limit: { resetsAt: '2026-12-25T20:44:24.000Z' },
    },
  ]);
});

test.for([
  [[p.submitted('p1', 'hi'), p.promptRow('p1')], [{ outcome: 'interrupted' }]],
  [[p.submitted('p1', p.mail('m_1'))], [{ type: 'returned', ids: ['m_1'] }, { outcome: 'interrupted' }]],
  [
    [
      p.submitted('p1', p.mail('m_1')),
      { type: 'system', subtype: 'informational', preventContinuation: true, content: 'Blocked.' },
    ],
    [{ outcome: 'failed', error: 'Blocked.' }],
  ],
  [
    [p.submitted('p1', 'hi'), p.hook('Stop', 'p1', { last_assistant_message: 'Hi' })],
    [{ type: 'input' }, { text: 'Hi' }, { outcome: 'completed' }],
  ],
])('a turn that the transcript never closes is judged by what is known (%#)', ([payloads, events]) => {
  const translator = new Translator();
  p.translate(payloads!, translator);
  expect(translator.end()).toMatchObject(events!);
});

test('subagents and background tasks neither end a turn nor confirm mail', () => {
  const others = [
    p.hook('PreToolUse', 'p1', { agent_id: 'a1', tool_name: 'Bash', tool_input: {}, tool_use_id: 't' }),
    { ...p.turnDuration, isSidechain: true },
    p.submitted('p1', `<task-notification>${p.mail('m_2')}`),
  ];
  expect(types([...opening, ...others]).slice(2)).toEqual(['notice']);
});

test.for([
  ['before the provider answers', [p.escaped('p1')], ['returned', 'interrupted']],
  ['once it has begun to', [{ ...p.escaped('p1'), interruptedMessageId: 'msg_1' }], ['interrupted']],
  [
    'with a prompt waiting',
    [p.submitted('p2', p.mail('m_2')), p.escaped('p1')],
    ['interrupted', 'turn_start', 'confirmed'],
  ],
] as const)('mail is queued again only if Esc leaves it unread: %s', ([, payloads, expected]) => {
  expect(types([...opening, ...payloads]).slice(2)).toEqual(expected);
});

test('mail that Claude takes again after an Esc during its hooks stays in its turn', () => {
  const twice = ['p1', 'p2'].map((id) => p.submitted(id, p.mail('m_1')));
  const rest = [p.promptRow('p2'), p.textRow('Hi'), p.turnDuration];
  expect(types([...twice, ...rest])).toEqual(['turn_start', 'confirmed', 'prose', 'completed']);
});

test('a subagent counts until the turn of its report has started, even if it ended before the Stop', () => {
  const launch = p.resultRow('t1', '', { status: 'async_launched', agentId: 'a1' });
  const report = p.submitted('p2', '<task-notification><task-id>a1</task-id>');
  const events = p.translate([...opening, launch, p.hook('Stop', 'p1'), report, p.turnDuration]);
  expect(events.slice(2)).toMatchObject([
    { running: 1 },
    { type: 'turn_end' },
    { type: 'turn_start' },
    { type: 'notice' },
    { running: 0 },
  ]);
});

test('a job whose report overtakes the row of its start is not counted again', () => {
  const result = { backgroundTaskId: 'b1' };
  const started = p.hook('PostToolUse', 'p1', { tool_use_id: 't1', tool_response: result });
  const report = p.submitted('p1', '<task-notification><task-id>b1</task-id>');
  const events = p.translate([...opening, started, report, p.resultRow('t1', '', result)]);
  expect(events.filter(({ type }) => type === 'jobs')).toMatchObject([{ running: 1 }, { running: 0 }]);
});

test('a job that sends no report is given up only once none runs', () => {
  const translator = new Translator();
  const stop = p.hook('Stop', 'p1', { background_tasks: [{ id: 'b1', type: 'shell' }] });
  p.translate([...opening, stop, p.turnDuration], translator);
  expect(translator.jobs.giveUp({ status: 'shell' })).toEqual([]);
  expect(translator.jobs.giveUp({ status: 'idle' })).toEqual([{ type: 'jobs', running: 0 }]);
});

test('task calls build up the plan', () => {
  const create = (id: string) => [
    p.callRow(id, 'TaskCreate', {}),
    p.resultRow(id, '', { task: { id, subject: `Step ${id}` } }),
  ];
  const update = (taskId: string, status: string) => [
    p.callRow('u', 'TaskUpdate', { taskId, status }),
    p.resultRow('u', ''),
  ];
  const calls = [...create('1'), ...create('2'), ...update('2', 'in_progress'), ...update('1', 'deleted')];
  expect(p.translate([...opening, ...calls]).at(-1)).toEqual({
    type: 'plan',
    entries: [{ text: 'Step 2', status: 'in_progress' }],
  });
});

test('any payloads, in any order, give well-formed events in whole turns', () => {
  const known = fc.constantFrom<object>(
    ...WHOLE_TURN,
    ...[p.submitted('p2', 'typed'), p.promptRow('p2'), p.promptRow('p3'), p.escaped('p1'), p.limitRow],
    p.hook('StopFailure', 'p1'),
  );
  const mutate = (value: unknown, path: number[], junk: unknown): unknown => {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (path.length === 0 || keys.length === 0) return junk;
    const copy = structuredClone(value) as Record<string, unknown>;
    const key = keys[path[0]! % keys.length]!;
    return Object.assign(copy, { [key]: mutate(copy[key], path.slice(1), junk) });
  };
  const mutated = fc.tuple(known, fc.array(fc.nat(), { maxLength: 5 }), fc.jsonValue()).map((args) => mutate(...args));

  const property = fc.property(fc.array(fc.oneof(known, mutated), { maxLength: 60, size: 'max' }), (payloads) => {
    let open = false;
    for (const event of p.translate(payloads)) {
      if (!['notice', 'command', 'subagents'].includes(event.type)) expect(open).toBe(event.type !== 'turn_start');
      if (event.type === 'turn_start' || event.type === 'turn_end') open = event.type === 'turn_start';
      const stamp = { seq: 1, at: '', turn: 1 };
      if (event.type === 'prose') row.parse({ ...stamp, kind: event.of, text: event.text });
      if (event.type === 'tool_end')
        row.parse({ ...stamp, ...event.call, kind: 'tool', status: 'failed', output: event.output });
      if (event.type === 'turn_end') row.parse({ ...stamp, kind: 'turn_end', outcome: event.outcome });
      if (event.type === 'usage') row.parse({ ...stamp, kind: 'turn_end', outcome: 'completed', usage: event.usage });
    }
  });
  fc.assert(property, { seed: 358, numRuns: 500 });
});
