import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify, isAlive } from '../../src/system/processes.js';
import { sharedServers } from '../../src/system/shared-servers.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { worldWith } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';

/** The process whose pid a script writes to a file of the project. */
async function noted(world: World, file: string) {
  await expect.poll(() => world.files(world.project)[file]).toMatch(/\d\n/);
  return identify(Number(world.files(world.project)[file]))!;
}

test.each(['stop', 'a killed host'])(
  "a tmux server that an agent started outlives %s, and is nobody's",
  async (how) => {
    const world = await worldWith('ada');
    installStandInTui(world);
    await world.ask('ada', '[[shell tmux new -d -s first; (sleep 600 >/dev/null 2>&1 & echo $! > own)]]');
    // The panes of the user get its variables, and one leaves a job behind.
    await world.tmux('new', '-d', '-s', 'gone', '-c', world.project, 'trap "" HUP; sleep 601 & echo $! > job');
    const ask =
      'nexus whoami > before; until [ -e stopped ]; do sleep 0.05; done; nexus whoami > after; echo $$ > pane; sleep 602';
    await world.tmux('new', '-d', '-s', 'work', '-c', world.project, `env | grep -c NEXUS_TOKEN > marked; ${ask}`);
    await expect
      .poll(() => world.files(world.project))
      .toMatchObject({ marked: '1\n', before: expect.stringMatching(/^human/) as '' });
    const [own, job] = [await noted(world, 'own'), await noted(world, 'job')];
    const bea = await world.launch('--name', 'bea', '--tmux', 'claude');

    if (how === 'stop') await world.nexus('stop', 'ada');
    else process.kill(world.descriptor(await world.show('ada')).runtime!.host.pid, 'SIGKILL');
    await world.until('ada', 'offline');
    world.write(join(world.project, 'stopped'), '');

    expect([own, job, await noted(world, 'pane')].map(isAlive)).toEqual([false, true, true]);
    expect(world.files(world.project).after).toMatch(/^human/);
    expect(await world.show('bea')).toMatchObject({ state: 'idle', pid: bea.pid });
    expect(await world.ask('bea', '[[shell nexus whoami > bea]] [[say done]]')).toBe('done');
    expect(world.files(world.project).bea).toMatch(/^bea/);
  },
);

test('a server that the settings name is spared once it is in the background', async () => {
  const world = await worldWith();
  world.write('nexus/config.toml', 'shared_servers = ["Build-Cache"]');
  world.program('build-cache', 'echo $$ > "$1"; while sleep 1; do :; done');
  await world.launch('--name', 'ada', 'stand-in');
  await world.dm('ada', '[[shell (build-cache shared >/dev/null 2>&1 &); build-cache foreground]]');
  const servers = [await noted(world, 'shared'), await noted(world, 'foreground')];
  await world.nexus('stop', 'ada');
  expect(servers.map(isAlive)).toEqual([true, false]);
});

test.each([
  ['tmux new -d', true],
  ['/usr/bin/SCREEN -dmS work', true],
  ['ssh: /home/me/.ssh/box [mux]', true],
  ['gpg-agent --homedir /home/me/.gnupg --use-standard-socket --daemon', true],
  ['/usr/bin/emacs-29 --daemon', true],
  ['/usr/lib/git-core/git credential-cache--daemon /tmp/socket', true],
  ['/usr/bin/java -cp x.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.5', true],
  ['/usr/lib/firefox/firefox http://localhost:3000', true],
  ['/opt/google/chrome/chrome --headless=new', false],
  ['ssh -fN -L 5432:db:5432 box', false],
  ['node node_modules/.bin/vite', false],
  ['tail -f tmux', false],
  ['postgres -D data', false],
  ['', false],
])('"%s" is shared: %s', (commandLine, shared) => {
  expect(sharedServers([''])(commandLine)).toBe(shared);
});
