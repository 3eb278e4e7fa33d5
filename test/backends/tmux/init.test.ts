import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tmuxInitLines } from '../../../src/backends/tmux/init.js';
import { checkTmuxSetup } from '../../../src/cli/doctor/tmux.js';
import type { Finding } from '../../../src/ui/findings.js';
import { createWorld, type World } from '../../support/world.js';
import { killServer, sitDown, tmuxWorld } from './desk.js';

// As some editors save it, with no final line break.
const OWN = 'set -g status-right mine';
const [DOT, XDG] = ['home/.tmux.conf', 'home/.config/tmux/tmux.conf'];

async function addLines(world: World, file: string) {
  appendFileSync(join(world.root, file), `${await world.nexus('tmux', 'init')}\n`);
}

function statusRight(world: World) {
  return world.tmux('show-options', '-gv', 'status-right');
}

test.each([
  { has: 'no file', files: [], named: DOT },
  { has: '~/.tmux.conf', files: [DOT], named: DOT },
  { has: 'a file under ~/.config', files: [XDG], named: XDG },
  { has: 'both', files: [DOT, XDG], named: XDG },
  { has: 'XDG_CONFIG_HOME', files: ['my config/tmux/tmux.conf'], named: 'my config/tmux/tmux.conf', xdg: 'my config' },
  { has: 'tmux -f', files: [DOT, 'own.conf'], named: 'own.conf', given: true },
  { has: 'tmux -f with the first of both', files: [DOT, XDG], named: DOT, given: true },
])('with $has, the advice of init survives a restart of tmux', async ({ files, named, xdg, given }) => {
  const world = createWorld();
  if (xdg) world.env.XDG_CONFIG_HOME = join(world.root, xdg);
  for (const file of files) world.write(file, OWN);
  const start = () => world.tmux(...(given ? ['-f', join(world.root, named)] : []), 'new-session', '-d');
  const cold = await world.attempt(['tmux', 'init']);
  await start();
  const { stdout, stderr } = await world.attempt(['tmux', 'init']);
  expect(stderr).toContain(`at the end of ${join(world.root, named)},`);
  if (!given) expect(cold.stderr).toBe(stderr);
  expect(await world.json('tmux', 'init')).toEqual(stdout.split('\n'));

  await world.run('sh', ['-c', stderr.match(/^ {2}.*/gm)!.join('\n')]);
  expect(await statusRight(world)).toContain('@nexus_status');
  await killServer(world);
  await start();
  expect(await statusRight(world)).toContain('@nexus_status');
  expect(await checkTmuxSetup(world.env)).toMatchObject([{ status: 'ok' }]);
});

test('with Oh my tmux!, init names the local file and the setting of its theme', async () => {
  const world = createWorld();
  world.write(DOT, `run 'cut -c3- "$TMUX_CONF" | sh -s _apply_configuration'\n`);
  const local = world.write(`${DOT}.local`, '# EOF\n');
  const { stderr } = await world.attempt(['tmux', 'init']);
  expect(stderr).toContain(`${local}, above its "# EOF" line`);
  expect(stderr).toContain('tmux_conf_theme_status_right');
});

test('doctor says that a later file will undo the lines, while the segment still shows', async () => {
  const world = createWorld();
  const later = world.write(XDG, OWN);
  await world.tmux('new-session', '-d');
  expect(await checkTmuxSetup(world.env)).toEqual([]);
  await addLines(world, DOT);
  await world.tmux('source-file', join(world.root, DOT));

  const { stdout } = await world.attempt(['doctor', '--json']);
  expect((JSON.parse(stdout) as Finding[]).find(({ check }) => check === 'tmux.conf')).toEqual({
    check: 'tmux.conf',
    status: 'warning',
    message: `${later} sets status-right after Nexus's lines, which removes the segment.`,
    fix: `Move Nexus's lines to the end of ${later}.`,
  });
});

test('doctor says that the lines are in a file that tmux does not read, until one that it reads sources it', async () => {
  const world = createWorld();
  const own = world.write('own.conf', OWN);
  await world.tmux('-f', own, 'new-session', '-d');
  await addLines(world, DOT);
  const [unread] = await checkTmuxSetup(world.env);
  expect(unread!.message).toContain(`${join(world.root, DOT)}, which your tmux does not read`);
  expect(unread!.fix).toContain(own);

  appendFileSync(own, '\nsource-file -q ~/.tmux.conf\n');
  expect((await checkTmuxSetup(world.env))[0]!.message).toContain('has not read');
  await world.tmux('source-file', own);
  expect(await checkTmuxSetup(world.env)).toMatchObject([{ status: 'ok' }]);
});

test('a theme that loads late is warned of by init, and found out by doctor', async () => {
  const world = tmuxWorld(`run -b 'tmux wait-for late; tmux set -g status-right theme'`);
  expect((await world.attempt(['tmux', 'init'])).stderr).toContain('take out the -b');
  await addLines(world, DOT);
  await world.tmux('new-session', '-d', ';', 'wait-for', '-S', 'late');
  await expect.poll(() => statusRight(world)).toBe('theme');
  expect((await checkTmuxSetup(world.env))[0]!.message).toContain('has replaced status-right');
});

test('doctor accepts a segment that the user has placed in status-left', async () => {
  const world = tmuxWorld(`set -g status-left '#{E:@nexus_status}'`);
  await addLines(world, DOT);
  appendFileSync(join(world.root, DOT), OWN);
  await world.tmux('new-session', '-d');
  expect(await checkTmuxSetup(world.env)).toMatchObject([{ status: 'ok' }]);
});

test('doctor warns of a plugin that would start every saved program again', async () => {
  const world = tmuxWorld(`set -g @resurrect-processes ':all:'`);
  await world.tmux('new-session', '-d');
  expect((await checkTmuxSetup(world.env))[0]!.message).toContain("a copy of each agent's harness");
});

test.each([0, 1])(
  'the picker key falls back to the nexus on PATH when path %i of its command is gone',
  async (gone) => {
    const world = tmuxWorld();
    world.program('nexus', 'echo "on PATH: $*"; exec cat');
    const command = [world.program('old-node', 'echo stale; exec cat'), world.write('old/nexus.cjs', '')];
    const user = await sitDown(world);
    await world.tmux('source-file', world.write('init.conf', tmuxInitLines(command).join('\n')));
    rmSync(command[gone]!);
    user.terminal.type('\x02A');
    await user.terminal.shows('on PATH: attach');
  },
);
