import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seen } from '../../support/stand-in/install.js';
import { nexusInTerminal } from '../../support/terminal.js';
import { REPOSITORY } from '../../support/world.js';
import { about, IDLE_TUI, launch, logTmuxCalls, paneOf, panes, revive, sitDown, tmuxWorld } from './desk.js';

test('arguments and directory arrive verbatim, at the launch and after the server and the daemon have ended', async () => {
  const world = tmuxWorld();
  const cwd = world.directory('a b #(touch ran) #[x] $1;');
  // A revival leaves out what Claude Code takes for a first prompt or a choice of conversation.
  const once = ['-c', 'x', '-c', 'y;', '--name', '--json', '--help', '#(id)', ''];
  const always = ['-n', 'hi', '--model', 'go;', '--add-dir', '#(id)', '', '😀', 'Enter', 'x'.repeat(50_000)];
  await world.launch('--tui', '--name', 'ada', '--cwd', cwd, 'claude', ...once, ...always);
  await world.ask('ada', 'hello');

  await world.killDaemon();
  await world.tmux('kill-server');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
  expect(await world.ask('ada', 'again')).toBe('echo: again');

  const starts = seen(world, 'start');
  const [first, second] = starts.map(({ argv }) => `\0${argv!.join('\0')}\0`);
  expect(first).toContain(`\0${[...once, ...always].join('\0')}\0`);
  expect(second).toContain(`\0${['--name', '--json', '--help', ...always].join('\0')}\0`);
  expect(starts.map((start) => start.cwd)).toEqual([cwd, cwd]);
  expect(await about(world, await paneOf(world, 'ada'), '#{pane_current_path}')).toBe(cwd);
});

test("the harness has the launching shell's environment with the pane's terminal, and the host has no NODE_OPTIONS", async () => {
  const world = tmuxWorld('set -g default-terminal screen-256color');
  const user = await sitDown(world);
  const loaded = join(world.root, 'loaded');
  const preload = world.write('preload.cjs', `require('fs').writeFileSync('${loaded}', '')`);
  await world.tmux('set-environment', '-g', 'NODE_OPTIONS', `--require ${preload}`);
  Object.assign(user.env, { FROM_SHELL: 'yes' });
  const { pane } = (await user.launch('ada')).tmux!;

  await world.ask('ada', '[[shell echo "$TERM $TMUX_PANE $FROM_SHELL" > terminal]]');
  expect(readFileSync(join(world.project, 'terminal'), 'utf8')).toBe(`screen-256color ${pane} yes\n`);
  expect(existsSync(loaded)).toBe(false);
});

test('a server that Nexus starts carries nothing of the agent that it was started for or by', async () => {
  const world = tmuxWorld();
  await (await sitDown(world, 'work', ['-L', 'second'])).launch('ada');
  await world.ask('ada', '[[shell env -u TMUX nexus launch --tui --name bea --env ONLY_BEA=1 claude]]');
  const environment = await world.tmux('show-environment', '-g');
  expect(environment).toContain(`HOME=${world.home}`);
  expect(environment).not.toMatch(/^(TMUX_PANE|ONLY_BEA|CLAUDE\w*|NEXUS_(?!HOME|PORTABLE)\w+)=/m);

  await world.nexus('stop', 'ada');
  expect((await world.show('bea')).state).toBe('idle');
});

test("after kill-server, a new server's panes with the same ids are neither used nor closed", async () => {
  const world = tmuxWorld();
  const user = await sitDown(world);
  const ids = [user.pane, (await user.launch('ada', '--split')).tmux!.pane, (await user.launch('bea')).tmux!.pane];
  await world.killDaemon();
  await world.tmux('kill-server');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
  await expect.poll(() => world.run('tmux', ['new-session', '-d', '-s', 'play', 'cat'])).toMatchObject({ exitCode: 0 });
  await world.tmux('new-window', '-n', 'ada', 'cat', ';', 'new-window', '-n', 'bea', 'cat');
  const format = '#{pane_id} #{session_name} #{window_name} #{window_panes} #{pane_pid} #{cursor_x},#{cursor_y}';
  await world.tmux('rename-window', '-t', ids[0]!, 'first');
  const strangers = await panes(world, format);
  expect(await panes(world)).toEqual(ids);

  expect(await world.json('members')).toMatchObject([{ state: 'offline' }, { state: 'offline' }]);
  await world.nexus('rename', 'bea', 'cy');
  await world.nexus('rm', 'cy');
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  expect(await about(world, await paneOf(world, 'ada'), '#{session_name}')).toBe('nexus-ada');
  await world.nexus('stop', 'ada');
  await expect.poll(() => panes(world, format)).toEqual(strangers);
});

