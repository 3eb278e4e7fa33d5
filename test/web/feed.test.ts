import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Nexus } from '../../src/client/index.js';
import { openFiles } from '../../src/system/open-files.js';
import { bearer, serveWeb, type Paired, type Web } from '../support/web.js';
import { World } from '../support/world.js';

const world = new World();
let nexus: Nexus;
let writer: Nexus;
let web: Web;
let phone: Paired;

beforeAll(async () => {
  web = await serveWeb(world);
  phone = await web.pair();
  nexus = await world.client();
  writer = await world.client({ NEXUS_TOKEN: (await nexus.register('script')).token });
});
afterAll(() => world.close());

/** The first frame of a page that comes with this cursor. */
async function visit(after?: string, device = phone) {
  const stream = await device.events(after);
  stream.close();
  return stream.frames[0]!;
}

const openInServer = () => openFiles(web.process.pid!).length;

test('no connection to the daemon outlasts its page, and the oldest of many streams gives way', async () => {
  const before = openInServer();
  const oldest = await phone.events();
  const rest = await Promise.all(Array.from({ length: 8 }, () => phone.events(oldest.cursor)));
  await expect.poll(() => oldest.hasEnded).toBe(true);
  expect((await web.ask('/api/events', { method: 'HEAD', headers: bearer(phone.token) })).status).toBe(200);
  const { sessionId } = await nexus.register('news');
  await expect.poll(() => rest.filter(({ lists }) => lists.agents[sessionId]).length).toBe(8);
  expect(openInServer()).toBeGreaterThan(before);
  for (const stream of rest) stream.close();
  await expect.poll(openInServer).toBeLessThanOrEqual(before);
});

test('the first frame after a cursor has all that was missed, and nothing older', async () => {
  const { cursor, whole } = await visit();
  expect(whole?.toSorted()).toEqual(['agents', 'mail', 'tasks']);
  expect((await visit(cursor)).changes).toEqual({ tasks: {} });
  const { sessionId } = await nexus.register('late');
  const { id } = await writer.send('human', 'While you were \x1b[31mout.');
  const frame = await visit(cursor);
  expect(frame.whole).toEqual(['tasks']);
  expect(frame.changes).toMatchObject({
    agents: { [sessionId]: { label: 'late' } },
    mail: { [id]: { from: 'script', body: 'While you were out.' } },
  });
  await nexus.remove('late');
  expect((await visit(frame.cursor)).changes?.agents).toEqual({ [sessionId]: null });
});

test.each(['nonsense', 'e_gone.7', ' ', '\0'])('the cursor %j gets everything afresh', async (cursor) => {
  expect((await visit(cursor)).whole?.toSorted()).toEqual(['agents', 'mail', 'tasks']);
});

test('read marks reach other devices, and an open page and a cursor outlast the daemon', async () => {
  const tablet = await web.pair();
  const open = await tablet.events();
  const { id } = await writer.send('human', 'Read me.');
  await expect.poll(() => open.lists.mail).toHaveProperty(id);
  await phone.post('mark-read', { ids: [id] });
  await expect.poll(() => open.lists.mail).not.toHaveProperty(id);

  const { message } = (await phone.post('reply', { agent: 'script', text: 'Never mind.' })).body;
  const { cursor } = open;
  await nexus.cancel(message!);
  await world.killDaemon();
  const later = await writer.send('human', 'After the restart.');
  const frame = await visit(cursor);
  expect(frame.whole).toContain('agents');
  expect(frame.changes?.receipts?.[message!]?.text).toBe('Your message to script is cancelled.');
  await expect.poll(() => open.lists.mail).toHaveProperty(later.id);
  for (const mail of [frame.changes!.mail!, open.lists.mail]) {
    expect(mail).toHaveProperty(later.id);
    expect(mail).not.toHaveProperty(id);
  }
  open.close();
});
