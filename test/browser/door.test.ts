import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { launchOptions } from '../support/browser.js';
import { codeIn } from '../support/web.js';
import { Site } from './site.js';
import { card, field, gone, heading, openTab, pair, press, sees, untilLink, visit } from './visit.js';

const site = new Site('--host-resolver-rules=MAP rebound.test 127.0.0.1');
const deviceCount = async () => (await site.nexus.devices()).length;

test('a link pairs once, and its code leaves the address bar and the history', async () => {
  const { link, origin } = site.web;
  const page = await pair(site.browser, link);
  const { entries } = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory');
  expect([page.url(), entries.map(({ url }) => url)]).toEqual([`${origin}/`, ['about:blank', `${origin}/`]]);
  expect(await page.context().cookies()).toEqual([]);

  const late = await visit(site.browser, link);
  await sees(late.getByRole('alert'), /used/);
  expect([late.url(), await deviceCount()]).toEqual([`${origin}/`, 1]);

  await field(late).fill(` ${await site.web.newLink()} `);
  await press(late, 'Pair');
  await untilLink(late, 'Live');
  expect(await deviceCount()).toBe(2);
});

test('a paired browser that opens another link stays one device, until it is revoked', async () => {
  await site.nexus.register('secret-name');
  const before = new Set((await site.nexus.devices()).map(({ id }) => id));
  const page = await site.open();
  await page.goto(await site.web.newLink());
  await expect.poll(() => page.url()).toBe(`${site.web.origin}/`);
  await sees(page, 'secret-name');
  const added = (await site.nexus.devices()).filter(({ id }) => !before.has(id));
  expect(added).toHaveLength(1);

  await site.nexus.revokeDevice(added[0]!.id);

  await heading(page, 'Pair this browser').waitFor();
  expect(await page.content()).not.toContain('secret-name');
  expect(await page.evaluate('localStorage.token')).toBeUndefined();
});

test("an alert's link opens its request, and later says that it is settled", async () => {
  const { world, web, nexus } = site;
  const heard = join(world.root, 'heard');
  const settings = `[web]\nurl = "${web.origin}"\n[alerts]\ncommand = 'echo "$NEXUS_ALERT_URL" >> ${heard}'\n`;
  world.write(join(world.nexusHome, 'config.toml'), settings);
  onTestFinished(() => void world.write(join(world.nexusHome, 'config.toml'), ''));
  await site.start('ann', '[[guarded make deploy]]');
  const links = () => (existsSync(heard) ? readFileSync(heard, 'utf8').split('\n').slice(0, -1) : []);
  const page = await site.open();
  await expect.poll(links).toHaveLength(1);

  await page.goto('about:blank');
  await page.goto(links()[0]!);

  await heading(page, 'ann').waitFor();
  await card(page, 'make deploy').waitFor();
  await nexus.deny('ann');
  await gone(card(page, 'make deploy'));
  await sees(page, 'has been settled');
});

test('a page on another port of this host cannot read, post or frame, even with a token', async () => {
  const { origin } = site.web;
  const other = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<p>A dev server'));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  const page = await openTab(site.browser);
  await page.goto(await site.web.newLink());
  await untilLink(page, 'Live');
  const token = await page.evaluate<string>('localStorage.token');
  const asks = (path: string, init: object) =>
    page.evaluate(`fetch('${origin}${path}', ${JSON.stringify(init)}).then((r) => r.status, (error) => error.name)`);
  const headers = { authorization: `Bearer ${token}`, 'idempotency-key': 'from-elsewhere' };
  const post = { method: 'POST', headers, body: JSON.stringify({ agent: 'ann', text: 'From elsewhere.' }) };
  expect(await asks('/api/agents', { headers })).toBe(200);
  const messages = (await site.nexus.messages()).length;

  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);

  expect(await page.evaluate('[localStorage.length, document.cookie]')).toEqual([0, '']);
  expect([await asks('/', {}), await asks('/api/agents', { headers }), await asks('/api/reply', post)]).toEqual(
    Array(3).fill('TypeError'),
  );
  // A form needs no permission to be sent.
  const posted = page.waitForResponse(`${origin}/api/reply`);
  await page.evaluate(`document.body.innerHTML = '<iframe name="out"></iframe><form target="out" method="post" action="${origin}/api/reply">';
    document.forms[0].submit()`);
  expect((await posted).status()).toBe(403);
  const framed = page.waitForEvent('requestfailed', (request) => request.url() === `${origin}/`);
  await page.evaluate(`document.body.innerHTML = '<iframe src="${origin}/"></iframe>'`);
  expect((await framed).failure()?.errorText).toBe('net::ERR_BLOCKED_BY_RESPONSE');
  expect(await site.nexus.messages()).toHaveLength(messages);
});

test('a foreign name that resolves to loopback gets neither the page nor a token', async () => {
  const link = await site.web.newLink();
  // A rebinding page was loaded from elsewhere, so no policy of ours holds its script back.
  const page = await openTab(site.browser, { bypassCSP: true });

  const response = await page.goto(link.replace('127.0.0.1', 'rebound.test'));

  expect([response!.status(), await response!.text()]).toEqual([403, expect.stringContaining('under this name')]);
  const init = JSON.stringify({ method: 'POST', headers: { authorization: `Bearer ${codeIn(link)}` } });
  expect(await page.evaluate(`fetch('/api/pair', ${init}).then(({ status }) => status)`)).toBe(403);
  await pair(site.browser, link);
});

test('Chromium finds it installable, and all that it loads is under 100 KB', async () => {
  // Nothing can be installed from a private window.
  const context = await chromium.launchPersistentContext(site.world.directory('profile'), launchOptions());
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  const obstacles = async () => (await devtools.send('Page.getInstallabilityErrors')).installabilityErrors;
  const paths = new Set(['/manifest.webmanifest', '/icon.png']);
  page.on('request', (request) => paths.add(new URL(request.url()).pathname));
  expect(await obstacles()).not.toEqual([]);

  await page.goto(await site.web.newLink());
  await untilLink(page, 'Live');

  expect(await obstacles()).toEqual([]);
  let bytes = 0;
  for (const path of [...paths].filter((each) => !each.startsWith('/api/'))) {
    const { status, bytes: more } = await site.web.ask(path, { headers: { 'accept-encoding': 'gzip' } });
    expect(status, path).toBe(200);
    bytes += more;
  }
  expect([...paths]).toEqual(expect.arrayContaining(['/', '/page.js', '/page.css']));
  expect(bytes).toBeLessThan(100_000);
});
