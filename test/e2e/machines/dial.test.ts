import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../../src/system/shell-word.js';
import { installCopy } from '../../support/install-copy.js';
import { createMachine, linkedMachine } from '../../support/machines.js';
import { makeKey } from '../../support/machines/sshd.js';
import { inTerminal, nexusInTerminal } from '../../support/terminal.js';
import { createWorld, type World } from '../../support/world.js';

async function linkOf(here: World) {
  return (await (await here.client()).machines())[0]!;
}

test('a container is added, listed and removed, and its agents outlive the link', async () => {
  const here = createWorld();
  const { far, wire, addArgs } = createMachine(here, 'work');
  expect(await here.nexus('machines')).toContain('nexus machine add NAME');
  expect(await here.nexus('machine', 'add', ...addArgs, '--as', 'laptop')).toMatch(/^work is up.*\n.* as laptop\./);
  const { pid } = await here.launch('--on', 'work', '--name', 'bea', '--cwd', far.project, 'stand-in');

  await expect.poll(() => here.nexus('machines')).toMatch(/^NAME .*\nwork +up +[\d.]+ ms +\d+\.\d+\.\d+ +1 +0 /);
  expect(await far.nexus('machines')).toMatch(/laptop +up .*it connects to this machine/);
  expect(await here.nexus('machine', 'rm', 'work')).toBe('work is removed.');
  await expect.poll(() => wire.processes()).toEqual([]);
  expect(await far.show('bea')).toMatchObject({ pid, state: 'idle' });
});

test('a login that prints, reads and hides Node links all the same, and a moved install is found again', async () => {
  const here = createWorld();
  const { far, ssh, wire } = createMachine(here, 'box', { style: 'ssh', only: [], env: { SHELL: '/bin/bash' } });
  const awkward = join(far.root, `it's "v22" $HOME!`);
  renameSync(installCopy(far).root, awkward);
  far.nexusBin = join(awkward, 'bin/nexus.cjs');
  const manager = far.directory('version manager');
  symlinkSync(process.execPath, join(manager, 'node'));
  const point = (root: string) =>
    far.write(join(manager, 'nexus'), `#!/bin/sh\nexec node ${shellWord(root)}/bin/nexus.cjs "$@"\n`, 0o700);
  point(awkward);
  // As nvm's line does, this holds only for an interactive shell.
  appendFileSync(join(far.home, '.profile'), `read answer\ncase $- in *i*) PATH='${manager}':$PATH ;; esac\n`);
  const login = `printf 'Welcome \\377 to box'; echo 'Permission denied (publickey).' >&2; read answer; exec $SSH_ORIGINAL_COMMAND`;
  appendFileSync(ssh!.serverConfig, `ForceCommand ${login}\n`);
  appendFileSync(ssh!.config, '  RemoteCommand tmux attach\n  RequestTTY force\n  LogLevel QUIET\n');

  // The command names a file by a relative path.
  const command = `ssh -F ${basename(ssh!.config)} box`;
  const added = await here.attempt(['machine', 'add', 'box', '--command', command], { cwd: dirname(ssh!.config) });
  expect(added.stderr + added.stdout).toMatch(/^box is up/);
  expect(existsSync(join(far.home, '.nexus'))).toBe(false);

  renameSync(awkward, `${awkward} 2`);
  point(`${awkward} 2`);
  wire.cut();
  await expect.poll(() => wire.processes().map(({ args }) => args)).toContainEqual(expect.stringContaining('! 2/bin'));
  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'up' });
});

test('--install copies this package, again after a cut, and agents there have it in their shell', async () => {
  const here = createWorld();
  const box = createMachine(here, 'box', { style: 'ssh', only: ['node'] });
  const copy = join(box.far.home, '.local/share/nexus');
  box.wire.delay(200);
  const cut = here.attempt(['machine', 'add', 'box', '--install']);
  cut.stderr.once('data', () => box.wire.cut());
  expect((await cut).stderr).toMatch(/Copying Nexus to box[^]*closed after the login/);
  expect(existsSync(copy)).toBe(false);

  box.wire.delay(0);
  await box.add('--install');
  const events = (await here.client()).events();
  await events.next();
  await here.nexus('machine', 'connect', 'box', '--install');
  // While one link replaces another the machine is out of reach, and whoever follows it hears so.
  const states = [];
  for await (const event of events) {
    if (event.type === 'machine') states.push(event.machine.state);
    if (states.at(-1) === 'up') break;
  }
  expect(states[0]).toBe('down');
  await here.launch('--on', 'box', '--name', 'bea', '--cwd', box.far.project, 'stand-in');
  await here.ask('bea@box', '[[shell command -v nexus > where; nexus whoami >> where]]');
  expect(readFileSync(join(box.far.project, 'where'), 'utf8')).toMatch(`${copy}/bin/nexus\nbea`);

  const terminal = `for (const name of ['headless', 'addon-serialize', 'addon-unicode11']) require('@xterm/' + name);
    require('node-pty').spawn('/bin/echo', ['in a terminal']).onData(console.log)`;
  const { stdout } = await box.far.run('node', ['-e', terminal], { cwd: join(copy, 'package') });
  expect(stdout).toContain('in a terminal');
});

