// A real `nexus web`, and a client for it that can say what no browser would.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { deferred } from '../../src/system/deferred.js';
import { parseJson } from '../../src/system/json.js';
import type { Lists, Receipt, Update } from '../../src/web/wire.js';
import type { World } from './world.js';

interface Fault {
  code: string;
  message: string;
}

export interface Ask {
  method?: string;
  headers?: OutgoingHttpHeaders;
  body?: string;
}

/** The path goes out as it is written. */
function open(port: number, path: string, { method, headers, body }: Ask) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    request({ host: '127.0.0.1', port, path, method, headers, agent: false }, resolve).on('error', reject).end(body);
  });
}

export async function ask<T = object>(port: number, path: string, given: Ask = {}) {
  const response = await open(port, path, given);
  const bytes = await buffer(response);
  const content = bytes.toString();
  const body = parseJson(content) as T & { error?: Fault };
  return { status: response.statusCode!, headers: response.headers, text: content, body, bytes: bytes.length };
}

export function bearer(secret: string) {
  return { authorization: `Bearer ${secret}` };
}

export function codeIn(link: string) {
  return new URLSearchParams(new URL(link).hash.slice(1)).get('pair')!;
}

/** What a paired page can do. Paths are under /api/. */
export function deviceAt(port: number, token: string) {
  const headers = bearer(token);
  return {
    token,
    get: <T = object>(path: string) => ask<T>(port, `/api/${path}`, { headers }),
    post: (action: string, body: unknown, key: string = randomUUID()) =>
      ask<Receipt>(port, `/api/${action}`, {
        method: 'POST',
        headers: { ...headers, 'idempotency-key': key },
        body: JSON.stringify(body),
      }),
    /** Resolves at the first frame, or when the stream ends without one. */
    events: async (after = '') => hear(await open(port, `/api/events?after=${encodeURIComponent(after)}`, { headers })),
  };
}

async function hear(response: IncomingMessage) {
  const lists: { [List in keyof Lists]: Record<string, Lists[List]> } = {
    agents: {},
    tasks: {},
    mail: {},
    receipts: {},
  };
  const stream = {
    frames: [] as Update[],
    /** As the frames so far leave them. */
    lists,
    cursor: undefined as string | undefined,
    error: undefined as Fault | undefined,
    hasEnded: false,
    close: () => void response.destroy(),
  };
  let isError = false;
  const begun = deferred();
  const end = () => ((stream.hasEnded = true), begun.resolve());
  response.on('close', end);
  createInterface(response)
    .on('error', end)
    .on('line', (line) => {
      if (line === 'event: error') isError = true;
      if (!line.startsWith('data: ')) return;
      if (isError) return void (stream.error = JSON.parse(line.slice(6)) as Fault);
      const update = JSON.parse(line.slice(6)) as Update;
      stream.frames.push(update);
      begun.resolve();
      stream.cursor = update.cursor ?? stream.cursor;
      for (const list of update.whole ?? []) lists[list] = {};
      for (const [list, changes] of Object.entries(update.changes ?? {})) {
        const items = Object.entries<unknown>({ ...lists[list as keyof Lists], ...changes });
        Object.assign(lists, { [list]: Object.fromEntries(items.filter(([, item]) => item)) });
      }
    });
  await begun.promise;
  return stream;
}

/** On a free port, unless the flags name one. It ends with the world, so `beforeAll` may call it. */
export async function serveWeb(world: World, ...flags: string[]) {
  const process = world.attempt(['web', '--json', ...(flags.includes('--port') ? [] : ['--port', '0']), ...flags]);
  const [line] = (await Promise.race([
    once(createInterface(process.stdout), 'line'),
    process.then(({ stderr }) => [stderr]),
  ])) as [string];
  const link = (parseJson(line) as { url?: string } | undefined)?.url;
  if (!link) throw new Error(`nexus web did not start: ${line}`);
  // With web.url, the link does not tell the port.
  const { port } = JSON.parse(readFileSync(join(world.nexusHome, 'run/web.json'), 'utf8')) as { port: number };
  const newLink = async () => (await (await world.client()).pairingLink()).url;
  return {
    port,
    origin: `http://127.0.0.1:${port}`,
    /** The pairing link that it printed, which `pair` leaves unused. */
    link,
    process,
    newLink,
    ask: <T = object>(path: string, given?: Ask) => ask<T>(port, path, given),
    async pair() {
      const headers = bearer(codeIn(await newLink()));
      const { body, text } = await ask<{ token: string }>(port, '/api/pair', { method: 'POST', headers });
      if (!body.token) throw new Error(`It did not pair: ${text}`);
      return deviceAt(port, body.token);
    },
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      process.kill(signal);
      return await process;
    },
  };
}

export type Web = Awaited<ReturnType<typeof serveWeb>>;
export type Paired = ReturnType<typeof deviceAt>;

/** The same, ended with the current test. */
export async function startWeb(world: World, ...flags: string[]) {
  const web = await serveWeb(world, ...flags);
  onTestFinished(async () => void (await web.stop()));
  return web;
}
