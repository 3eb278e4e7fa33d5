import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { inTerminal } from '../support/terminal.js';
import { startWeb } from '../support/web.js';
import { REPOSITORY } from '../support/world.js';
import { installedWorld, ROUTES } from './installs.js';

describe.for(ROUTES)('installed from a %s', (route) => {
  test('it holds only what runs and its manual, and nothing was compiled', () => {
    const root = join(realpathSync(installedWorld(route).nexusBin), '../..');
    const allowed = /^(bin|dist|docs|examples|schemas|node_modules|package\.json|oclif\.manifest\.json|README\.md)$/;
    expect(readdirSync(root).filter((name) => !allowed.test(name))).toEqual([]);
    const built = readdirSync(join(root, 'dist'), { recursive: true, encoding: 'utf8' });
    expect(built.filter((name) => /(?<!\.d)\.m?tsx?$|\.map$|\.pyc$/.test(name))).toEqual([]);
    expect(built).toEqual(expect.arrayContaining(['manifests/gemini.toml', 'manifests/pi.toml']));
    const [pty] = [join(root, 'node_modules/node-pty'), join(root, '../node-pty')].filter(existsSync);
    expect(readdirSync(pty!)).not.toContain('build');
    expect(readFileSync(join(root, 'dist/cli.cjs'), 'latin1').includes(REPOSITORY)).toBe(false);
  });
});

test('a global install takes under 50 MB, with all that it depends on', async () => {
  const world = installedWorld('tarball');
  const { stdout } = await world.run('du', ['-sk', join(realpathSync(world.nexusBin), '../..')]);
  expect(Number.parseInt(stdout)).toBeLessThan(50_000);
});

// Both routes install the same files, so most behaviour is tried on one. They differ in where node-pty goes.
test('the demo runs', async () => {
  const { exitCode, stdout } = await installedWorld('git URL').run('nexus', ['demo']);
  expect(stdout).toContain('bea says: "I was told that the release is on Friday."');
  expect(exitCode).toBe(0);
});

test.for([
  ['tmux', 'tarball'],
  ['pty', 'tarball'],
  ['pty', 'git URL'],
] as const)('an agent on %s, from a %s, takes mail, calls a tool, and is revived', async ([backend, route]) => {
  const world = installedWorld(route);
  installStandInTui(world);
  const { pid, sessionId } = await world.launch('--name', 'ada', '--backend', backend, 'claude');
  expect(await world.ask('ada', 'before')).toBe('echo: before');
  expect(await world.ask('ada', '[[mcp whoami {}]]')).toContain(sessionId);

  await world.killHarness('ada');

  expect(await world.dm('ada', 'after', '--wait')).toMatchObject({ answer: 'echo: after', contextLost: false });
  expect(await world.show('ada')).toMatchObject({ backend, pid: expect.not.toBeOneOf([pid, null]) as number });
  await inTerminal(world, ['nexus', 'attach', 'ada']).shows('echo: after');
});

test('the dashboard loads', async () => {
  const top = inTerminal(installedWorld('tarball'), ['nexus', 'top']);
  await top.shows('No agents yet');
  top.type('q');
  expect(await top.exited).toBe(0);
});

test('it serves the web page with all that the page names, and pairs', async () => {
  const web = await startWeb(installedWorld('tarball'));
  const named = [...(await web.ask('/')).text.matchAll(/(?:href|src)="(.*?)"/g)].map(([, path]) => path!);
  expect(named).toEqual(expect.arrayContaining(['/page.js', '/page.css', '/manifest.webmanifest']));
  for (const path of named) expect((await web.ask(path)).status, path).toBe(200);
  expect(await (await web.pair()).get('agents')).toMatchObject({ status: 200, body: [] });
});
