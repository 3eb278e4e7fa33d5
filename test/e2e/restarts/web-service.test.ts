import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { paths } from '../../../src/install/home.js';
import { serviceFile } from '../../../src/install/service.js';
import type { DaemonStatus } from '../../../src/protocol/daemon-api.js';
import type { Installed } from '../../../src/protocol/service.js';
import { findDaemonProcess } from '../../../src/store/daemon-process.js';
import { findWebServer } from '../../../src/store/web-server.js';
import type { Finding } from '../../../src/ui/findings.js';
import { commandOfUnit, oddWorld, readPlist } from '../../support/service.js';
import { follow } from '../../support/stream.js';
import { ask, bearer, codeIn } from '../../support/web.js';
import type { World } from '../../support/world.js';

/** Sets `web.port` to a port that is taken until the returned listener closes. */
async function takePort(world: World) {
  const listener = createServer().listen(0, '127.0.0.1').unref();
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  world.write(paths.settings(world.nexusHome), `[web]\nport = ${port}\n`);
  return { listener, port };
}

async function doctor(world: World, env?: Record<string, string>) {
  const { stdout } = await world.attempt(['doctor', '--json'], { env });
  return (JSON.parse(stdout) as Finding[]).filter(({ check }) => check === 'web');
}

const serves = (world: World, pid?: number) => expect.poll(() => findWebServer(world.nexusHome)?.pid).toBe(pid);

test('the unit takes over from a foreground server, prints no code, and spares the daemon', async () => {
  const { world, told } = oddWorld('systemctl');
  const { listener, port } = await takePort(world);
  const { file, name } = (await world.json<Installed>('daemon', 'install', '--web', '--restore')).web!;
  expect(told().slice(-2)).toEqual([`--user enable ${file}`, `--user restart ${name}`]);
  expect((await world.json<DaemonStatus>('daemon', 'status')).service?.web).toEqual({ file, name });
  const verified = await world.run('systemd-analyze', ['verify', '--user', file]);
  expect([verified.exitCode, verified.stdout + verified.stderr]).toEqual([0, '']);
  for (const line of ['KillMode=process', 'Restart=on-failure', 'StartLimitIntervalSec=0'])
    expect(readFileSync(file, 'utf8')).toContain(`\n${line}\n`);

  // A failure, so it is tried again.
  expect(await commandOfUnit(world, file, 'ExecStart')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('is in use') as string,
  });
  expect(await doctor(world)).toMatchObject([
    { status: 'warning', fix: expect.stringContaining(`port ${port}`) as string },
  ]);
  listener.close();

  const foreground = follow<{ url: string }>(world, ['web']);
  await foreground.until(() => true);
  const service = commandOfUnit(world, file, 'ExecStart');
  expect(String(await once(service.stderr, 'data'))).toContain('takes over when that ends');
  await world.nexus('daemon', 'stop');
  foreground.command.kill();
  await serves(world, service.pid);
  const { url } = await world.json<{ url: string }>('web');
  await ask(port, '/api/pair', { method: 'POST', headers: bearer(codeIn(url)) });

  const note = paths.webServer(world.nexusHome);
  world.write(note, JSON.stringify({ ...findWebServer(world.nexusHome), build: 'earlier' }));
  const { token } = await world.json<{ token: string }>('register', '--name', 'ci');
  expect(await doctor(world, { NEXUS_TOKEN: token })).toMatchObject([
    { status: 'ok', message: `The page is served at http://127.0.0.1:${port}/, with 1 device paired.` },
    { status: 'warning', fix: 'Run "nexus daemon install --restore --web" again.' },
  ]);

  const daemon = findDaemonProcess(world.nexusHome)!;
  service.kill();
  const { exitCode, stdout, stderr } = await service;
  expect([exitCode, stdout, findDaemonProcess(world.nexusHome)]).toEqual([143, '', daemon]);
  expect(stderr).not.toContain('#');

  // This manager stops nothing, as one that cannot be reached.
  const next = commandOfUnit(world, file, 'ExecStart');
  await serves(world, next.pid);
  expect(await world.json('daemon', 'install')).not.toHaveProperty('web');
  expect(told()).toEqual(expect.arrayContaining([`--user stop ${name}`, `--user disable ${name}`]));
  expect([(await next).exitCode, existsSync(file)]).toEqual([0, false]);
  expect(await doctor(world)).toEqual([]);
  world.write(paths.settings(world.nexusHome), '[web]\nurl = "https://box.example"\n');
  expect(await doctor(world)).toMatchObject([
    { message: 'web.url is https://box.example, but nothing serves the page.' },
  ]);
});

test('the launchd agent is read afresh when installed again, and ends for good with its home', async () => {
  const { world, told } = oddWorld('launchctl');
  (await takePort(world)).listener.close();
  const client = await world.client();
  await client.installService({ web: true });
  const { file, name } = (await client.installService({ web: true })).web!;
  const domain = `gui/${process.getuid!()}`;
  const ofPage = () => told().filter((line) => line.includes(name));
  expect(ofPage()).toEqual([`bootstrap ${domain} ${file}`, `bootout ${domain}/${name}`, `bootstrap ${domain} ${file}`]);

  // launchd refuses the label once, as it does while the last server is still ending.
  const launchctl = world.program('real-launchctl', readFileSync(`${world.bin}/launchctl`, 'utf8'));
  const mark = `${world.root}/refused`;
  world.program('launchctl', `case "$*" in bootstrap*nexus.web*) mkdir ${mark} && exit 5;; esac; ${launchctl} "$@"`);
  expect([(await client.installService({ web: true })).problem, existsSync(mark)]).toEqual([null, true]);

  const agent = await readPlist(file);
  expect(agent).toMatchObject({ Label: name, AbandonProcessGroup: true, KeepAlive: { SuccessfulExit: false } });
  const [program, ...args] = agent.ProgramArguments;
  const env = { HOME: world.home, ...agent.EnvironmentVariables };
  const start = () => execa(program!, args, { env, extendEnv: false, reject: false });
  const service = start();
  expect(String(await once(service.stderr, 'data'))).toContain('Serving');
  await world.nexus('daemon', 'stop');
  renameSync(world.nexusHome, `${world.root}/moved`);
  await service;
  expect([(await start()).exitCode, existsSync(world.nexusHome)]).toEqual([0, false]);

  expect(await world.nexus('daemon', 'uninstall')).toContain(`\nRemoved ${file}`);
  expect([ofPage().at(-1), existsSync(file)]).toEqual([`bootout ${domain}/${name}`, false]);
});

test("only a person installs it, a stranger's file stays, and its own goes even without the daemon's", async () => {
  const { world, told } = oddWorld(process.platform === 'linux' ? 'systemctl' : 'launchctl');
  const client = await world.client();
  const agent = await world.client({ NEXUS_TOKEN: (await client.register('ci')).token });
  const [daemon, page] = [serviceFile(world.nexusHome, world.env), serviceFile(world.nexusHome, world.env, 'web')];
  await expect(agent.installService({ web: true })).rejects.toMatchObject({ code: 'forbidden' });
  expect([told(), existsSync(daemon.file), existsSync(page.file)]).toEqual([[], false, false]);

  await client.installService({ web: true });
  rmSync(daemon.file);
  expect([(await client.uninstallService()).removed?.file, existsSync(page.file)]).toEqual([page.file, false]);

  world.write(page.file, 'mine');
  await expect(client.installService({ web: true })).rejects.toThrow('was not written by Nexus');
  await client.installService();
  await client.uninstallService();
  expect(readFileSync(page.file, 'utf8')).toBe('mine');
});
