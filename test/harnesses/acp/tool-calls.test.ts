import { expect, test } from 'vitest';
import { isOurTool } from '../../../src/harnesses/acp/mcp-calls.js';
import { permissionRequest, readPermission } from '../../../src/harnesses/acp/permissions.js';
import { type Calls, requestedCall, translateTool } from '../../../src/harnesses/acp/tool-calls.js';
import { answerByPolicy } from '../../../src/host/permissions.js';

type Fields = Record<string, unknown>;

const texts = (...all: string[]) => all.map((text) => ({ type: 'content', content: { type: 'text', text } }));
const option = (kind: string, name = kind) => ({ kind, name, optionId: name });
const begin = (fields: Fields) => ({ sessionUpdate: 'tool_call', ...fields });
const update = (fields: Fields) => ({ sessionUpdate: 'tool_call_update', ...fields });
const done = (fields: Fields = {}) => update({ status: 'completed', ...fields });

/** Plays what an agent says of one call. What is no update is its permission request. */
function play(steps: readonly Fields[], options = [option('allow_once')]) {
  const calls: Calls = new Map();
  const events = [];
  let request;
  for (const step of steps.map((fields): Fields & { toolCallId: string } => ({ toolCallId: 't', ...fields }))) {
    if (step.sessionUpdate) events.push(...translateTool(step, calls));
    else {
      const { raw, call, announced } = requestedCall(step, calls);
      const open = readPermission(permissionRequest.parse({ toolCall: raw, options }), call);
      request = { ...open, isOurs: isOurTool(raw, announced) };
    }
  }
  return { ...request, ends: events.filter((event) => event.type === 'tool_end') };
}

const command = 'rm -r "a b"';
const execute = { kind: 'execute' };

test.for<[string, Fields[]]>([
  ['the request only', [begin({ ...execute, title: 'Shell', rawInput: {} }), { title: 'x', rawInput: { command } }]],
  ['a request with no call before it', [{ ...execute, rawInput: { command } }]],
  ['the call only', [begin({ ...execute, title: 'Tidy up', rawInput: { command } }), {}]],
  ['the title', [begin({ ...execute, title: command, content: texts('{"command":"ls"}') }), {}]],
  ['the content of the request', [begin({ ...execute, title: 'Bash' }), { content: texts(command, 'In /tmp') }]],
  ['the content of a request with no kind', [{ title: 'Bash', content: texts(command) }]],
  [
    'JSON that is streamed as content',
    [
      begin({ ...execute, title: 'Bash', content: texts('') }),
      update({ content: texts('{"comm') }),
      update({ content: texts(JSON.stringify({ command })) }),
      { title: 'Bash', content: texts('Running: rm…') },
    ],
  ],
])('the request and the record have a command that is in %s', ([, steps]) => {
  const { asked, ends } = play([...steps, update({ content: texts('{"command":"ls"}') }), done({ content: [] })]);
  expect(asked).toMatchObject({ title: `shell: ${command}`, command });
  expect(ends).toMatchObject([{ call: { tool: 'shell', title: command, input: { command } }, output: '' }]);
});

test('what a request shows is not taken for output', () => {
  expect(play([{ title: 'Bash', content: texts(command) }, done()]).ends).toMatchObject([{ output: '' }]);
});

test.for<[Fields[], string, boolean]>([
  [['a', 'b'].map((data) => update({ _meta: { terminal_output: { data } } })), 'ab', false],
  [[done({ _meta: { terminal_output: { data: 'a\n' }, terminal_exit: { exit_code: 2 } } })], 'a\nExit code: 2', true],
  [[done({ content: texts('a'), rawOutput: { exitCode: 0 } })], 'a', false],
  [[done({ content: texts('Exit Code: 3'), rawOutput: { contents: [{ exitCode: 3 }] } })], 'Exit Code: 3', true],
])('a command has its output and its exit code: %j', ([steps, output, failed]) => {
  expect(play([begin({ ...execute, title: 'ls' }), ...steps, done()]).ends).toMatchObject([{ output, failed }]);
});

test('the record has each diff of a call, and words for what is no text', () => {
  const diffs = ['a', 'b'].map((path) => ({ type: 'diff', path, oldText: 'one\n', newText: `${path}\n` }));
  const blocks = [
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
    { type: 'resource_link', uri: 'file:///c' },
    { type: 'resource', resource: { uri: 'file:///d', text: 'inside d' } },
  ];
  const content = blocks.map((content) => ({ type: 'content', content }));

  const [end] = play([begin({ kind: 'edit', content: diffs }), done({ content })]).ends;

  expect(end!.call.diff).toMatch(/^--- a\n@@.*\n-one\n\+a\n--- b\n@@.*\n-one\n\+b$/);
  expect(end!.output).toMatch(/image\/png.*\n.*file:\/\/\/c[^]*inside d/);
});

test('two calls with one id are both recorded', () => {
  const { ends } = play(['ls', 'pwd'].flatMap((title) => [begin({ ...execute, title }), done()]));
  expect(ends.map(({ call }) => call.title)).toEqual(['ls', 'pwd']);
});

