import { existsSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { checkLoginService } from '../../../src/cli/doctor/service.js';
import type { Installed } from '../../../src/client/index.js';
import { serviceText } from '../../../src/install/service-text.js';
import type { DaemonStatus } from '../../../src/protocol/daemon-api.js';
import { comebackFlags } from '../../../src/store/comeback.js';
import { findDaemonProcess } from '../../../src/store/daemon-process.js';
import { installStandIn } from '../../support/stand-in/install.js';
import { commandOfUnit, oddWorld, readPlist } from '../../support/service.js';
import type { World } from '../../support/world.js';

const status = (world: World) => world.json<DaemonStatus>('daemon', 'status');

test('the unit is valid, restores at login, and its stop spares the agents', async () => {
  const { world, told } = oddWorld('systemctl');
  installStandIn(world);
  const ada = await world.launch('--name', 'ada', 'stand-in');
  const { file, name, problem } = await world.json<Installed>('daemon', 'install', '--restore');
  expect([problem, told()]).toEqual([null, ['--user daemon-reload', `--user enable ${file}`, `--user start ${name}`]]);
  expect(readFileSync(file, 'utf8')).not.toContain('very-secret');
  expect(readFileSync(file, 'utf8')).toMatch(/^KillMode=process$/m);
  expect((await status(world)).service).toEqual({ manager: 'systemd', name, file, restore: true });

  const verified = await world.run('systemd-analyze', ['verify', '--user', file]);
  expect([verified.exitCode, verified.stdout + verified.stderr]).toEqual([0, '']);
  // At this level it prints what it has made of the file.
  const read = await world.run('systemd-analyze', ['verify', '--user', file], { env: { SYSTEMD_LOG_LEVEL: 'debug' } });
  expect(read.stdout).toContain(`Environment: NEXUS_HOME=${world.nexusHome}\n`);

  // Idle as it is, a daemon that is killed comes back.
  await world.killDaemon({ spared: true });
  await expect.poll(() => findDaemonProcess(world.nexusHome)).toBeDefined();

  await world.reboot();
  const [started] = await Promise.all([commandOfUnit(world, file, 'ExecStart'), world.nexus('members')]);
  expect(started.exitCode, started.stderr).toBe(0);
  const { pid, state } = await world.show('ada');
  expect([state, pid === ada.pid]).toEqual(['idle', false]);
  expect((await commandOfUnit(world, file, 'ExecStop')).exitCode).toBe(0);
  await expect.poll(async () => (await world.processes()).length).toBe((await world.agentProcesses()).length);
  expect((await world.show('ada')).pid).toBe(pid);

  await world.nexus('daemon', 'uninstall');
  expect(told().slice(3)).toEqual([`--user stop ${name}`, `--user disable ${name}`, '--user daemon-reload']);
  expect([existsSync(file), comebackFlags(world.nexusHome)]).toEqual([false, []]);
  expect(await world.nexus('daemon', 'uninstall')).toBe('The daemon is not installed.');
});

test('the launchd agent parses, starts the daemon, and is read afresh when installed again', async () => {
  const { world, told } = oddWorld('launchctl');
  const client = await world.client();
  await client.installService({ restore: true });
  const { file, name } = await client.installService();
  const domain = `gui/${process.getuid!()}`;
  expect(told()).toEqual([`bootstrap ${domain} ${file}`, `bootout ${domain}/${name}`, `bootstrap ${domain} ${file}`]);

  const agent = await readPlist(file);
  expect(agent).toMatchObject({
    ...{ Label: name, RunAtLoad: true, AbandonProcessGroup: true, KeepAlive: { SuccessfulExit: false } },
    EnvironmentVariables: { NEXUS_HOME: world.nexusHome },
  });
  expect(JSON.stringify(agent)).not.toMatch(/very-secret|restore/);
  await world.nexus('daemon', 'stop');
  const [program, ...args] = agent.ProgramArguments;
  await execa(program!, args, { env: { HOME: world.home, ...agent.EnvironmentVariables }, extendEnv: false });
  expect((await status(world)).running).toBe(true);
});

test("with no manager it names the next step, doctor finds a Node that has gone, and a stranger's file stays", async () => {
  const { world } = oddWorld(process.platform === 'linux' ? 'systemctl' : 'launchctl');
  for (const manager of ['systemctl', 'launchctl'])
    world.program(manager, 'echo "Failed to connect to bus" >&2; exit 1');
  const { exitCode, stdout } = await world.attempt(['daemon', 'install']);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/not in force yet.*Failed to connect to bus.*login/)]);

  const service = (await status(world)).service!;
  const moved = { ...service, node: '/gone/node', nexus: world.nexusBin, env: {} };
  world.write(service.file, serviceText(moved));
  expect(checkLoginService(world.nexusHome, world.env)).toMatchObject([
    { message: `${service.file} runs /gone/node, which has gone.`, fix: 'Run "nexus daemon install" again.' },
  ]);

  world.write(service.file, 'mine');
  for (const command of ['install', 'uninstall'])
    expect((await world.failure(['daemon', command])).message).toContain('was not written by Nexus');
  expect(readFileSync(service.file, 'utf8')).toBe('mine');
});
