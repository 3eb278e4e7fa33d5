import { join } from 'node:path';
import { expect, test } from 'vitest';
import { about, IDLE_TUI, panes, sitDown, tmuxWorld } from '../../backends/tmux/desk.js';
import { hearAlerts } from '../../support/alerts.js';
import { createMachine, type WayOptions } from '../../support/machines.js';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { nexusInTerminal } from '../../support/terminal.js';
import type { World } from '../../support/world.js';

const DETACH = '\x1d';

async function withBox(options?: WayOptions) {
  const here = tmuxWorld();
  hearAlerts(here, 'kinds = ["done"]');
  const way = createMachine(here, 'box', options);
  installStandInTui(way.far);
  await way.add();
  return { here, ...way };
}

function launchBea(here: World, ...flags: string[]) {
  return here.launch('--on', 'box', '--tui', '--name', 'bea', ...flags, 'claude');
}

async function copiers(far: World) {
  return (await far.processes()).filter(({ args }) => args.includes('process.stdin.pipe'));
}

test.each(['tmux', 'pty'])(
  'outside tmux, an agent on %s is revived in this terminal, and is back after a cut link',
  async (backend) => {
    const { here, far, wire } = await withBox({ style: backend === 'tmux' ? 'ssh' : 'container' });
    await launchBea(here, '--backend', backend);
    await here.nexus('stop', 'bea@box');
    expect((await here.failure(['attach', 'bea@box'])).message).toContain('needs a terminal');
    const user = nexusInTerminal(here, ['attach', 'bea@box']);
    await user.shows('stand-in 100x30 idle');
    expect(user.output).toContain('Ctrl-] detaches');
    user.type('\x02d 世界\r~.\r');
    await user.shows(/echo: d 世界[^]*echo: ~\./);
    user.resize(70, 20);
    await user.shows('stand-in 70x20 idle');

    // Each new connection to the daemon is warned of this.
    here.write(join(here.nexusHome, 'config.toml'), 'no_such_key = 1');
    await expect.poll(async () => (await here.attempt(['members'])).stderr).toContain('not in force');
    wire.silence();
    wire.cut();
    await user.shows(/echo: ~\.[^]*No link to box/);
    user.type('too late');
    wire.repair();
    await here.nexus('machine', 'connect', 'box');
    await expect.poll(() => user.screen()).not.toContain('No link');
    user.type('kept\r');
    await user.shows('echo: kept');
    expect(user.output).not.toMatch(/too late|not in force/);

    wire.silence();
    user.type(`x${DETACH}`);
    expect(await user.exited).toBe(0);
    wire.repair();
    await user.shows('Detached from bea@box');
    expect(user.emulator.modes.bracketedPasteMode).toBe(false);
    await expect.poll(() => copiers(far)).toEqual([]);
    expect((await far.show('bea')).state).not.toBe('offline');
  },
);

test('inside tmux it has one window, whose turns count as seen only while the user is there', async () => {
  const { here, far, wire } = await withBox();
  const user = await sitDown(here);
  user.terminal.type('nexus launch --on box --name bea claude\r');
  await user.terminal.shows(/stand-in 120x39 idle[^]*1:bea@box\*/);
  const view = (await user.focus())!;
  const seen = async () => (await here.show('bea@box')).lastTurn;
  await here.ask('bea@box', 'one', '--timing', 'yield_turn');
  await expect.poll(seen).toMatchObject({ turn: 1, seen: true });

  user.terminal.type('\x02p');
  await user.terminal.shows(/bea@box:s_\w+/);
  await here.tmux('send-keys', '-t', view, 'two', 'Enter');
  await user.terminal.shows('bea@box is done');
  expect(await seen()).toMatchObject({ turn: 2, seen: false });
  user.terminal.type('nexus attach bea@box\r');
  await expect.poll(() => user.focus()).toBe(view);
  await expect.poll(seen).toMatchObject({ turn: 2, seen: true });
  expect(await panes(here)).toHaveLength(2);
  expect(await far.tmux('list-clients')).toBe('');

  process.kill(Number(await about(here, view, '#{pane_pid}')), 'SIGKILL');
  await expect.poll(() => copiers(far)).toEqual([]);

  await expect.poll(() => user.focus()).toBe(user.pane);
  user.terminal.type('nexus attach bea@box\r');
  await user.terminal.shows(IDLE_TUI);
  wire.silence();
  await far.killDaemon();
  await expect.poll(() => copiers(far)).toEqual([]);
  wire.cut();
  await user.terminal.shows('No link to box');
  user.terminal.type(DETACH);
  await expect.poll(() => panes(here)).toEqual([user.pane]);
});

test('--split places the view here, which ends with its agent, and top attaches in a plain terminal', async () => {
  const { here, far } = await withBox();
  const user = await sitDown(here);
  await user.launch('bea', '--on', 'box', '--split');
  await user.terminal.shows(/shell>[^]*stand-in 120x19 idle/);
  expect(await user.focus()).toBe(user.pane);
  expect(await panes(far, '#{session_name}')).toEqual(['nexus-bea']);

  const top = nexusInTerminal(here, ['top']);
  await top.shows('▸ bea@box');
  top.type('\r');
  await top.shows(IDLE_TUI);
  top.type('from top\r');
  for (const terminal of [top, user.terminal]) await terminal.shows('echo: from top');
  await here.nexus('stop', 'bea@box');
  await top.shows(/▸ bea@box.*offline[^]*q quit/);
  await expect.poll(() => panes(here)).toEqual([user.pane]);
});

test('what cannot be attached to says why', async () => {
  const { here, far } = await withBox();
  await here.launch('--on', 'box', '--name', 'cy', 'stand-in');
  await here.nexus('register', '--name', 'ada');
  expect((await here.failure(['attach', 'cy@box'])).message).toBe(
    'cy@box is headless, so it has no terminal. Watch it with "nexus log cy@box --follow".',
  );
  expect((await here.failure(['launch', '--on', 'box', '--window', 'claude'])).message).toContain('current tmux');
  expect((await far.failure(['attach', 'ada@laptop'])).code).toBe('forbidden');
});
