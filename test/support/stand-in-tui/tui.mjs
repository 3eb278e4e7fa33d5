// Plays Claude Code towards the headed bridge: hooks, transcript, status file, inbox and MCP server.
// It follows the directives of ../stand-in/script.mjs and writes the log of ../stand-in/log.mjs. Like the real
// model, it sees (and logs) a prompt just after the hook that confirms it.
//
// Its screen: the last lines of the conversation, "Allow <title>?" while it asks, "stand-in <columns>x<rows> <status>",
// and "> <draft>" between two rules. Enter submits the draft (/clear and /exit are commands) or approves.
// Esc cuts a turn or denies.
// Ctrl-C empties the draft, or exits if it is empty. Ctrl-Z leaves raw mode until SIGCONT, then shows "resumed".
//
// STAND_IN_HOLD_START=FILE   shows "starting" and stays in cooked mode, with no hook, until the file exists
// STAND_IN_TRUST=1           first shows "Do you trust this folder?", with no hook; Enter agrees and Esc exits
// STAND_IN_RUDE=1            takes the alternate screen and the mouse, and at SIGTERM leaves its terminal as it is
// STAND_IN_REPLY=TEXT        answers all agent mail with that text, through the reply tool
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { log } from '../stand-in/log.mjs';
import { startMcp } from '../stand-in/mcp-client.mjs';
import { untilFile } from '../stand-in/script.mjs';
import { Agent } from './agent.mjs';
import { Screen } from './screen.mjs';
import { Session } from './session.mjs';

const argv = process.argv.slice(2);
const option = (name) =>
  argv.flatMap((word, at) =>
    word === name ? argv[at + 1] : word.startsWith(`${name}=`) ? word.slice(name.length + 1) : [],
  )[0];

if (argv[0] === '--version') {
  console.log('0.0.0 (stand-in)');
  process.exit(0);
}
log('start', { argv, cwd: process.cwd() });

const resumeId = option('--resume');
const session = new Session(option('--plugin-dir'));
if (resumeId && !existsSync(session.transcriptOf(resumeId))) {
  console.error(`No conversation found with session ID: ${resumeId}`);
  process.exit(1);
}
if (process.env.STAND_IN_HOLD_START) {
  console.log('starting');
  await untilFile(process.env.STAND_IN_HOLD_START, new globalThis.AbortController().signal);
}

if (process.env.STAND_IN_RUDE) {
  process.stdout.write('\x1b[?1049h\x1b[?1000h');
  process.on('SIGTERM', () => process.kill(process.pid, 'SIGKILL'));
}
const screen = new Screen();
if (process.env.STAND_IN_TRUST && !(await screen.ask('Do you trust this folder?'))) process.exit(1);

// One that is started by hand has neither hooks nor tools.
const tools = option('--mcp-config');
const agent = new Agent(session, screen, tools && startMcp(JSON.parse(readFileSync(tools, 'utf8')).mcpServers.nexus));
await session.listen((text, priority) => agent.receive(text, priority));
agent.setStatus('idle');
session.open(resumeId ?? option('--session-id') ?? randomUUID(), resumeId ? 'resume' : 'startup');

screen.onEscape = () => agent.escape();
screen.onSubmit = (text) => {
  if (text === '/exit') process.exit(0);
  if (text !== '/clear') return agent.receive(text, 'next');
  session.open(randomUUID(), 'clear');
  session.write({ type: 'user', message: { content: '<command-name>/clear</command-name>' } });
};
const [prompt] = argv.includes('--') ? argv.slice(argv.indexOf('--') + 1) : [];
if (prompt) agent.receive(prompt.trimEnd(), 'next');
