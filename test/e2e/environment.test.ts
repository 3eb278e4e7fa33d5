import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standingOf } from '../../src/daemon/environment/shell.js';
import type { Message } from '../../src/protocol/message.js';
import { makeRepository } from '../support/repository.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { ACP_AGENT, batches, seen, worldWith } from '../support/stand-in/install.js';
import { createWorld, type World } from '../support/world.js';

type From = { cwd?: string; env?: Record<string, string> };
const SHOP = { DATABASE_URL: 'shop-secret', API_KEY: 'key-secret' };

/** ada, launched with SHOP and stopped, under a daemon that never knew those values. */
async function afterReboot(flags = ['stand-in']) {
  const world = await worldWith();
  installStandInTui(world);
  await world.attempt(['launch', '--name', 'ada', ...flags], { env: { ...SHOP, SHLVL: '3', KITTY_WINDOW_ID: '1' } });
  await world.nexus('stop', 'ada');
  await world.killDaemon();
  const other = { cwd: world.directory('other'), env: { DATABASE_URL: 'other-secret', OTHER: 'theirs' } };
  return { world, other };
}

/** Asks ada for her variables, and gives them with the receipt. */
async function variables(world: World, from: From = {}) {
  const ask = `[[shell printf '%s|%s|%s' "$DATABASE_URL" "$API_KEY" "$OTHER" > "$HOME/has"]]`;
  const { stdout } = await world.attempt(['dm', 'ada', ask, '--wait', '--json'], from);
  return [world.files(world.home).has, (JSON.parse(stdout) as Message).missingVariables];
}

test.each([['stand-in'], ['--tmux', 'claude'], ['--backend', 'pty', 'claude']])(
  "another project's command lends nothing, whether it starts the daemon or revives the agent (%s)",
  async (...flags) => {
    const { world, other } = await afterReboot(flags);
    await world.attempt(['ls'], other);
    const { token } = await world.json<{ token: string }>('register', '--name', 'ci');
    const lost = ['||', ['API_KEY', 'DATABASE_URL']];
    expect(await variables(world, { env: { ...other.env, NEXUS_TOKEN: token } })).toEqual(lost);
    expect((await world.attempt(['restart', 'ada'], other)).stderr).toContain('It keeps its environment');
    expect(await variables(world, other)).toEqual(lost);
    expect(JSON.stringify(world.files(world.nexusHome))).not.toMatch(/(shop|key|other)-secret/);
  },
);

test('the loss is named everywhere, and a restart from a shell in its project mends it', async () => {
  const { world } = await afterReboot();
  const cron = await world.attempt(['dm', 'ada', 'hello', '--wait'], { cwd: world.home });
  const named = 'ada came back without API_KEY, DATABASE_URL.';
  expect([cron.stdout, cron.stderr]).toEqual(['echo: hello', expect.stringContaining(named)]);
  for (const command of [['log', 'ada'], ['show', 'ada'], ['doctor']])
    expect((await world.attempt(command)).stdout).toContain(named);

  const good = { cwd: world.directory(join(world.project, 'src')), env: { API_KEY: 'new', OTHER: 'added' } };
  expect((await world.attempt(['restart', 'ada'], good)).stdout).toBe('ada is idle, without DATABASE_URL');
  expect(await variables(world)).toEqual(['|new|added', []]);
  await world.killHarness('ada');
  expect(await variables(world, { env: SHOP })).toEqual(['|new|added', []]);
});

test('a login that is refused after the loss names the variables', async () => {
  const { world } = await afterReboot(['--backend', 'pty', 'claude']);
  await world.dm('ada', '[[login]]');
  const { detail } = await world.until('ada', 'waiting');
  expect(detail).toContain('Its login was refused. ada came back without API_KEY, DATABASE_URL.');
});

test("a variable comes from the reviver's shell before the login shell, and only if the agent had it", async () => {
  const { world } = await afterReboot();
  const profile = 'echo Welcome; export API_KEY="login in ${PWD##*/}" DATABASE_URL=login OTHER=login';
  world.write(join(world.home, '.profile'), profile);
  expect(await variables(world, { env: { DATABASE_URL: 'mine', OTHER: 'mine' } })).toEqual([
    'mine|login in my project|',
    [],
  ]);
});

test('a revival that found too little is no bar to the next one finding more', async () => {
  const { world, other } = await afterReboot();
  await variables(world, other);
  await world.nexus('stop', 'ada');
  expect(await variables(world, { env: SHOP })).toEqual(['shop-secret|key-secret|', []]);
});

test.each([
  ['exits when it is interactive', 'case $- in *i*) exit;; esac', 'login'],
  ['leaves a helper that holds its output', 'sleep 600 &', 'login'],
  ['fails', 'exit 1', ''],
])('a login shell that %s holds up no revival', async (_, profile, key) => {
  const { world, other } = await afterReboot();
  world.write(join(world.home, '.profile'), `${profile}\nexport API_KEY=login`);
  expect((await variables(world, other))[0]).toBe(`|${key}|`);
});

