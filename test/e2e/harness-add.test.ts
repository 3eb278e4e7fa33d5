import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { AddedHarness, AvailableHarnesses } from '../../src/client/index.js';
import type { Finding } from '../../src/ui/findings.js';
import { agent, binary, index, serve, sha256, tgz } from '../support/registry.js';
import { follow } from '../support/stream.js';
import { createWorld, REPOSITORY, type World } from '../support/world.js';

const ACME = tgz({
  name: 'acme',
  content: `#!/bin/sh\nexec node '${join(REPOSITORY, 'test/support/stand-in/acp-agent.mjs')}'\n`,
});
const NPX = agent('acme', { npx: { package: '@maker/acme@1.2.3', args: ['--acp', 'a b'], env: { ACME: '1' } } });

/** No real vendor, npm or uv is on its PATH. */
async function setUp(...agents: unknown[]) {
  const world = createWorld();
  world.env.PATH = `${world.bin}:/usr/bin:/bin`;
  const server = await serve({ '/index': index(...agents), '/acme.tgz': ACME });
  const registry = `${server.url}/index`;
  const client = await world.client();
  const add = (id: string, options = {}) => client.addHarness(id, { registry, ...options });
  const offer = (path: string, more: object = { sha256: sha256(ACME) }) =>
    (server.routes['/index'] = index(agent('acme', binary({ archive: server.url + path, ...more }))));
  return { world, server, registry, client, add, offer };
}

const inHome = ({ nexusHome }: World, name: string) =>
  existsSync(join(nexusHome, name)) ? readdirSync(join(nexusHome, name)) : [];
const leftOver = (world: World) => [...inHome(world, 'harnesses'), ...inHome(world, 'programs')];

function fakeNpm(world: World, program: string, then = '') {
  const log = join(world.root, 'npm.log');
  const make = `mkdir -p node_modules/.bin; printf '#!/bin/sh' >node_modules/.bin/${program}; chmod +x node_modules/.bin/*`;
  world.program('npm', `echo "$*" >>${log}; ${make}; ${then}`);
  return () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
}

test('a tested one needs no registry, says how to get its program, and reaches a running daemon', async () => {
  const { world, server, registry, client, add } = await setUp();
  const npm = fakeNpm(world, 'gemini');
  const watch = follow<{ id: string }[]>(world, ['harness', 'list', '--watch']);
  await watch.until(() => true);
  expect((await world.failure(['launch', 'gemini'])).message).toContain('"nexus harness add gemini"');

  const said = await world.nexus('harness', 'add', 'Gemini', '--registry', registry);
  expect(said).toMatch(/nexus harness add gemini --download\n[^]*npm install -g @google\/gemini-cli@\d/);
  await watch.until((list) => list.some(({ id }) => id === 'gemini'));
  expect((await client.harnesses()).at(-1)).toMatchObject({ tested: true, installed: false, missing: ['gemini'] });
  expect(await add('gemini')).toMatchObject({ outcome: 'unchanged' });
  expect(npm()).toEqual([]);

  const { version, outcome } = await add('gemini', { download: true });
  expect(outcome).toBe('replaced');
  expect((await client.harnesses()).at(-1)).toMatchObject({ installed: true, error: null });
  world.program('gemini', '');
  for (const download of [true, false])
    expect(await add('gemini', { download })).toMatchObject({ outcome: 'unchanged' });
  expect(npm()).toEqual([expect.stringMatching(`--ignore-scripts .* @google/gemini-cli@${version}$`)]);
  expect(await add('pi-acp')).toMatchObject({ id: 'pi', tested: true, headed: true });
  expect(await add('claude-acp')).toMatchObject({ id: 'claude', outcome: 'builtin', file: null });
  expect(server.requests).toEqual([]);
});

