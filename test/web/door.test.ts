import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Device } from '../../src/protocol/web.js';
import { listeningPorts } from '../../src/system/open-files.js';
import { ACTIONS } from '../../src/web/actions.js';
import { bearer, codeIn, deviceAt, serveWeb, type Ask, type Paired, type Web } from '../support/web.js';
import { World } from '../support/world.js';

const world = new World();
let web: Web;
let phone: Paired;

beforeAll(async () => {
  web = await serveWeb(world);
  phone = await web.pair();
});
afterAll(() => world.close());

const statusOf = async (path: string, given?: Ask) => (await web.ask(path, given)).status;
const statusWith = (headers: Ask['headers']) =>
  statusOf('/api/agents', { headers: { ...bearer(phone.token), ...headers } });
const trade = (code: string, headers?: Ask['headers']) =>
  web.ask<{ token: string }>('/api/pair', { method: 'POST', headers: { ...bearer(code), ...headers } });
const configure = (text: string) => world.write(join(world.nexusHome, 'config.toml'), text);

test('only the server listens, and only on 127.0.0.1', async () => {
  const { pid } = await world.json<{ pid: number }>('daemon', 'status');
  expect([listeningPorts(pid).own, listeningPorts(web.process.pid!).own]).toEqual([[], [web.port]]);
  if (process.platform === 'linux') {
    const port = web.port.toString(16).toUpperCase().padStart(4, '0');
    expect(readFileSync('/proc/net/tcp', 'utf8')).toContain(` 0100007F:${port} 00000000:0000 0A `);
  } else {
    const { stdout } = await world.run('lsof', ['-nP', '-a', '-p', String(web.process.pid), '-sTCP:LISTEN', '-iTCP']);
    expect(stdout).toContain(` 127.0.0.1:${web.port} `);
  }
});

test('without a token, all under /api/ is 401, however often it is asked', async () => {
  const reads = ['', '/', '/agents', '/agents/a/turns', '/checkouts', '/tasks/t_1', '/tasks/t_1/diff', '/events'];
  const paths = [...reads, '/pair', '/no/such', ...Object.keys(ACTIONS).map((name) => `/${name}`)];
  for (const method of ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']) {
    for (const path of paths) {
      const { status, headers } = await web.ask(`/api${path}`, { method });
      expect([status, headers['www-authenticate']], `${method} ${path}`).toEqual([401, 'Bearer']);
    }
  }
});

test('nothing stands in for the bearer token of a device', async () => {
  const { token } = phone;
  const program = await (await world.client()).register('script');
  const tries: Ask['headers'][] = [
    bearer(program.token),
    bearer(codeIn(await web.newLink())),
    bearer(token.slice(0, -1)),
    bearer(`${token} ${token}`),
    { authorization: token },
    { authorization: `Basic ${btoa(`me:${token}`)}` },
    { cookie: `token=${token}; Authorization=Bearer ${token}` },
    { 'x-forwarded-for': '127.0.0.1', 'tailscale-user-login': 'me' },
  ];
  for (const headers of tries) expect(await statusOf('/api/agents', { headers }), JSON.stringify(headers)).toBe(401);
  expect(await statusOf(`/api/events?token=${token}&access_token=${token}`)).toBe(401);
  expect((await trade(token)).status).toBe(401);
  expect(await statusWith({ authorization: `bearer ${token}` })).toBe(200);
});

test('a code is in the fragment, and works once, also in a race', async () => {
  expect(web.link).toMatch(new RegExp(`^${web.origin}/#pair=\\w{16}$`));
  const code = codeIn(web.link);
  expect((await trade(code, { origin: 'http://evil.example' })).status).toBe(403);
  const answers = await Promise.all([1, 2, 3, 4].map(() => trade(code, { 'user-agent': 'Mozilla/5.0 (iPhone; Mac)' })));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401]);
  const { token } = answers.find(({ status }) => status === 200)!.body;
  expect((await deviceAt(web.port, token).get('agents')).status).toBe(200);
  expect(await world.nexus('web', 'devices')).toMatch(/d_\w+ +iPhone/);

  const kept = Object.values(world.files(world.root)).join() + (await world.nexus('web', 'devices', '--json'));
  expect(kept).toContain('Paired the device');
  expect([code, token, phone.token].filter((secret) => kept.includes(secret))).toEqual([]);
});

