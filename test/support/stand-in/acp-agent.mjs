// An ACP agent that follows the directives of script.mjs, and a few of its own:
//   [[flood MEGABYTES]]  stream that much text       [[garbage]]  write lines that are not ACP
//   [[endless]]  write one line without end          [[plan]]  [[edit PATH]]  report a plan, an edit
//   [[guarded COMMAND]]  ask for approval, and then run it
//   [[question]]  ask two questions, and say the reply   [[propose LINES]]  put a plan up for review
//   [[fail CODE TEXT]]  end the turn with that error
//   [[frames FILE]]  send that JSON list of updates and requests, all at once, and wait for the answers
// STAND_IN_REPLY makes it answer all agent mail with that text, through the reply tool.
// STAND_IN_FORKS makes it offer session/fork.
// STAND_IN_SCRIPT names a file whose directives it follows in place of the prompt's. There, {{PATTERN}} stands for that
// pattern's first group in the prompt.
// STAND_IN_TOOLS is "read" to start the MCP server with the session, "ignored" for never, or a file that names it.
import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { log } from './log.mjs';
import { startMcp } from './mcp-client.mjs';
import { readScript, untilFile, work } from './script.mjs';

const conversations = `${process.env.HOME}/conversations`;
const pending = new Map();
let lastId = 0;
let session, mcp, turn;

const send = (frame) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
const update = (sessionUpdate, fields) =>
  send({ method: 'session/update', params: { sessionId: session.id, update: { sessionUpdate, ...fields } } });
const say = (text) => update('agent_message_chunk', { content: { type: 'text', text }, messageId: randomUUID() });
const refusal = (code, message, data) => Object.assign(new Error(message), { code, data });

function askClient(method, params) {
  send({ id: ++lastId, method, params: { sessionId: session.id, ...params } });
  return new Promise((resolve) => pending.set(lastId, resolve));
}

async function askPermission(toolCall) {
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
    optionId: `${kind}!`,
    kind,
    name: kind === 'allow_always' && toolCall.title?.startsWith('grant') ? 'Allow for this session' : kind,
  }));
  const params = { toolCall: { toolCallId: randomUUID(), ...toolCall }, options };
  const { outcome } = await askClient('session/request_permission', params);
  const allowed = outcome.optionId?.startsWith('allow') ?? false;
  log('approval', { allowed, option: outcome.optionId });
  say(allowed ? 'allowed' : 'denied');
  return allowed;
}

function loadTools() {
  const { STAND_IN_TOOLS: route = 'read' } = process.env;
  if (route === 'ignored') return () => 'There is no such tool.';
  if (route !== 'read') return startMcp(JSON.parse(readFileSync(route, 'utf8')).mcpServers.nexus);
  const [server] = session.mcpServers;
  return startMcp({ ...server, env: Object.fromEntries(server.env.map((each) => [each.name, each.value])) });
}

async function callTool(name, input) {
  return (await (mcp ??= loadTools()))(name, input);
}

/** A server for each agent would slow every test. So by default it leaves the server's mark, and starts it at need. */
function openTools() {
  const { STAND_IN_TOOLS, NEXUS_HOME, NEXUS_SESSION_ID, NEXUS_RUNTIME } = process.env;
  const runtime = `${NEXUS_HOME}/agents/${NEXUS_SESSION_ID}/${NEXUS_RUNTIME}`;
  if (STAND_IN_TOOLS) mcp ??= loadTools();
  else if (existsSync(runtime)) writeFileSync(`${runtime}/tools-read`, '', { mode: 0o600 });
}