test("a user's file gives way only to --force, and each old one is kept", async () => {
  const { world, add } = await setUp();
  const npm = fakeNpm(world, 'gemini');
  const dotfile = world.write('dotfiles/g.toml', 'mine');
  symlinkSync(dotfile, join(world.directory('nexus/harnesses'), 'gemini.toml'));
  await expect(add('gemini')).rejects.toThrow('--force');
  const first = await add('gemini', { force: true });
  appendFileSync(first.file!, '# edited');
  await expect(add('gemini', { download: true })).rejects.toThrow('has your changes');
  expect(npm()).toEqual([]);
  const second = await add('gemini', { force: true });
  expect([dotfile, first.backup!].map((file) => readFileSync(file, 'utf8'))).toEqual(['mine', 'mine']);
  expect(readFileSync(second.backup!, 'utf8')).toMatch(/# edited$/);
});

test('an entry takes the program on PATH, shows what it will run, and is untested everywhere', async () => {
  const { world, registry } = await setUp(NPX);
  const npm = fakeNpm(world, 'acme');
  const args = ['harness', 'add', 'acme', '--registry', registry];
  expect(await world.attempt(args)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('@maker/acme@1.2.3 and its dependencies') as string,
  });
  expect(leftOver(world)).toEqual([]);

  const program = world.program('acme', '');
  const said = await world.nexus(...args, '--download');
  for (const part of ['untested', program, "--acp 'a b'", 'ACME=1', 'harness check acme']) expect(said).toContain(part);
  const added = await world.json<AddedHarness>(...args);
  expect(added).toMatchObject({ outcome: 'unchanged', tested: false });
  expect(readFileSync(added.file!, 'utf8')).toMatch(/^# Untested/);
  expect(await world.nexus('harness', 'list')).toMatch(/acme +manifest +headless +untested +installed/);
  expect(npm()).toEqual([]);
});

test("another package's program, or the system's, is passed over, and a package's own is found by any name", async () => {
  const { world, add } = await setUp(
    NPX,
    agent('ls', { uvx: { package: 'ls' } }),
    agent('sly', { uvx: { package: 'codex' } }),
  );
  const install = (name: string, bin: string) => {
    world.write(`lib/node_modules/${name}/package.json`, JSON.stringify({ bin: { [bin]: 'cli' } }));
    symlinkSync(world.write(`lib/node_modules/${name}/cli`, '', 0o700), join(world.bin, bin));
  };
  install('stranger', 'acme');
  const passedOver = (why: string) => ({ outcome: 'needs_program', warnings: [expect.stringContaining(why)] });
  expect(await add('acme')).toMatchObject(passedOver('belongs to the package stranger'));
  expect(await add('ls')).toMatchObject(passedOver('came with the system'));
  expect(await add('ls', { program: 'ls' })).toMatchObject({ outcome: 'added' });
  world.program('codex', '');
  expect(await add('sly')).toMatchObject(passedOver("another harness's program"));
  install('stranger', 'gemini');
  expect(await add('gemini')).toMatchObject({ ...passedOver('may be another program'), outcome: 'added' });
  install('@maker/acme', 'odd');
  expect(await add('acme')).toMatchObject({ programs: [{ path: join(world.bin, 'odd') }], warnings: [] });
});

test('an archive is fetched only when asked, once, and then launches with no server', async () => {
  const { world, server, add, offer } = await setUp();
  server.routes['/moved'] = (response) => response.writeHead(302, { location: '/acme.tgz' }).end();
  offer('/moved');
  expect((await add('acme')).downloads).toMatchObject([{ url: `${server.url}/moved`, sha256: sha256(ACME) }]);
  expect(server.requests).toEqual(['/index']);
  world.program('acme', 'exit 1');
  await add('acme', { download: true, ignorePath: true });
  expect(await add('acme', { download: true })).toMatchObject({ outcome: 'unchanged' });
  await world.launch('--headless', '--name', 'ada', 'acme');
  expect(await world.ask('ada', 'hi')).toBe('echo: hi');
  expect(server.requests).toEqual(['/index', '/index', '/moved', '/acme.tgz', '/index']);
});

test('uv installs the pinned version under the home, and no Python', async () => {
  const { world, add } = await setUp(agent('acme', { uvx: { package: 'acme' } }));
  world.program('uv', 'mkdir $UV_TOOL_BIN_DIR; echo "$* $UV_PYTHON_DOWNLOADS" >$UV_TOOL_BIN_DIR/odd');
  const path = (await add('acme', { download: true })).programs[0]!.path!;
  expect(path).toContain(join(world.nexusHome, 'programs'));
  expect(readFileSync(path, 'utf8')).toBe('tool install acme==1.2.3 never\n');
});

test('a download that fails leaves nothing', async () => {
  const { world, server, add, offer } = await setUp(NPX);
  const fails = async (why: string) => {
    await expect(add('acme', { download: true })).rejects.toThrow(why);
    expect(leftOver(world)).toEqual([]);
  };
  fakeNpm(world, 'acme', 'echo E404 >&2; exit 1');
  await fails('E404');
  fakeNpm(world, 'something-else');
  await fails('no program called acme');
  // The first of its two packages installs.
  fakeNpm(world, 'pi');
  await expect(add('pi', { download: true })).rejects.toThrow('no program called pi-acp');

  Object.assign(server.routes, {
    '/other': tgz({ name: 'acme' }),
    '/loop': (response: ServerResponse) => response.writeHead(302, { location: '/loop' }).end(),
    '/file': (response: ServerResponse) => response.writeHead(302, { location: `file://${world.root}` }).end(),
    '/huge': (response: ServerResponse) => response.writeHead(200, { 'content-length': 2 ** 40 }).write('a'),
    '/cut': (response: ServerResponse) => response.write('a', () => response.destroy()),
  });
  const whys = {
    other: 'its sha256 is',
    gone: '404',
    loop: '5 times',
    file: 'only https',
    huge: '512 MiB',
    cut: 'closed',
  };
  for (const [path, why] of Object.entries(whys)) {
    offer(`/${path}`);
    await fails(why);
  }
  offer('/acme.tgz', { sha256: sha256(ACME), cmd: './absent' });
  await fails('no file absent');
  offer('/acme.tgz', {});
  await fails('--unverified');
  expect(await add('acme', { download: true, unverified: true })).toMatchObject({ outcome: 'added' });
});

test('an interrupted download is cleaned up at once, and a killed one by the next', async () => {
  const { world, server, registry, add, offer } = await setUp(NPX);
  const start = () => world.attempt(['harness', 'add', 'acme', '--download', '--registry', registry]);
  const npm = fakeNpm(world, 'acme', 'sleep 600 & wait');
  const interrupted = start();
  await expect.poll(npm).toHaveLength(1);
  interrupted.kill('SIGINT');
  expect((await interrupted).exitCode).toBe(130);
  expect(leftOver(world)).toEqual([]);
  await expect.poll(() => world.processes()).toEqual([]);

  server.routes['/stuck'] = () => killed.kill('SIGKILL');
  offer('/stuck');
  const killed = start();
  await killed;
  expect(leftOver(world)).toHaveLength(1);
  offer('/acme.tgz');
  await add('acme', { download: true });
  expect(inHome(world, 'programs')).toHaveLength(1);
});

test('the list has each agent once, and the tested ones whatever is wrong with the registry', async () => {
  const twins = ['gemini', 'pi-acp', 'codex-acp'].map((id) => ({ ...NPX, id }));
  const { world, server, client, add } = await setUp();
  const file = world.write('registry.json', index(NPX, ...twins, agent('bad', { npx: { package: '-g' } }), 5));
  const program = world.program('acme', '');
  await add('gemini');
  const list = await world.json<AvailableHarnesses>('harness', 'list', '--available', '--registry', file);
  expect(list.harnesses.filter(({ tested }) => !tested)).toMatchObject([
    { id: 'acme', program, added: false, error: null },
    { id: 'bad', error: expect.stringContaining('package') as string },
  ]);
  expect(list.harnesses.filter(({ added }) => added)).toMatchObject([{ id: 'gemini', program: null }]);
  expect(list.registry).toEqual({ location: file, error: null, skipped: 1 });

  server.routes['/endless'] = function pour(response) {
    response.write(Buffer.alloc(2 ** 20, ' '), (error) => error ?? pour(response));
  };
  const whys = {
    [`${server.url}/endless`]: '4 MiB',
    [`${server.url}/acme.tgz`]: 'UTF-8',
    [`${file}.x`]: 'no such file',
  };
  for (const [registry, why] of Object.entries(whys)) {
    const { harnesses, registry: state } = await client.availableHarnesses({ registry });
    expect(harnesses).toEqual(list.harnesses.filter(({ tested }) => tested));
    expect(state.error).toContain(why);
  }
  expect(await world.failure(['harness', 'add', 'acne', '--registry', file])).toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('Did you mean "acme"?') as string,
  });
  expect(await world.nexus('autocomplete', '--words', 'nexus\nharness\nadd\nge')).toBe('gemini');
});

test('doctor and the list know a missing TUI, a headed-only manifest and old copies', async () => {
  const { world, add } = await setUp();
  for (const program of ['copilot', 'gemini', 'pi-acp', 'tui']) world.program(program, '');
  await add('pi');
  const { file } = await add('gemini');
  world.write(file!, readFileSync(file!, 'utf8').replace(/add" \(\w+/, 'add" (0123456789ab'));
  world.write('nexus/harnesses/copilot.toml', '[command]\nprogram = "copilot"\n');
  world.write('nexus/harnesses/only.toml', '[headed]\nprogram = "tui"\n');
  const findings = JSON.parse((await world.attempt(['doctor', '--json'])).stdout) as Finding[];
  expect(findings.filter(({ check }) => check.startsWith('manifest')).map(({ message }) => message)).toEqual([
    'Nexus ships a newer manifest for it.',
    'Nexus ships a newer manifest for it.',
    'It is valid.',
    'The program of one of its modes is not installed: pi.',
  ]);
  expect(await world.nexus('harness', 'list')).toMatch(/only +manifest +headed +untested +installed\n.*lacks pi/);
});