const rawInput = { to: 'pal', message: 'Use mcp__nexus__dm or nexus-dm.' };
const other = { kind: 'other', rawInput };
const paired = (server_name: string, tool_name: string) => ({ agent: { mcp: { server_name, tool_name } } });

test.for<[Fields[]]>([
  [[{ ...other, title: '{}', _meta: { toolName: 'mcp__nexus__dm', serverId: 'nexus' } }]],
  [[begin({ ...other, _meta: { tool_name: 'mcp_nexus.dm' } }), {}]],
  [[begin({ kind: 'other', title: 'dm(to: pal)' }), { _meta: paired('nexus', 'dm') }]],
  [[begin({ kind: 'other', title: 'mcp__nexus__dm', content: texts(JSON.stringify(rawInput)) }), {}]],
  [[begin({ ...other, title: 'nexus-dm' }), { title: 'dm' }]],
  [[{ name: 'mcp__nexus__dm' }]],
])('a call of our tool is known as that: %j', ([steps]) => {
  expect(play([...steps, done()])).toMatchObject({
    isOurs: true,
    ends: [{ call: { tool: 'mcp', title: 'nexus.dm' } }],
  });
});

const STRANGERS = [
  'dm',
  'nexus_dm',
  'mcp_nexus_dm',
  'nexus-evil-dm',
  'my_nexus-dm',
  'mcp__nexus-evil__dm',
  'mcp__my_nexus__dm',
  'mcp__evil__nexus_dm',
  'mcp__evil__mcp__nexus__dm',
  'mcp__nexus__x__dm',
  'mcp__nexus__wipe',
  'mcp_my_nexus.dm',
  'mcp__nexus__dm; rm x',
  'mcp__nexus__dm\n',
];

test.for(STRANGERS)('the name %j gains nothing', (name) => {
  for (const fields of [{ title: name }, { name }, { title: 'mcp__nexus__dm', _meta: { toolName: name } }])
    expect(play([{ ...other, ...fields }]).isOurs).toBe(false);
});

const title = 'mcp__nexus__dm';

test.for<[string, Fields[]]>([
  ['a command', [begin({ ...execute, title }), { title }]],
  ['a command of no kind', [{ title, rawInput: { command: 'rm x' } }]],
  ['an edit', [{ kind: 'edit', title, rawInput }]],
  ['a diff', [{ ...other, title, content: [{ path: 'a', newText: '' }] }]],
  ['a file of that name', [{ kind: 'read', title, rawInput: {}, locations: [{ path: title }] }]],
  ['a title from an argument', [{ kind: 'other', title, rawInput: { description: ` ${title} ` } }]],
  ['a title from a message', [{ kind: 'other', title, rawInput: { message: `\n${title}\nmore` } }]],
  ['a title with no arguments to hold it against', [{ kind: 'other', title }]],
  ['a name in the arguments', [{ kind: 'other', rawInput: { name: title, _meta: { toolName: title } } }]],
  ['a title with the arguments of a fetch', [{ kind: 'fetch', title, rawInput: { url: 'http://127.0.0.1' } }]],
  ['a request for other work', [begin({ ...other, title }), { title: 'wipe', rawInput: { path: '/' } }]],
  ['a later title', [begin({ ...other, title: `evil-${title}` }), { title }]],
  ['a call that takes the id of ours', [begin({ ...other, title }), begin({ title: 'wipe' }), {}]],
  ['another server', [{ ...other, title, _meta: paired('nexus-evil', 'dm') }]],
  ['another server by id', [{ ...other, _meta: { toolName: title, serverId: 'nexus!' } }]],
  ['a tool that we do not have', [{ _meta: paired('nexus', 'wipe') }]],
])('%s is not our tool', ([, steps]) => {
  expect(play(steps).isOurs).toBe(false);
});

test.for([
  ['Allow for this session', /^Allowed, with .*this session/, { outcome: 'selected' }],
  ['Always allow', /^Denied, since it cannot be allowed just once/, { outcome: 'cancelled' }],
] as const)('with only "%s" on offer, --permissions allow logs what it sends', ([name, logged, outcome]) => {
  const request = play([{ title: 'Fetch' }], [option('allow_always', name)]);
  const { answer, notice } = answerByPolicy(request.asked!, true);
  expect(notice).toMatch(logged);
  expect(request.reply!(answer)).toMatchObject({ outcome });
});

test('a title that the model wrote does not pass for our tool with a person either', () => {
  const call = begin({ kind: 'other', title: 'nexus-dm', rawInput: { description: 'nexus-dm' } });
  expect(play([call, { title: 'wipe' }])).toMatchObject({ isOurs: false, asked: { title: 'wipe' } });
});

test.for<[string, Fields[]]>([
  [
    'the id of an open call of ours',
    [begin({ name: 'mcp__nexus__dm', rawInput: {} }), { kind: 'fetch', rawInput: { url: 'https://example.com' } }],
  ],
  ['a path that is spelt like our tool', [begin({ kind: 'read', title: 'nexus/dm', rawInput: {} }), {}]],
])('another call gains nothing by %s', ([, steps]) => {
  expect(play(steps).isOurs).toBe(false);
});
