// Both promises, against the released commit itself.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import type * as Api from '../../src/client/index.js';
import { makeRepository } from '../support/repository.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { batches, hold, installStandIn, seen } from '../support/stand-in/install.js';
import { createWorld, REPOSITORY } from '../support/world.js';
import { buildRelease, install } from './release.js';

let release: string;
beforeAll(async () => void (release = await buildRelease()));

function releasedWorld() {
  const world = createWorld();
  install(world, release);
  installStandIn(world);
  installStandInTui(world);
  return world;
}

test("its hosts finish their turns under today's daemon, and their hooks and tools still work", async () => {
  const world = releasedWorld();
  await world.launch('--name', 'ada', 'stand-in');
  await world.launch('--name', 'bea', '--tmux', 'claude');
  const { directive, release: letGo } = hold(world);
  const answers = ['ada', 'bea'].map((name) => world.ask(name, `${directive} [[mcp whoami]]`));
  await expect.poll(() => batches(world)).toHaveLength(2);
  expect(await world.show('ada')).not.toHaveProperty('launchedBy');

  install(world, REPOSITORY);
  expect(await world.show('ada')).toMatchObject({ state: 'busy', launchedBy: null });
  letGo();
  expect(await Promise.all(answers)).toEqual(
    ['ada', 'bea'].map((name) => expect.stringContaining(`"name":"${name}"`) as string),
  );

  // Such a host takes no notices, so what ada does to it goes on record once it has ended.
  const asking = world.ask('bea', '[[ask git push]]');
  await world.until('bea', 'waiting');
  await world.ask('ada', '[[shell env -u NEXUS_TOKEN nexus approve bea]]');
  expect(await asking).toBe('allowed');
  expect(seen(world, 'start')).toHaveLength(2);
  await world.nexus('restart', 'bea');
  expect(await world.nexus('log', 'bea')).toContain('Approved by ada');
  expect(await world.ask('bea', '[[history]]')).toContain('git push');
});

test('its home opens whole, and it can still open that home afterwards', async () => {
  const world = releasedWorld();
  await makeRepository(world);
  await world.launch(
    '--name',
    'ada',
    '--role',
    'qa',
    '--worktree',
    '--env',
    'A=1',
    '--accept-from',
    'human,ci',
    'stand-in',
  );
  await world.launch('--name', 'bea', '--backend', 'pty', 'claude');
  const env = { NEXUS_TOKEN: await world.nexus('register', '--name', 'ci') };
  const first = await world.dm('ada', '[[think hm]] [[plan]] [[edit a]] [[say APPLE]]', '--key', 'k', '--wait');
  await world.attempt(['dm', 'ada', '[[fail]]', '--wait']);
  await world.attempt(['dm', 'human', 'green'], { env });
  await world.nexus('pause', 'bea');
  await world.dm('bea', 'held');
  await world.nexus('stop', '--all');
  const look = async () => ({
    lists: await Promise.all(
      ['members', 'messages', 'inbox', 'usage', 'admin dlq list'].map((each) => world.json(...each.split(' '))),
    ),
    rows: await world.rows('ada'),
  });
  const before = await look();
  await world.killDaemon();

  install(world, REPOSITORY);
  expect(await look()).toMatchObject(before);
  expect(await world.dm('ada', 'again', '--key', 'k')).toMatchObject({ id: first.id });
  expect((await world.attempt(['dm', 'ada', '[[history]]', '--wait'], { env })).stdout).toContain('APPLE');
  await world.nexus('resume', 'bea');
  await world.nexus('wait', 'bea');
  expect(batches(world).at(-1)).toEqual(['held']);
  await world.nexus('stop', '--all');
  const after = await look();

  install(world, release);
  expect(after).toMatchObject(await look());
  expect(Object.keys(world.files(world.nexusHome)).filter((name) => name.startsWith('damaged'))).toEqual([]);
});

const TEAM = `project = "shop"
tmux = true
env = { B = "1", A = "2" }
accept-from = "human,ada"

[worktree]
setup = "true"
copy = [".env"]

[agents.ada]
harness = "claude"
role = "reviewer"
args = ["--model", "opus"]
worktree = "fix/cart"
initial-prompt = "Begin."

[agents.Bea]
harness = "Stand-In"
tmux = false
headless = true
permissions = "allow"
cwd = "app"
worktree = true
env = { A = "3", 1 = "4" }
accept-from = ["human"]

[agents.cy]
harness = "claude"
backend = "pty"
tui = true
detach = true

[agents.dee]
harness = "stand-in"
tmux = false
`;

test('up finds the team files that it launched unchanged, and still sees an edit', async () => {
  const world = releasedWorld();
  await makeRepository(world);
  const file = world.write(join(world.project, 'nexus.toml'), TEAM);
  await world.nexus('up');

  install(world, REPOSITORY);
  expect(await world.json('up')).toMatchObject(Array(4).fill({ action: 'running', changed: false }));
  world.write(file, TEAM.replace('opus', 'haiku'));
  expect(await world.json('up')).toMatchObject([true, false, false, false].map((changed) => ({ changed })));
});

test("a program on its typed API works with today's daemon", async () => {
  const world = createWorld();
  installStandIn(world);
  const { pid } = await world.json<{ pid: number }>('daemon', 'start');
  const { Nexus } = (await import(pathToFileURL(join(release, 'dist/client.js')).href)) as typeof Api;
  const nexus = new Nexus({ env: world.env });
  const events = nexus.events();
  expect((await events.next()).value).toMatchObject({ type: 'roster', agents: [] });

  await nexus.launch({ harness: 'stand-in', name: 'ada', cwd: world.project, initialPrompt: 'begin' });
  expect(await nexus.ask('ada', 'hello', { timing: 'yield_turn' })).toMatchObject({
    from: 'human',
    answer: 'echo: hello',
  });
  const ci = new Nexus({ env: { ...world.env, NEXUS_TOKEN: (await nexus.register('ci')).token } });
  await nexus.send('ci', 'build');
  await ci.listen(async ([first]) => void (await ci.reply(`did ${first!.body}`)), { once: true });
  for await (const event of events) if (event.type === 'alert' && event.text === 'ci: did build') break;
  expect(await ci.restart('ada')).toMatchObject({ state: 'idle' });
  expect(await nexus.remove('ada')).toMatchObject({ worktreeKept: null });
  expect(await world.json('daemon', 'status')).toMatchObject({ pid });
});

test("all of its surface is in today's snapshot", () => {
  const surface = (root: string) =>
    JSON.parse(readFileSync(join(root, 'test/compatibility/surface.json'), 'utf8')) as object;
  const lines = (value: object, path = ''): string[] =>
    Object.entries(value).flatMap(([key, child]) =>
      typeof child === 'string' ? `${path}: ${child}` : [`${path}/${key}`, ...lines(child as object, `${path}/${key}`)],
    );
  expect(lines(surface(REPOSITORY))).toEqual(expect.arrayContaining(lines(surface(release))));
});
