// The page's own files. They hold no data, so they need no token.
import { readdirSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { etag } from 'hono/etag';
import { getMimeType } from 'hono/utils/mime';
import { distPath } from '../install/build.js';

/** They are read at once, so that an upgrade cannot give this server another's page, and no request names a path. */
export function files(): Hono {
  const app = new Hono();
  for (const name of readdirSync(distPath('page'))) {
    const content = readFileSync(distPath('page', name));
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain', 'Cache-Control': 'no-cache' };
    app.get(name === 'index.html' ? '/' : `/${name}`, compress(), etag(), (c) => c.body(content, 200, headers));
  }
  return app;
}
