import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Nexus } from '../../src/client/nexus.js';
import { answerCalls } from '../../src/mcp/calls.js';
import { Stdio } from '../../src/mcp/stdio.js';
import { taskTools } from '../../src/mcp/task-tools.js';
import { said, tool, type Tool } from '../../src/mcp/tool.js';
import { mailTools } from '../../src/mcp/tools.js';
import { DUTY_TOOLS, MCP_ARGUMENTS } from '../../src/protocol/choices.js';
import { deferred } from '../../src/system/deferred.js';
import { hold, worldWith } from '../support/stand-in/install.js';

/** Every tool, on a client that fails with the arguments that it was given. */
function allTools() {
  const refuse = (...args: unknown[]) => {
    throw new Error(`reached with ${JSON.stringify(args)}`);
  };
  const nexus = new Proxy({}, { get: (_, key) => (key === 'calls' ? { call: refuse } : refuse) }) as Nexus;
  return [...mailTools(nexus), ...taskTools(nexus, Object.keys(DUTY_TOOLS))];
}

function talk(input: NodeJS.WritableStream, output: NodeJS.ReadableStream) {
  const lines = createInterface({ input: output })[Symbol.asyncIterator]();
  const write = (line: string) => void input.write(`${line}\n`);
  const send = (frame: object) => write(JSON.stringify({ jsonrpc: '2.0', ...frame }));
  const next = async () => JSON.parse((await lines.next()).value as string) as { result: CallToolResult };
  return { write, send, next };
}

async function serve(tools: Tool[]) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const { server } = new McpServer({ name: 'test', version: '1' });
  server.registerCapabilities({ tools: {} });
  answerCalls(server, tools, () => {});
  await server.connect(new Stdio(input, output));
  onTestFinished(() => server.close());
  return talk(input, output);
}

function waitingTool() {
  const [called, answer] = [deferred<AbortSignal>(), deferred<CallToolResult>()];
  const run = (_: object, signal: AbortSignal) => (called.resolve(signal), answer.promise);
  return { called, answer, tool: tool({ name: 'w', title: 'W', description: '', effect: 'reads', input: {}, run }) };
}

test('null for any optional argument is the same as leaving it out, and for a required one is refused', async () => {
  const { signal } = new AbortController();
  for (const each of allTools()) {
    const { properties = {}, required = [] } = each.listing.inputSchema;
    const given = Object.fromEntries(required.map((key) => [key, key === 'approve' ? true : 'x']));
    const nulls = Object.fromEntries(Object.keys(properties).map((key) => [key, null]));
    const result = await each.call({ ...nulls, ...given }, signal);
    expect(JSON.stringify(result)).toContain('reached with');
    expect(result).toEqual(await each.call(given, signal));
    if (required[0]) expect(JSON.stringify(await each.call(nulls, signal))).toContain(`at ${required[0]}`);
  }
});

test('the arguments by which a call is known as ours are those of the tools', () => {
  const names = allTools().flatMap(({ listing }) => Object.keys(listing.inputSchema.properties ?? {}));
  expect(new Set(names)).toEqual(MCP_ARGUMENTS);
});

test('each tool has a title and all four hints, and a schema of plain keywords', () => {
  const listings = allTools().map(({ listing }) => listing);
  const having = (hint: 'readOnlyHint' | 'idempotentHint') =>
    listings.filter(({ annotations }) => annotations![hint]).map(({ name }) => name);
  expect(having('readOnlyHint')).toEqual(['members', 'whoami', 'read_log', 'tasks']);
  expect(having('idempotentHint')).toEqual(['members', 'whoami', 'claim_name', 'read_log', 'tasks']);
  for (const { title, annotations, inputSchema } of listings) {
    expect(title).toMatch(/^[A-Z]/);
    expect(annotations).toMatchObject({ title, destructiveHint: false, openWorldHint: false });
    expect(Object.keys(inputSchema)).toEqual(['type', 'properties', 'required']);
    for (const property of Object.values(inputSchema.properties!)) {
      expect(property).toHaveProperty('type', expect.any(String));
      expect(['type', 'description', 'enum', 'items', 'minimum']).toEqual(
        expect.arrayContaining(Object.keys(property)),
      );
    }
  }
});