test('a name that is not ours is refused, whatever a proxy says', async () => {
  const own = `localhost:${web.port}`;
  for (const host of ['evil.example', `evil.example:${web.port}`, 'localhost.evil.example', '127.0.0.1.evil.example']) {
    const headers = { host, origin: `http://${host}`, 'x-forwarded-host': own, forwarded: `host=${own}` };
    expect([await statusWith({ host }), await statusWith(headers)], host).toEqual([403, 403]);
    expect([await statusOf('/', { headers: { host } }), (await trade('any', { host })).status]).toEqual([403, 403]);
  }
  for (const host of [own, 'localhost:9000', '[::1]:9000'])
    expect(await statusWith({ host, origin: `http://${host}` }), host).toBe(200);
});

test('another origin is refused, also one on this host', async () => {
  for (const origin of ['null', '', 'http://evil.example', 'http://127.0.0.1:3000', `https://127.0.0.1:${web.port}`])
    expect(await statusWith({ origin, 'x-forwarded-host': origin.replace(/.*\//, '') }), origin).toBe(403);
  expect(await statusWith({ 'sec-fetch-site': 'same-site' })).toBe(403);
  expect(await statusWith({ origin: web.origin, 'sec-fetch-site': 'same-origin' })).toBe(200);
  expect(await statusOf('/', { headers: { 'sec-fetch-site': 'cross-site' } })).toBe(200);
});

test('web.url holds from the moment that it is set, changed or removed, and is no login', async () => {
  const through = (host: string) => statusWith({ host, origin: `https://${host}` });
  const both = async () => [await through('one.example'), await through('two.example:8443')];
  configure('[web]\nurl = "https://One.example/"');
  expect(await both()).toEqual([200, 403]);
  expect(await web.newLink()).toMatch(/^https:\/\/one\.example\/#pair=/);
  expect(await statusOf('/api/agents', { headers: { host: 'one.example' } })).toBe(401);
  // As behind a proxy that rewrites the host.
  expect(await statusWith({ origin: 'https://one.example' })).toBe(200);
  expect(await statusWith({ host: 'one.example', origin: 'http://one.example' })).toBe(403);
  configure('[web]\nurl = "https://two.example:8443"');
  expect(await both()).toEqual([403, 200]);
  configure('[web]\nurl = "https://one.example/nexus"');
  expect(await both()).toEqual([403, 200]);
  configure('');
  expect(await both()).toEqual([403, 403]);
  expect(await web.newLink()).toContain(web.origin);
});

test('each answer has the strict policy, and none a cookie or a CORS header', async () => {
  const preflight = { origin: 'http://localhost:3000', 'access-control-request-method': 'POST' };
  const pages = [await web.ask('/'), await web.ask('/nowhere')];
  const data = [await phone.get('agents'), await web.ask('/api/agents'), await trade(codeIn(await web.newLink()))];
  const refused = await web.ask('/api/reply', { method: 'OPTIONS', headers: preflight });
  const answers = [...pages, ...data, refused];
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 200, 401, 200, 403]);
  for (const { headers } of answers) {
    expect(Object.keys(headers).filter((name) => /^access-control|cookie/.test(name))).toEqual([]);
    expect(headers).toMatchObject({ 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' });
    const policy = String(headers['content-security-policy']);
    expect(policy).toMatch(/default-src 'none'.*script-src 'self';.*img-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
  }
  for (const { headers } of data) expect(headers['cache-control']).toBe('no-store');
});

test('an odd path gives neither data nor a file', async () => {
  const ofData = ['/%61pi/agents', '/x/../api/agents', '/api/../api/agents', '/api/agents/', '/api/%', '/api//agents'];
  for (const path of [...ofData, `${web.origin}/api/agents`]) expect(await statusOf(path), path).toBe(401);
  for (const path of [
    '//api/agents',
    '/API/agents',
    '/api%2fagents',
    '/../web.js',
    '/%2e%2e/%2e%2e/package.json',
    '/%00',
  ])
    expect([400, 404], path).toContain(await statusOf(path));
  for (const path of ['agents/%00/turns', 'agents/..%2f..%2fdevices.json/turns', 'agents/%/turns', 'tasks/__proto__'])
    expect([400, 404], path).toContain((await phone.get(path)).status);
  expect((await phone.get('tasks/script/diff')).status).toBe(403);
  expect((await phone.post('constructor', {})).status).toBe(404);
});

test('a body is limited in size whether or not it says its length, and must be the JSON of its action', async () => {
  const post = (body: string, headers?: Ask['headers']) =>
    web.ask('/api/mark-read', {
      method: 'POST',
      headers: { ...bearer(phone.token), 'idempotency-key': crypto.randomUUID(), ...headers },
      body,
    });
  const padded = (size: number) => '{"ids":[]}'.padEnd(size);
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    expect((await post(padded(512 * 1024), headers)).status).toBe(200);
    expect(await post(padded(512 * 1024 + 1), headers)).toMatchObject({
      status: 413,
      body: { error: { code: 'over_limit' } },
    });
  }
  for (const body of ['', '{', 'null', '[]', '{"ids":"all"}', '{"ids":[],"more":1}', `{"ids":["${'m'.repeat(100)}"]}`])
    expect((await post(body)).status, body).toBe(400);
  expect((await post('{"ids":[]}', { 'idempotency-key': '' })).status).toBe(400);
  expect(await statusWith({ 'x-padding': 'x'.repeat(20_000) })).toBe(431);
});

test('revoking a device ends its open stream, and no other', async () => {
  const lost = await web.pair();
  const [stream, other] = [await lost.events(), await phone.events()];
  const { id } = (await world.json<Device[]>('web', 'devices')).at(-1)!;
  expect(await world.nexus('web', 'devices', '--revoke', id)).toContain(`${id} (unknown) is revoked`);
  await expect.poll(() => stream).toMatchObject({ hasEnded: true, error: { code: 'bad_token' } });
  expect([(await lost.get('agents')).status, other.hasEnded]).toEqual([401, false]);
  expect(await world.failure(['web', 'devices', '--revoke', id])).toMatchObject({ code: 'no_such_device' });
  other.close();
});

test('each device has a rate of its own', async () => {
  const eager = await web.pair();
  const answers = await Promise.all(Array.from({ length: 121 }, () => eager.post('mark-read', { ids: [] })));
  const refused = answers.filter(({ status }) => status !== 200);
  expect(refused).toMatchObject([
    { status: 429, headers: { 'retry-after': expect.stringMatching(/^\d+$/) as string } },
  ]);
  expect([(await eager.get('agents')).status, (await phone.post('mark-read', { ids: [] })).status]).toEqual([200, 200]);
});

// Last, since it uses up the rate of strangers.
test("a stranger's guesses and silent connections shut nobody else out", async () => {
  const stream = await phone.events();
  const guesses = await Promise.all(Array.from({ length: 61 }, (_, index) => trade(`guess${index}`)));
  expect(new Set(guesses.map(({ status }) => status))).toEqual(new Set([401, 429]));
  const silent = Array.from({ length: 300 }, () => connect(web.port, '127.0.0.1').resume());
  onTestFinished(() => silent.forEach((socket) => socket.destroy()));
  await expect.poll(() => silent.filter(({ closed }) => closed).length).toBeGreaterThan(300 - 256);

  expect([(await phone.get('agents')).status, await statusOf('/api/agents')]).toEqual([200, 401]);
  expect((await (await web.pair()).get('agents')).status).toBe(200);
  expect(stream.hasEnded).toBe(false);
  stream.close();
});
