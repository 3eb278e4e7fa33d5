import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Machine } from '../../../src/protocol/machine.js';
import { buildRelease, install } from '../../compatibility/release.js';
import { canMount, simulatedDisk, smallDisk } from '../../support/disks.js';
import { createMachine, linkedMachine, openWay } from '../../support/machines.js';
import { clientConfig, makeKey } from '../../support/machines/sshd.js';
import { createWorld, type World } from '../../support/world.js';

/** Why the machine was not added. */
async function refusal(here: World, ...args: string[]) {
  const before = await here.json<Machine[]>('machines');
  const { exitCode, message } = await here.failure(['machine', 'add', ...args]);
  expect(exitCode).not.toBe(0);
  expect(await here.json<Machine[]>('machines')).toHaveLength(before.length);
  return message;
}

async function linkOf(here: World) {
  return (await (await here.client()).machines())[0]!;
}

test('a destination that leads nowhere gets its cause, and one like an option stays a destination', async () => {
  const here = createWorld();
  clientConfig(here);
  const failing = (name: string, line: string) =>
    here.write(`ssh/hosts/${name}`, `Host ${name}\n  ProxyCommand sh -c 'echo "${line}" >&2'\n`);
  failing('typo', 'ssh: Could not resolve hostname typo: Name or service not known');
  failing('off', 'ssh: connect to host off port 22: No route to host');

  expect(await refusal(here, 'typo')).toMatch(/destination of typo is not known .*Check its spelling.*"ssh typo true"/);
  expect(await refusal(here, 'box', 'off')).toMatch(/box does not answer .*No route to host/);
  const trap = join(here.root, 'trap');
  const { stderr } = await here.attempt(['machine', 'add', 'box', '--', `-oProxyCommand=touch ${trap}`]);
  expect(stderr).toMatch(/"ssh -- .* true"/);
  expect(existsSync(trap)).toBe(false);
});

test('a command that cannot carry a link says why', async () => {
  const here = createWorld();
  here.program('deaf', 'exec "$@" </dev/null');
  here.program('chatty', 'exec yes');
  here.program('parrot', 'exec head -n 100');

  expect(await refusal(here, 'box', '--command', 'no-such-program')).toMatch(/"no-such-program", which cannot be run/);
  expect(await refusal(here, 'box', '--command', 'deaf')).toMatch(/passes its input on, as with -i/);
  expect(await refusal(here, 'box', '--command', 'chatty')).toMatch(/keeps printing/);
  expect(await refusal(here, 'box', '--command', 'parrot')).toMatch(/closed before a shell had started/);
});

test('a refused key stops the dialling, until a person connects', async () => {
  const here = createWorld();
  const { ssh, wire } = await linkedMachine(here, 'box', { style: 'ssh' });
  const keys = readFileSync(ssh!.authorizedKeys);
  writeFileSync(ssh!.authorizedKeys, '');
  wire.cut();

  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'stopped', problem: { code: 'refused_login' } });
  const { dials } = wire;
  const doctor = await here.attempt(['doctor']);
  expect(doctor.stdout).toMatch(/✗ machine box: Its link is stopped.*\n.*ssh-add.*"nexus machine connect box"/);
  expect(await here.nexus('machines')).toMatch(/box +stopped[^]*Permission denied \(publickey\)/);
  expect(wire.dials).toBe(dials);

  writeFileSync(ssh!.authorizedKeys, keys);
  expect(await here.nexus('machine', 'connect', 'box')).toMatch(/^box is up: Nexus /);
  expect((await here.attempt(['doctor'])).stdout).toContain('✓ machine box: Its link is up');
});

test('a changed or unknown host key is never accepted', async () => {
  const here = createWorld();
  const { ssh, wire } = await linkedMachine(here, 'box', { style: 'ssh' });
  makeKey(ssh!.hostKey);
  wire.cut();

  await expect.poll(() => linkOf(here)).toMatchObject({ state: 'stopped', problem: { code: 'changed_host_key' } });
  expect((await linkOf(here)).problem!.message).toContain(`${ssh!.knownHosts}:1`);
  writeFileSync(ssh!.knownHosts, '');
  expect((await here.failure(['machine', 'connect', 'box'])).message).toMatch(/does not know the host key.*terminal/);
  expect(readFileSync(ssh!.knownHosts, 'utf8')).toBe('');
});

test('a machine that lacks Node or Nexus, or has an old one, is told what to install', async () => {
  const here = createWorld();
  const { far, add } = createMachine(here, 'box', { style: 'ssh', only: [] });
  expect(await refusal(here, 'box')).toMatch(/box has no Node .*Install Node 20\.19 or later/);

  far.write('only/node', '#!/bin/sh\n[ "$1" = --version ] && echo v18.19.0\n', 0o700);
  expect(await refusal(here, 'box')).toMatch(/box has only Node v18\.19\.0/);

  rmSync(join(far.root, 'only/node'));
  symlinkSync(process.execPath, join(far.root, 'only/node'));
  expect(await refusal(here, 'box')).toMatch(/box has no Nexus .*--install/);

  install(far, await buildRelease());
  symlinkSync(join(far.bin, 'nexus'), join(far.root, 'only/nexus'));
  await far.nexus('daemon', 'start');
  expect(await refusal(here, 'box')).toMatch(/The Nexus on box \(0\.1\.0\) is too old to link.*--install/);

  const own = far.files(join(far.root, 'install/dist'));
  expect(await add('--install')).toMatchObject({ state: 'up' });
  expect(far.files(join(far.root, 'install/dist'))).toEqual(own);
});

test('a full far disk is named, and the machine links once there is room', async () => {
  const here = createWorld();
  const box = createMachine(here, 'box', { style: 'ssh' });
  const disk = canMount() ? smallDisk(box.far) : simulatedDisk(box.far, 'ENOSPC');
  box.far.program('nexus', `exec '${process.execPath}' '${box.far.nexusBin}' "$@"`);
  disk.spoil();
  expect(await refusal(here, 'box')).toMatch(/box.*The disk is full/);
  disk.mend();
  expect((await box.add()).state).toBe('up');
});

test('a machine is added only once, and never to itself', async () => {
  const here = createWorld();
  const box = await linkedMachine(here, 'box', { style: 'ssh' });
  openWay(here, here, 'me', { style: 'ssh' });

  expect(await refusal(here, 'box')).toMatch('box is added already');
  expect(await refusal(here, 'twin', 'box')).toMatch('added already, as box');
  expect(await refusal(here, 'me')).toMatch(/this very machine/);
  await expect.poll(() => linkOf(here)).toMatchObject({ name: box.name, state: 'up' });
});
