import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { hearAlerts } from '../support/alerts.js';
import { worldWith } from '../support/stand-in/install.js';
import { REPOSITORY } from '../support/world.js';

async function listening(settings?: string) {
  const world = await worldWith();
  const heard = hearAlerts(world, settings);
  await world.launch('--name', 'ada', 'stand-in');
  return { world, heard };
}

test('a failure alerts once, with its cause and the next step, and a finished turn does not', async () => {
  const { world, heard } = await listening();
  await world.dm('ada', 'hello');
  await world.until('ada', 'idle');
  await world.dm('ada', '[[fail]]');
  await expect.poll(heard).toHaveLength(1);
  await world.nexus('alerts', 'test');
  expect(heard()).toMatchObject([{ kind: 'failed', agent: 'ada' }, { agent: 'nexus' }]);
  expect(heard()[0]!.text).toMatch(/provider is down.*nexus retry ada/);
});

test('alerts.kinds chooses them', async () => {
  const { world, heard } = await listening('kinds = ["done"]');
  await world.untilMessage((await world.dm('ada', '[[fail]]')).id, 'failed');
  await world.dm('ada', '[[say All green.\nMore.]]');
  await expect.poll(heard).toMatchObject([{ kind: 'done', agent: 'ada', text: 'ada is done: All green.' }]);
});

test("the command gets the request's id and text, as text", async () => {
  const { world, heard } = await listening();
  const title = `rm "$(touch ${world.root}/run)" \`id\` 'x'`;
  await world.dm('ada', `[[ask ${title}]]`);
  const { requests } = await world.until('ada', 'waiting');
  await expect.poll(heard).toMatchObject([{ kind: 'waiting', request: requests[0]!.id, requestText: title }]);
});

test('`alerts test` says how each route fared, and doctor remembers a command that failed', async () => {
  const world = await worldWith();
  expect(await world.nexus('alerts', 'test')).toMatch(/No tmux client.*\nNo alert command/);
  world.write(join(world.nexusHome, 'config.toml'), `[alerts]\ncommand = 'echo no route >&2; exit 7'\n`);
  await world.nexus('daemon', 'restart');
  const { exitCode, stdout } = await world.attempt(['alerts', 'test']);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('exited with code 7. no route')]);
  expect((await world.attempt(['doctor'])).stdout).toContain('no route');
});

test("the manual's recipe for ntfy posts the request, or else the alert", async () => {
  const posts: { title: unknown; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => (posts.push({ title: request.headers.title, body }), response.end()));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const [recipe] = /^command = '{3}[^]*?'{3}/m.exec(readFileSync(join(REPOSITORY, 'docs/alerts.md'), 'utf8'))!;
  const local = recipe.replace('https://ntfy.sh', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  expect(local).not.toContain('ntfy');
  const world = await worldWith();
  world.write(join(world.nexusHome, 'config.toml'), `[alerts]\n${local}\n`);
  await world.launch('--name', 'ada', 'stand-in');

  // As an argument of curl, this would name a file.
  await world.dm('ada', '[[ask @secrets]] [[fail]]');
  await expect.poll(() => posts).toEqual([{ title: 'ada: waiting', body: '@secrets' }]);
  await world.nexus('approve', 'ada');
  await expect.poll(() => posts[1]?.title).toBe('ada: failed');
  expect(posts[1]!.body).toContain('provider is down');

  const env = { NEXUS_ALERT_REQUEST_TEXT: `x${'é'.repeat(6000)}` };
  await world.run('sh', ['-c', local.split("'''")[1]!], { env });
  expect(posts[2]!.body).toBe(`x${'é'.repeat(1999)}`);
});
