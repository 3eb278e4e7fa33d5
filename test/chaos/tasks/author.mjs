// An ACP agent that does one job of jobs.ts. It knows only what its prompts have said, changes files with no help from
// git, and can be killed at any point. Its log, $HOME/authors.jsonl, is evidence for the judge.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { startMcp } from '../../support/stand-in/mcp-client.mjs';

const { HOME, NEXUS_SESSION_ID: agent } = process.env;
const [git] = process.argv.slice(2);
const MARKER = /^([<=>|])\1{6}/;
const THINK_MS = 200;
let session, mcp;

const send = (frame) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
const log = (event, details) =>
  appendFileSync(`${HOME}/authors.jsonl`, `${JSON.stringify({ pid: process.pid, agent, event, ...details })}\n`);
const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);

/** Whole or not at all, so that a torn file is never the author's doing. */
function write(file, lines) {
  const draft = `${HOME}/draft-${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, `${[...new Set(lines)].join('\n')}\n`);
  renameSync(draft, file);
}

/** Returns the lines of its own file, which gains one for each thing that it had to do. */
function work({ n, list, port, red, reviewed }, heard) {
  const notes = [...linesOf(`work/${n}`), `job ${n}`];
  const [isMended, hasMoved] = [heard.includes(`broken/${n} is broken`), heard.includes(`${port} is claimed twice`)];
  if (isMended) notes.push('mended');
  if (hasMoved) notes.push('moved');
  if (list && linesOf(list).some((line) => MARKER.test(line))) notes.push('resolved');
  write(`work/${n}`, notes);
  rmSync(`todo/${n}`, { force: true });
  if (list) write(list, [...linesOf(list).filter((line) => !MARKER.test(line)), `job ${n}`]);
  if (port) write(`ports/${n}`, [hasMoved ? `${port}-${n}` : port]);
  if (reviewed) write(`teams/${n}/nexus.toml`, [`# job ${n}`]);
  if (red && !isMended) write(`broken/${n}`, [`job ${n}`]);
  else rmSync(`broken/${n}`, { force: true });
  return linesOf(`work/${n}`);
}

async function takeTurn(prompt) {
  appendFileSync(session.file, `${prompt}\n`);
  const heard = readFileSync(session.file, 'utf8');
  const [, encoded] = /JOB ([\w-]+)/.exec(heard) ?? [];
  if (!encoded) return 'I have not been given a job.';
  const job = JSON.parse(Buffer.from(encoded, 'base64url').toString());
  const { n } = job;
  log('turn', { n, missing: job.after.filter((before) => !existsSync(`work/${before}`)) });
  say('Working.');
  const notes = work(job, heard);
  await delay(Math.random() * THINK_MS);
  const [server] = session.mcpServers;
  mcp ??= startMcp({ ...server, env: Object.fromEntries(server.env.map(({ name, value }) => [name, value])) });
  const answer = await (await mcp)('task_submit', { summary: notes.join(', ') });
  if (!/ is submitted as /.test(answer)) log('refused', { n, answer });
  else log('submitted', { n, notes, commit: execFileSync(git, ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim() });
  return answer;
}

function say(text) {
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text }, messageId: randomUUID() };
  send({ method: 'session/update', params: { sessionId: session.id, update } });
}

function open(id, { mcpServers }, isResumed) {
  session = { id, file: `${HOME}/conversation-${id}`, mcpServers };
  if (isResumed && !existsSync(session.file)) throw Object.assign(new Error('No such conversation'), { code: -32002 });
  return { sessionId: id };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true }, agentInfo: { name: 'author' } }),
  'session/new': (params) => open(randomUUID(), params, false),
  'session/load': (params) => open(params.sessionId, params, true),
  'session/cancel': () => {},
  async 'session/prompt'({ prompt }) {
    say(await takeTurn(prompt.map(({ text }) => text).join('\n')));
    return { stopReason: 'end_turn' };
  },
};

async function receive({ id, method, params }) {
  try {
    if (!methods[method]) throw Object.assign(new Error('Method not found'), { code: -32601 });
    const result = await methods[method](params);
    if (id !== undefined) send({ id, result });
  } catch ({ code, message }) {
    if (id !== undefined) send({ id, error: { code: Number(code) || -32603, message } });
  }
}

log('start');
createInterface({ input: process.stdin })
  .on('close', () => process.exit(0))
  .on('line', (line) => void receive(JSON.parse(line)));