test('a pane that the user has respawned with their own program is theirs', async () => {
  const world = tmuxWorld();
  const { pane } = (await launch(world, 'ada')).tmux!;
  await world.tmux('respawn-pane', '-k', '-t', pane, 'cat');
  await world.until('ada', 'offline');
  await revive(world, 'ada');
  await world.nexus('rm', 'ada');
  await expect.poll(() => panes(world)).toEqual([pane]);
});

test('kill-pane ends all that the agent started, and a message revives it', async () => {
  const world = tmuxWorld();
  const { pane } = (await launch(world, 'ada')).tmux!;
  await world.ask('ada', `[[shell (trap '' HUP; exec sleep 600) > /dev/null 2>&1 &]]`);
  expect(await world.agentProcesses()).toContainEqual(expect.objectContaining({ args: 'sleep 600' }));

  await world.tmux('kill-pane', '-t', pane);
  expect((await world.until('ada', 'offline')).detail).toContain('terminal was closed');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

test.each([
  ['C-c', 'SIGINT'],
  ['C-\\', 'SIGQUIT'],
])('%s during start-up fails the launch with its cause, and leaves nothing', async (key, signal) => {
  const world = tmuxWorld();
  world.program('claude', '[ "$1" = --version ] && exit; ulimit -c 0; echo starting; exec sleep 600');
  const launching = world.attempt(['launch', '--tui', '--name', 'ada', 'claude']);
  await expect.poll(() => world.tmux('capture-pane', '-p', '-t', '=nexus-ada:')).toContain('starting');
  await world.tmux('send-keys', '-t', '=nexus-ada:', key);

  const { exitCode, stderr } = await launching;
  expect(stderr).toContain(`killed by ${signal}`);
  expect(exitCode).toBe(1);
  await expect.poll(() => world.agentProcesses()).toEqual([]);
  await expect.poll(() => panes(world)).toEqual([]);
});

test('Ctrl-Z does not freeze the agent or lose its draft', async () => {
  const world = tmuxWorld();
  await launch(world, 'ada');
  const terminal = nexusInTerminal(world, ['attach', 'ada']);
  await terminal.shows(IDLE_TUI);
  terminal.type('half\x1a');
  await terminal.shows('resumed');
  terminal.type(' done\r');
  await terminal.shows('echo: half done');
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

test('a failed start gives its exit code and last output, and leaves no pane', async () => {
  const world = tmuxWorld('set -g remain-on-exit on');
  world.program('claude', 'echo please log in; exit 7');
  const { exitCode, stderr } = await world.attempt(['launch', '--tui', '--name', 'ada', 'claude']);
  expect(stderr).toMatch(/claude exited with code 7.*please log in/s);
  expect(exitCode).toBe(1);
  await expect.poll(() => panes(world)).toEqual([]);
});

test("a tmux that fails is reported in tmux's own words", async () => {
  const world = tmuxWorld();
  world.program('tmux', 'echo "protocol version mismatch" >&2; exit 1');
  const { exitCode, stderr } = await world.attempt(['launch', '--tui', '--name', 'ada', 'claude']);
  expect(stderr).toContain('tmux failed: protocol version mismatch');
  expect(exitCode).toBe(1);
  expect(await world.json('members')).toEqual([]);
});

test("a revival uses the launching shell's tmux, and the one on PATH once that is gone", async () => {
  const world = tmuxWorld();
  const calls = await logTmuxCalls(world);
  await launch(world, 'ada');
  await revive(world, 'ada');
  expect(calls().filter((call) => call.includes('new-session'))).toHaveLength(2);
  await world.nexus('stop', 'ada');
  rmSync(join(world.bin, 'tmux'));
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
});

// Node restores the terminal as it exits, and aborts if it cannot. That left a core file in the project.
test('a host exits cleanly after its pane has gone', async () => {
  const world = tmuxWorld();
  const host = world.write(
    'host.mts',
    `import { openTerminal } from '${REPOSITORY}/src/backends/tmux/terminal.ts';
    openTerminal({ label: 'ada', place: { program: 'tmux', socket: '', placement: 'session' } });
    const alive = setInterval(() => {}, 1000);
    process.on('SIGTERM', () => clearInterval(alive));
    console.log('pid', process.pid, 'ready');`,
  );
  const code = world.write('exit/code', '');
  const script = `trap '' HUP; ulimit -c 0; '${process.execPath}' --import tsx ${host}; echo $? > ${code}`;
  await world.tmux('new-session', '-d', '-c', REPOSITORY, 'sh', '-c', script);
  await expect.poll(() => world.tmux('capture-pane', '-p')).toContain('ready');
  const pid = Number(/pid (\d+)/.exec(await world.tmux('capture-pane', '-p'))![1]);

  await world.tmux('new-window', ';', 'kill-pane', '-t', '%0');
  process.kill(pid, 'SIGTERM');
  await expect.poll(() => readFileSync(code, 'utf8')).not.toBe('');
  expect(readFileSync(code, 'utf8')).toBe('0\n');
});
