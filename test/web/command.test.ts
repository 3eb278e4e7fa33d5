import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { ask, bearer, codeIn, startWeb } from '../support/web.js';
import { World } from '../support/world.js';

const world = new World();
afterAll(() => world.close());

const portOf = (link: string) => Number(new URL(link).port);
const pairBy = (link: string) =>
  ask<{ token: string }>(portOf(link), '/api/pair', { method: 'POST', headers: bearer(codeIn(link)) });

async function linkFrom(command: ReturnType<World['attempt']>) {
  onTestFinished(async () => void (command.kill(), await command));
  const [line] = (await once(command.stdout, 'data')) as [Buffer];
  return (JSON.parse(line.toString()) as { url: string }).url;
}

test('of several that start at once one serves, and each prints a link to it', async () => {
  const commands = [1, 2, 3].map(() => world.attempt(['web', '--port', '0', '--json']));
  const links = await Promise.all(commands.map(linkFrom));
  expect(new Set(links.map(portOf)).size).toBe(1);
  for (const link of links) expect((await pairBy(link)).status).toBe(200);
  await expect.poll(() => commands.map(({ exitCode }) => String(exitCode)).sort()).toEqual(['0', '0', 'null']);

  expect(await world.nexus('web')).toMatch(/[▀▄█]{5}.*\nhttp:\/\/127\.0\.0\.1:\d+\/#pair=\w+\nIt pairs one browser/s);
  expect((await world.failure(['web', '--port', '1'])).message).toContain('is served already');

  const server = commands.find(({ exitCode }) => exitCode === null)!;
  server.kill('SIGSTOP');
  const { message } = await world.failure(['web']).finally(() => server.kill('SIGCONT'));
  expect(message).toContain('is suspended');
});

test('a port that is in use is named, with what to do', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { port } = other.address() as AddressInfo;
  expect(await world.failure(['web', '--port', String(port)])).toMatchObject({
    exitCode: 1,
    message: `Port ${port} is in use. Choose another with --port.`,
  });
});

test.each(['SIGINT', 'SIGHUP'] as const)('%s ends it with a page open, having printed one line', async (signal) => {
  const web = await startWeb(world);
  const stream = await (await web.pair()).events();
  const { exitCode, stdout } = await web.stop(signal);
  expect([exitCode, stdout]).toEqual([0, JSON.stringify({ url: web.link })]);
  await expect.poll(() => stream.hasEnded).toBe(true);
  await expect((await world.client()).pairingLink()).rejects.toThrow('is not being served');
});

test('it goes on without its reader, its directory and its daemon, and a damaged list of devices lets nobody in', async () => {
  const cwd = world.directory('doomed');
  const command = world.attempt(['web', '--port', '0', '--json'], { cwd });
  const link = await linkFrom(command);
  command.stdout.destroy();
  command.stderr.destroy();
  rmSync(cwd, { recursive: true });
  const checkouts = (token: string) => ask(portOf(link), '/api/checkouts', { headers: bearer(token) });
  const { token } = (await pairBy(link)).body;
  expect((await checkouts(token)).body).toEqual([]);

  await world.killDaemon();
  world.write(join(world.nexusHome, 'devices.json'), '{"devices": [{"id"');
  expect((await checkouts(token)).status).toBe(401);
  expect(readdirSync(join(world.nexusHome, 'damaged')).join()).toContain('devices.json');
  const again = await pairBy((await (await world.client()).pairingLink()).url);
  expect((await checkouts(again.body.token)).status).toBe(200);
});

test('a bad web.url is named, and the link does not use it', async () => {
  world.write(join(world.nexusHome, 'config.toml'), '[web]\nurl = "box.example"');
  const web = await startWeb(world);
  expect(web.link).toContain(web.origin);
  expect((await web.stop()).stderr).toMatch(/web\.url.*Write an address such as/s);
});