test('a call with a progress token gets rising progress until its result, and none after', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { called, answer, tool } = waitingTool();
  const { send, next } = await serve([tool]);
  send({ id: 1, method: 'tools/call', params: { name: 'w', _meta: { progressToken: 0 } } });
  await called.promise;
  vi.advanceTimersByTime(10_000);
  for (const progress of [5, 10])
    expect(await next()).toMatchObject({ method: 'notifications/progress', params: { progressToken: 0, progress } });
  answer.resolve(said('done'));
  expect(await next()).toEqual({ jsonrpc: '2.0', id: 1, result: said('done') });
  expect(vi.getTimerCount()).toBe(0);
});

test.each([0, 7, '7'])('cancelling request %j ends its wait, and it gets no reply', async (id) => {
  const { called, answer, tool } = waitingTool();
  const { send, next } = await serve([tool]);
  send({ id, method: 'tools/call', params: { name: 'w' } });
  const aborted = once(await called.promise, 'abort');
  send({ method: 'notifications/cancelled', params: { requestId: id, reason: null } });
  await aborted;
  answer.resolve(said('late'));
  send({ id: 'after', method: 'ping' });
  expect(await next()).toEqual({ jsonrpc: '2.0', id: 'after', result: {} });
});

test('each fault has its JSON-RPC error, a batch is answered as one, and the server goes on', async () => {
  const { write, send, next } = await serve(allTools());
  const faults: [line: string, id: number | null, code: number][] = [
    ['{"id":', null, -32700],
    ['[]', null, -32600],
    ['7', null, -32600],
    ['{"id":1,"method":"ping"}', 1, -32600],
    ['{"jsonrpc":"2.0","id":null,"method":"ping"}', null, -32600],
    ['{"jsonrpc":"2.0","id":2,"method":"resources/list"}', 2, -32601],
    ['{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"nope"}}', 3, -32602],
    ['{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"dm","arguments":"x"}}', 4, -32602],
    ['{"jsonrpc":"2.0","id":5,"method":"tools/list","params":{"cursor":"x"}}', 5, -32602],
  ];
  for (const [line, id, code] of faults) {
    write(line);
    expect(await next(), line).toMatchObject({ id, error: { code } });
  }
  send({ method: 'notifications/unknown', params: 7 });
  const batch = [{ id: 6, method: 'ping', params: null }, { method: 'notifications/initialized' }];
  write(JSON.stringify(batch.map((each) => ({ jsonrpc: '2.0', ...each }))));
  expect(await next()).toEqual([{ jsonrpc: '2.0', id: 6, result: {} }]);
});

test('nexus mcp agrees on a version, takes a call with no arguments, and ends with its input in a wait', async () => {
  const world = await worldWith('ada');
  const server = spawn(process.execPath, [world.nexusBin, 'mcp'], { env: world.env });
  const { send, next } = talk(server.stdin, server.stdout);
  const clientInfo = { name: 'test', version: '1' };
  send({ id: 0, method: 'initialize', params: { protocolVersion: '2024-11-05', capabilities: {}, clientInfo } });
  expect(await next()).toMatchObject({ id: 0, result: { protocolVersion: '2024-11-05', capabilities: { tools: {} } } });
  for (const params of [{}, { arguments: null, _meta: { progressToken: null } }]) {
    send({ id: Object.keys(params).length + 1, method: 'tools/call', params: { name: 'members', ...params } });
    expect(JSON.stringify((await next()).result.content)).toContain('ada');
  }
  const wait = { to: 'ada', message: hold(world).directive, wait: true };
  send({ id: 9, method: 'tools/call', params: { name: 'dm', arguments: wait } });
  await world.until('ada', 'busy');
  server.stdin.end();
  expect(await once(server, 'exit')).toEqual([0, null]);
});
