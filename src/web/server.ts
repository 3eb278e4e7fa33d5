// The server of the web page. It knows the daemon only by the public API.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Nexus } from '../client/nexus.js';
import { codeOf, messageOf, NexusError, traceOf } from '../protocol/errors.js';
import { deviceLine } from '../ui/web.js';
import { api } from './api.js';
import { limitConnections } from './connections.js';
import { Door, smallBodies, strictHeaders } from './door.js';
import { files } from './files.js';
import { Refusal, toRefusal } from './refusal.js';

const CONNECTIONS = 256;
const PATIENCE = { headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 5000 };

export interface WebOptions {
  /** Made `as` the web. */
  nexus: Nexus;
  port: number;
  /** As the settings have it now. */
  publicOrigin: () => string;
  onNotice: (text: string) => void;
}

export async function serveWeb(options: WebOptions): Promise<{ port: number; close(): void }> {
  const listener = getRequestListener(application(options).fetch);
  const server = createServer(PATIENCE, (request, response) => void listener(request, response));
  limitConnections(server, CONNECTIONS);
  await once(server.listen(options.port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${messageOf(error)})`;
    throw new NexusError('not_possible', `Port ${options.port} ${why}. Choose another with --port.`);
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}

function application({ nexus, publicOrigin, onNotice }: WebOptions): Hono {
  const app = new Hono();
  const door = new Door(nexus, publicOrigin);
  app.use(strictHeaders, door.ownPageOnly);
  app.use('/api/*', async (c, next) => {
    await next();
    c.header('Cache-Control', 'no-store');
  });

  // Here the code stands in for the token.
  app.post('/api/pair', async (c) => {
    const name = systemOf(c.req.header('user-agent') ?? '');
    const device = await door.trade(c, (code) => nexus.pairDevice(code, name));
    onNotice(deviceLine(device, 'paired'));
    return c.json({ token: device.token });
  });
  app.use('/api/*', door.pairedOnly, smallBodies);
  app.route('/api', api(nexus));
  app.route('/', files());

  app.notFound(() => {
    throw new Refusal(404, 'bad_usage', 'There is nothing at this address.');
  });
  app.onError((error, c) => {
    const { status, code, message } = toRefusal(error);
    if (code === 'internal' && !c.req.raw.signal.aborted) onNotice(traceOf(error));
    if (status === 401) c.header('WWW-Authenticate', 'Bearer');
    return c.json({ error: { code, message } }, status);
  });
  return app;
}

/** Enough to tell a person's devices apart. It is the browser's own word, and decides nothing. */
function systemOf(userAgent: string): string {
  return ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux'].find((name) => userAgent.includes(name)) ?? 'unknown';
}
