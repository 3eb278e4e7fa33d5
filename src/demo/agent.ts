// The demo's ACP agent. It is a script, not a model: it keeps one fact, asks a colleague, and does two tasks.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as z from 'zod';
import { linePeer } from '../transport/rpc.js';
import { EDITS } from './shop.js';

const mcpServer = z.object({
  command: z.string(),
  args: z.array(z.string()),
  env: z.array(z.object({ name: z.string(), value: z.string() })),
});
const opening = z.object({ sessionId: z.string().default(randomUUID), mcpServers: z.tuple([mcpServer]) });
const prompting = z.object({ prompt: z.tuple([z.object({ text: z.string() })], z.unknown()) });
const toolResult = z.object({ content: z.tuple([z.object({ text: z.string() })]) });

type Session = z.infer<typeof opening>;

const peer = linePeer(process.stdin, process.stdout);
void peer.closed.then(() => process.exit());
peer.handle('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }));
for (const method of ['session/new', 'session/load']) peer.handle(method, (params) => open(opening.parse(params)));

async function open(session: Session): Promise<object> {
  await withTools(session, (mcp) => mcp.listTools());
  peer.handle('session/prompt', async (params) => {
    const [, body = ''] = /<nexus [^>]*>(.*?)<\/nexus>/s.exec(prompting.parse(params).prompt[0].text) ?? [];
    update(session, {
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'text', text: await answer(session, body) },
    });
    return { stopReason: 'end_turn' };
  });
  return { sessionId: session.sessionId };
}

/** Its memory is a file named after the conversation, so only a real resume brings it back. */
async function answer(session: Session, body: string): Promise<string> {
  const edit = EDITS.find(({ cue }) => body.includes(cue));
  if (edit) return work(session, edit);
  const memory = `${session.sessionId}.txt`;
  const [, fact] = /^remember: (.*)/s.exec(body) ?? [];
  const [, colleague, question] = /^ask (\w+): (.*)/s.exec(body) ?? [];
  if (colleague && question) {
    const input = { to: colleague, message: question, wait: true };
    return `${colleague} says: "${await callTool(session, 'dm', `to ${colleague}: ${question}`, input)}"`;
  }
  if (!fact) return existsSync(memory) ? `I was told that ${readFileSync(memory, 'utf8')}.` : 'I was told nothing.';
  writeFileSync(memory, fact);
  return 'Noted.';
}

async function work(session: Session, { files, summary }: (typeof EDITS)[number]): Promise<string> {
  for (const [path, text] of Object.entries(files)) {
    writeFileSync(path, text);
    const call = { toolCallId: randomUUID(), name: 'write', title: path, status: 'completed' };
    update(session, { sessionUpdate: 'tool_call', ...call });
  }
  await callTool(session, 'task_submit', summary, { summary });
  return 'Submitted.';
}

async function callTool(
  session: Session,
  name: string,
  title: string,
  input: Record<string, unknown>,
): Promise<string> {
  const call = { toolCallId: randomUUID(), name, title, rawInput: input };
  update(session, { sessionUpdate: 'tool_call', ...call });
  const [{ text }] = toolResult.parse(
    await withTools(session, (mcp) => mcp.callTool({ name, arguments: input })),
  ).content;
  update(session, { sessionUpdate: 'tool_call_update', ...call, status: 'completed', rawOutput: text });
  return text;
}

async function withTools<T>(
  { mcpServers: [{ command, args, env }] }: Session,
  use: (mcp: Client) => Promise<T>,
): Promise<T> {
  const mcp = new Client({ name: 'scripted', version: '1' });
  await mcp.connect(
    new StdioClientTransport({ command, args, env: Object.fromEntries(env.map(({ name, value }) => [name, value])) }),
  );
  return use(mcp).finally(() => mcp.close());
}

function update({ sessionId }: Session, change: object): void {
  peer.notify('session/update', { sessionId, update: change });
}
