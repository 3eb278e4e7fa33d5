import { lstatSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { socketDirectory } from '../../src/install/home.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { installCopy } from '../support/install-copy.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { batches, hold, installStandIn, worldWith } from '../support/stand-in/install.js';
import { walk } from '../support/walk.js';
import { createWorld } from '../support/world.js';

test('under an open umask all is private, and no credential reaches the disk or an argv', async () => {
  const world = createWorld();
  installStandIn(world);
  installStandInTui(world);
  // This home compiles its own code, as a new user's does.
  rmSync(join(world.nexusHome, 'cache'), { recursive: true });
  world.env.API_KEY = 'sk-very-secret';
  const launches = ['--name ada stand-in', '--name bea --tmux claude', '--name cy --backend pty claude'];
  const script = launches.map((flags) => `nexus launch ${flags}`).join(' && ');
  expect(await world.run('sh', ['-c', `umask 000 && ${script}`])).toMatchObject({ exitCode: 0 });
  for (const name of ['ada', 'bea', 'cy'])
    await world.ask(name, `[[shell echo "$API_KEY" $(umask) > "$HOME/${name}"]]`);

  expect(world.files(world.home)).toMatchObject({ ada: 'sk-very-secret 0000\n', cy: 'sk-very-secret 0000\n' });
  expect(readdirSync(join(world.nexusHome, 'cache'))).not.toEqual([]);
  expect(lstatSync(world.nexusHome).mode & 0o077).toBe(0);
  expect(walk(world.nexusHome).filter(({ stats }) => stats.mode & 0o077)).toEqual([]);
  expect(JSON.stringify([world.files(world.nexusHome), await world.agentProcesses()])).not.toContain('very-secret');
  expect(world.files(world.project)).toEqual({});
});

test('a very long NEXUS_HOME works on every backend', async () => {
  const world = createWorld();
  world.env.NEXUS_HOME = join(world.root, 'long home;'.repeat(20));
  onTestFinished(() => rmSync(socketDirectory(world.nexusHome)));
  installStandIn(world);
  installStandInTui(world);
  for (const flags of [['stand-in'], ['--tmux', 'claude'], ['--backend', 'pty', 'claude']]) {
    const { sessionId } = await world.launch(...flags);
    await world.killDaemon();
    expect(await world.ask(sessionId, 'hi')).toBe('echo: hi');
  }
  expect(lstatSync(dirname(socketDirectory(world.nexusHome))).mode & 0o777).toBe(0o700);
});

test("a pid that another process has taken is neither signalled nor mistaken for the agent's", async () => {
  const world = await worldWith('ada');
  const ada = await world.show('ada');
  const descriptor = world.descriptor(ada);
  await world.killDaemon();
  process.kill(descriptor.runtime!.host.pid, 'SIGKILL');
  const stranger = identify(world.run('sleep', ['600']).pid!)!;
  descriptor.runtime!.host = { pid: stranger.pid, started: 'long ago' };
  writeFileSync(join(world.nexusHome, 'agents', ada.sessionId, 'descriptor.json'), JSON.stringify(descriptor));

  expect(await world.ask('ada', 'hi')).toBe('echo: hi');
  await world.nexus('stop', 'ada');
  expect(isAlive(stranger)).toBe(true);
});

test('a clock that jumps and a machine that sleeps change no order and fail no mail', async () => {
  const world = createWorld();
  const offset = world.write('offset', '0');
  installCopy(world).preload(`
    const [Real, { readFileSync }] = [Date, require('node:fs')];
    const now = () => Real.now() + Number(readFileSync(${JSON.stringify(offset)}, 'utf8'));
    globalThis.Date = class extends Real { constructor(time = now()) { super(time); } static now = now; };`);
  installStandIn(world);
  const ada = await world.launch('--name', 'ada', 'stand-in');
  const { directive, release } = hold(world, 'silent');
  await world.dm('ada', directive);
  for (const days of [400, -400, 1]) {
    world.write(offset, String(days * 86_400_000));
    await world.dm('ada', `day ${days}`, '--timing', 'yield_turn');
  }
  const everything = [
    (await world.json<{ pid: number }>('daemon', 'status')).pid,
    world.descriptor(ada).runtime!.host.pid,
    ada.pid!,
  ];
  for (const pid of everything) process.kill(pid, 'SIGSTOP');
  world.write(offset, String(2 * 86_400_000));
  release();
  for (const pid of everything) process.kill(pid, 'SIGCONT');

  await world.nexus('wait', 'ada');
  await world.killDaemon();
  expect(batches(world)).toEqual([[directive], ['day 400', 'day -400', 'day 1']]);
  expect(await world.json('messages')).toMatchObject(
    [directive, 'day 400', 'day -400', 'day 1'].map((body) => ({ body, state: 'done' })),
  );
});

test.each([['stand-in'], ['--tmux', 'claude']])(
  'a host that dies as it starts fails the launch (%s)',
  async (...flags) => {
    const world = createWorld();
    installCopy(world).preload("if (process.argv[2] === 'host') process.exit(1);");
    installStandIn(world);
    installStandInTui(world);
    expect((await world.failure(['launch', ...flags])).message).toContain('ended before it could start the harness');
    expect(await world.json('members')).toEqual([]);
  },
);
