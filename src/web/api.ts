// What is under /api/, for a device that the door has let in.
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import * as z from 'zod';
import type { Nexus } from '../client/nexus.js';
import { NexusError } from '../protocol/errors.js';
import type { Row } from '../protocol/row.js';
import { parseJson } from '../system/json.js';
import { ACTIONS } from './actions.js';
import type { Admitted } from './door.js';
import { Feed } from './feed.js';
import { Once } from './once.js';
import { toRefusal } from './refusal.js';
import { pageAgent, pageRow, pageTask } from './views.js';
import type { Turns } from './wire.js';

const TURNS = 5;
const ROWS = 150;
const STREAMS_A_DEVICE = 8;
const actionKey = z.string('An action needs an Idempotency-Key header.').regex(/^[\w-]{8,64}$/);

export function api(nexus: Nexus): Hono<Admitted> {
  const app = new Hono<Admitted>();
  const once = new Once();
  /** The device of each open stream, oldest first. */
  const streams = new Map<AbortController, string>();

  app.get('/agents', async (c) => c.json((await nexus.members()).map(pageAgent)));
  app.get('/agents/:id/turns', async (c) => c.json(await lastTurns(nexus, c.req.param('id'))));
  app.get('/checkouts', async (c) => c.json(await nexus.checkouts()));
  app.get('/tasks/:id', async (c) => c.json(pageTask(await nexus.task(c.req.param('id')))));
  app.get('/tasks/:id/diff', async (c) => c.json(await nexus.diff(c.req.param('id'))));

  app.get('/events', (c) => {
    // Its stream would go unread, and take the place of one that a page reads.
    if (c.req.method === 'HEAD') return c.body(null);
    const { id, token } = c.var.device;
    const gone = new AbortController();
    // The oldest gives way, since a phone that has lost its signal closes nothing.
    const own = [...streams.set(gone, id)].filter(([, device]) => device === id);
    for (const [stream] of own.slice(0, -STREAMS_A_DEVICE)) stream.abort();
    c.header('X-Accel-Buffering', 'no');
    return streamSSE(c, async (stream) => {
      stream.onAbort(() => gone.abort());
      try {
        await new Feed(nexus, token, AbortSignal.any([gone.signal, c.req.raw.signal])).run(
          c.req.query('after') || undefined,
          (update) => stream.writeSSE({ data: JSON.stringify(update) }),
        );
      } catch (error) {
        const { code, message } = toRefusal(error);
        await stream.writeSSE({ event: 'error', data: JSON.stringify({ code, message }) });
      } finally {
        streams.delete(gone);
      }
    });
  });

  for (const [name, act] of Object.entries(ACTIONS)) {
    app.post(`/${name}`, async (c) => {
      const key = `${c.var.device.id}:${actionKey.parse(c.req.header('idempotency-key'))}`;
      const text = await c.req.text();
      const body = parseJson(text);
      if (body === undefined) throw new NexusError('bad_usage', 'The body is not JSON.');
      return c.json(await once.run(key, `${name} ${text}`, () => act(nexus, body, key)));
    });
  }
  return app;
}

async function lastTurns(nexus: Nexus, agent: string): Promise<Turns> {
  const rows: Row[] = [];
  let isCut = false;
  for await (const row of nexus.log(agent, { turns: TURNS, peek: true })) {
    if (rows.push(...pageRow(row)) > ROWS) isCut = Boolean(rows.shift());
  }
  return { rows, isCut: isCut || (rows[0]?.turn ?? 0) > 1 };
}
