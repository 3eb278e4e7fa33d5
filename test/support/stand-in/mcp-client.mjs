import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** Starts a stdio MCP server, and resolves to a function that calls one of its tools and returns the text. */
export async function startMcp({ command, args, env }) {
  const server = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'ignore'] });
  const pending = new Map();
  let lastId = 0;
  createInterface({ input: server.stdout }).on('line', (line) => {
    const { id, method, result, error } = JSON.parse(line);
    if (method === 'ping') return send({ id, result: {} });
    pending.get(id)?.(result ?? { content: [{ text: error.message }] });
    pending.delete(id);
  });
  const send = (frame) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  const request = (method, params) =>
    new Promise((resolve) => {
      pending.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });
  const clientInfo = { name: 'stand-in', version: '1' };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  // The server relays no mail until its tools have been read, or three seconds have passed.
  await request('tools/list', {});
  return async (name, input) => (await request('tools/call', { name, arguments: input })).content[0].text;
}