const verbs = {
  say,
  think: (text) => update('agent_thought_chunk', { content: { type: 'text', text } }),
  work,
  silent: untilFile,
  hold: (file, signal) => (say('holding'), untilFile(file, signal)),
  history: () => say(readFileSync(session.file, 'utf8').split('\n').slice(0, -2).map(JSON.parse).join('\n')),
  exit: (code) => (console.error('last words'), process.exit(Number(code))),
  limit: (file) =>
    (!file || existsSync(file)) && Promise.reject(refusal(-32603, 'Usage limit', { errorKind: 'rate_limit' })),
  cost: (amount) => update('usage_update', { used: 1, size: 9, cost: { amount: Number(amount), currency: 'USD' } }),
  fail(argument) {
    const [, code, message] = /^(\S*) ?(.*)$/s.exec(argument);
    return Promise.reject(refusal(Number(code || -32603), message || 'The provider is down'));
  },
  plan: () => update('plan', { entries: [{ content: 'first', status: 'completed' }, { content: 'second' }] }),
  garbage: () => process.stdout.write('not json\n[1]\nnull\n{"jsonrpc":"2.0","method":"session/update"}\n\xff\0\n'),
  endless: () => new Promise(() => process.stdout.write('x'.repeat(40 << 20))),
  flood(megabytes) {
    const content = { type: 'text', text: 'x'.repeat(1 << 16) };
    for (let sent = 0; sent < megabytes * 16; sent++) update('agent_message_chunk', { content });
  },
  edit(path) {
    const content = [{ type: 'diff', path, oldText: 'one\ntwo\n', newText: 'one\nthree\n' }];
    update('tool_call', { toolCallId: randomUUID(), title: 'Edit', kind: 'edit', status: 'completed', content });
  },
  async shell(command, signal) {
    const toolCallId = randomUUID();
    update('tool_call', { toolCallId, title: 'Run', kind: 'execute', status: 'in_progress', rawInput: { command } });
    const [error, text] = await new Promise((done) => exec(command, { signal }, (e, out, err) => done([e, out + err])));
    const content = [{ type: 'content', content: { type: 'text', text } }];
    update('tool_call_update', { toolCallId, status: error ? 'failed' : 'completed', content });
  },
  async guarded(command, signal) {
    if (await askPermission({ title: 'Run', kind: 'execute', rawInput: { command } }))
      await verbs.shell(command, signal);
  },
  ask: (title) => askPermission({ title }),
  propose(lines) {
    const plan = Array.from({ length: Number(lines) }, (_, index) => `Step ${index + 1}.`).join('\n');
    return askPermission({ title: 'Ready?', kind: 'switch_mode', rawInput: { plan } });
  },
  async question() {
    const properties = {
      store: { type: 'string', description: 'Which store?', enum: ['Redis', 'Postgres'] },
      store_other: { type: 'string' },
      checks: { type: 'array', description: 'Which checks?', items: { enum: ['lint', 'unit', 'e2e'] } },
    };
    const requestedSchema = { type: 'object', properties, required: ['checks'] };
    const { action, content } = await askClient('elicitation/create', { mode: 'form', message: '', requestedSchema });
    say(content ? JSON.stringify(content) : action);
  },
  frames(file) {
    const frames = JSON.parse(readFileSync(file, 'utf8'));
    return Promise.all(
      frames.map(({ method, ...fields }) =>
        method ? askClient(method, fields) : update(fields.sessionUpdate, fields),
      ),
    );
  },
  async mcp(argument) {
    const [, name, input] = /^(\w+) ?(.*)$/s.exec(argument);
    update('agent_thought_chunk', { content: { type: 'text', text: `calling ${name}` } });
    say(await callTool(name, JSON.parse(input || '{}')));
  },
};

function open(id, { mcpServers }, resumed) {
  mkdirSync(conversations, { recursive: true });
  session = { id, file: `${conversations}/${id}`, mcpServers };
  if (resumed && !existsSync(session.file)) throw refusal(-32002, 'No such conversation');
  log('conversation', { id, resumed, mcpServers });
  openTools();
  if (resumed) say('a replay of earlier turns');
  return { sessionId: id };
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, sessionCapabilities: { fork: process.env.STAND_IN_FORKS && {} } },
    agentInfo: { name: 'stand-in' },
  }),
  'session/fork'(params) {
    const id = randomUUID();
    copyFileSync(`${conversations}/${params.sessionId}`, `${conversations}/${id}`);
    return open(id, params, false);
  },
  'session/new': (params) => open(randomUUID(), params, false),
  'session/load': (params) => open(params.sessionId, params, true),
  'session/cancel': () => turn?.abort(),
  async 'session/prompt'({ prompt }) {
    const [text, primer] = prompt.map((block) => block.text);
    log('prompt', { text, primer });
    appendFileSync(session.file, `${JSON.stringify(text)}\n`);
    const { signal } = (turn = new AbortController());
    const { STAND_IN_REPLY: message, STAND_IN_SCRIPT: file } = process.env;
    const quoted = (_, pattern) => new RegExp(pattern).exec(`${text}\n${primer}`)?.[1];
    const script = readScript(file ? readFileSync(file, 'utf8').replace(/\{\{(.*?)\}\}/g, quoted) : text);
    const reply = [{ verb: 'mcp', argument: `reply ${JSON.stringify({ message, timing: 'yield_turn' })}` }];
    try {
      for (const { verb, argument } of message && text.includes('kind="agent"') ? reply : script) {
        if (!signal.aborted) await verbs[verb](argument, signal);
      }
    } catch (error) {
      log('turn_end', { outcome: 'failed' });
      throw error;
    }
    log('turn_end', { outcome: signal.aborted ? 'interrupted' : 'completed' });
    return { stopReason: signal.aborted ? 'cancelled' : 'end_turn', usage: { inputTokens: 100, outputTokens: 20 } };
  },
};

async function receive({ id, method, params, result }) {
  if (!method) return pending.get(id)?.(result);
  try {
    if (!methods[method]) throw refusal(-32601, 'Method not found');
    const answer = await methods[method](params);
    if (id !== undefined) send({ id, result: answer });
  } catch ({ code, message, data }) {
    if (id !== undefined) send({ id, error: { code: Number(code) || -32603, message, data } });
  }
}

log('start', { argv: process.argv.slice(2), cwd: process.cwd() });
createInterface({ input: process.stdin })
  .on('close', () => process.exit(0))
  .on('line', (line) => void receive(JSON.parse(line)));