test('ssh asks at the terminal about a new host key and a passphrase, and the link outlives that terminal', async () => {
  const here = createWorld();
  const { far, ssh, wire } = createMachine(here, 'box', { style: 'ssh' });
  writeFileSync(ssh!.authorizedKeys, makeKey(ssh!.key, 'open sesame'));
  writeFileSync(ssh!.knownHosts, '');

  const abandoned = nexusInTerminal(here, ['machine', 'add', 'box']);
  await abandoned.shows('continue connecting');
  abandoned.type('\x03');
  await abandoned.exited;
  await expect.poll(() => wire.processes()).toEqual([]);

  const terminal = inTerminal(here, ['bash', '--norc', '-i']);
  terminal.type('nexus machine add box; echo "status $?"\r');
  await terminal.shows('continue connecting');
  terminal.type('yes\r');
  await terminal.shows('Enter passphrase');
  terminal.type('open sesame\r');
  await terminal.shows(/box is up[^]*status 0/);
  await terminal.hangUp();

  await here.launch('--on', 'box', '--name', 'bea', '--cwd', far.project, 'stand-in');
  expect(await here.ask('bea@box', 'hello')).toContain('hello');
  expect(JSON.stringify(here.files(here.nexusHome))).not.toContain('sesame');

  wire.cut();
  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'stopped', problem: { code: 'refused_login' } });
  const again = nexusInTerminal(here, ['machine', 'connect', 'box']);
  await again.shows('Enter passphrase');
  again.type('open sesame\r');
  expect(await again.exited).toBe(0);
  await here.nexus('machine', 'rm', 'box');
  await expect.poll(() => wire.processes()).toEqual([]);
});

test('a link comes back without running the start-up files again, and the first tells of a logout that kills', async () => {
  const here = createWorld();
  const box = createMachine(here, 'box', { env: { XDG_SESSION_ID: '7' } });
  const logins = join(box.far.home, 'logins');
  box.far.program('busctl', 'echo b true');
  appendFileSync(join(box.far.home, '.profile'), 'echo once more >> ~/logins\n');
  const { stderr } = await here.attempt(['machine', 'add', ...box.addArgs]);
  expect(stderr).toMatch(/On box: systemd ends .*loginctl enable-linger/);
  rmSync(logins);

  box.wire.cut();
  await expect.poll(() => box.wire.dials).toBeGreaterThan(1);
  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'up' });
  expect(existsSync(logins)).toBe(false);
});

test('a new daemon dials with the key agent of the last, or of the command that started it', async () => {
  const here = createWorld();
  const { ssh, add } = createMachine(here, 'box', { style: 'ssh' });
  writeFileSync(ssh!.config, readFileSync(ssh!.config, 'utf8').replace('IdentityAgent none', ''));
  here.env.SSH_AUTH_SOCK = join(here.root, 'keys');
  await here.run('ssh-agent', ['-a', here.env.SSH_AUTH_SOCK]);
  await here.run('ssh-add', [ssh!.key]);
  rmSync(ssh!.key);
  await add();

  await here.attempt(['daemon', 'restart'], { env: { SSH_AUTH_SOCK: undefined } });
  const withoutKeys = () => here.attempt(['machines'], { env: { SSH_AUTH_SOCK: undefined } });
  await expect.poll(async () => (await withoutKeys()).stdout).toMatch(/box +up/);

  await here.nexus('daemon', 'stop');
  renameSync(here.env.SSH_AUTH_SOCK, (here.env.SSH_AUTH_SOCK += '-after-a-reboot'));
  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'up' });
});

test('a killed daemon leaves no ssh, sshd or far process, on whichever side it ran', async () => {
  const here = createWorld();
  const { far, wire } = await linkedMachine(here, 'box', { style: 'ssh' });
  const carriers = async () => {
    const clients = (await here.processes()).filter(({ args }) => args.includes('BatchMode'));
    return [...clients, ...wire.processes()].map(({ pid }) => pid);
  };
  const first = await carriers();
  expect(first.length).toBeGreaterThanOrEqual(4);

  process.kill((await far.json<{ pid: number }>('daemon', 'status')).pid, 'SIGKILL');
  await expect.poll(async () => (await carriers()).filter((pid) => first.includes(pid))).toEqual([]);
  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'up' });
  await here.killDaemon();
  await expect.poll(carriers).toEqual([]);
});