test('the alert command, which has the variables of the last command, lends none', async () => {
  const { world, other } = await afterReboot();
  const command = `cd "${world.project}" && nexus resume ada`;
  world.write('nexus/config.toml', `[alerts]\ncommand = '${command}'`);
  await world.attempt(['dm', 'human', 'wake her'], other);
  await world.until('ada', 'idle');
  expect((await variables(world))[0]).toBe('||');
});

test('a restart from a fresh shell does not change where the harness keeps its conversations', async () => {
  const world = createWorld();
  installStandInTui(world);
  await world.launch('--name', 'ada', '--tmux', 'claude');
  await world.attempt(['restart', 'ada'], { env: { CLAUDE_CONFIG_DIR: '/elsewhere', OTHER: 'new' } });
  await world.ask('ada', '[[shell echo "$CLAUDE_CONFIG_DIR|$OTHER" > has]]');
  expect(world.files(world.project).has).toBe('|new\n');
});

test('which shells are of its project', async () => {
  const world = createWorld();
  await makeRepository(world);
  const at = (path: string) => world.directory(join(world.project, path));
  world.write(join(at('billing'), '.envrc'), '');
  world.write(join(at('vendor/lib'), '.git'), '');
  const standing = (cwd: string, agent: string) => standingOf({ cwd, env: world.env }, { cwd: agent, worktree: null });

  for (const path of ['.', 'app', 'app/deep', 'docs']) expect(standing(at(path), at('app')), path).toBe('project');
  for (const path of ['billing', 'billing/src', 'vendor/lib', '..', '../my project 2', '../../..'])
    expect(standing(at(path), at('app')), path).toBe('elsewhere');
  expect(standing(world.home, at('app'))).toBe('home');
  expect(standing(world.directory('home/code/other'), world.home)).toBe('elsewhere');
});

/** ada, stopped, whose program is a script for the `runner` beside it in the directory v20. */
async function underVersionManager() {
  const world = await worldWith();
  const install = (version: string) => {
    world.write(`${version}/runner`, `#!/bin/sh\nexec node '${ACP_AGENT}' ${version}`, 0o700);
    return world.write(`${version}/vendor`, '#!/usr/bin/env runner\n', 0o700);
  };
  const on = (version: string) => ({ PATH: `${join(world.root, version)}:${world.env.PATH}` });
  const program = install('v20');
  world.write('nexus/harnesses/vendor.toml', '[command]\nprogram = "vendor"');
  await world.attempt(['launch', '--name', 'ada', 'vendor'], { env: on('v20') });
  await world.nexus('stop', 'ada');
  return { world, install, on, program };
}

test.each(['the caller', 'the login shell'])(
  'a program that has moved is found on the PATH of %s, for good',
  async (who) => {
    const { world, install, on } = await underVersionManager();
    rmSync(join(world.root, 'v20'), { recursive: true });
    install('v22');
    if (who !== 'the caller') world.write(join(world.home, '.profile'), `PATH='${on('v22').PATH}'`);
    const from = { cwd: world.directory('other'), env: who === 'the caller' ? on('v22') : {} };
    expect((await world.attempt(['dm', 'ada', 'hello', '--wait'], from)).stdout).toBe('echo: hello');

    rmSync(join(world.home, '.profile'), { force: true });
    await world.nexus('stop', 'ada');
    await world.killDaemon();
    await world.nexus('resume', 'ada');
    expect(seen(world, 'start').map(({ argv }) => argv)).toEqual([['v20'], ['v22'], ['v22']]);
  },
);

test('mail waits, in order, for a program that is away for a moment', async () => {
  const { world, program } = await underVersionManager();
  renameSync(program, `${program}.old`);
  await world.dm('ada', 'step 1');
  await expect.poll(async () => (await world.show('ada')).detail).toContain('Waiting for the program vendor');
  renameSync(`${program}.old`, program);
  await world.ask('ada', 'step 2', '--timing', 'yield_turn');
  expect(batches(world).flat()).toEqual(['step 1', 'step 2']);
});

test("if it stays away, the user and the sender are told, and another project's copy is not taken", async () => {
  const { world, install, on, program } = await underVersionManager();
  rmSync(program);
  install('other/bin');
  world.write('other/nexus.toml', '');
  const refused = await world.attempt(['resume', 'ada'], { cwd: join(world.root, 'other'), env: on('other/bin') });
  expect(refused.stderr).toContain('"vendor" was not found');
  expect((await world.attempt(['doctor'])).stdout).toContain('ada needs the program vendor');

  await world.launch('--name', 'bea', 'stand-in');
  await world.ask('bea', '[[mcp dm {"to":"ada","message":"step 1"}]]');
  await world.nexus('stop', 'bea');
  await expect.poll(() => world.nexus('inbox')).toContain('ada could not be revived, and did not get 1 message');
  await expect.poll(() => world.show('bea')).toMatchObject({ state: 'offline', queued: 1 });
  await world.nexus('resume', 'bea');
  await world.nexus('wait', 'bea');
  expect(batches(world).at(-1)).toEqual([expect.stringMatching(/^ada could not be revived.*was not found/)]);
});
