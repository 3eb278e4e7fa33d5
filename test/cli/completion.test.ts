import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeDevices } from '../../src/store/devices.js';
import { findProgram } from '../../src/system/programs.js';
import { linkedMachine } from '../support/machines.js';
import { worldWith } from '../support/stand-in/install.js';
import { inTerminal } from '../support/terminal.js';
import type { World } from '../support/world.js';

const [TAB, CLEAR_LINE] = ['\t', '\x15'];

const SHELLS = [
  { shell: 'bash', rc: '.bashrc', before: '' },
  { shell: 'zsh', rc: '.zshrc', before: 'bindkey -e; autoload -U compinit && compinit -u' },
];

describe.for(SHELLS)('$shell', ({ shell, rc, before }) => {
  const withShell = test.runIf(findProgram(shell, { PATH: process.env.PATH! }));

  /** Opens the shell, and gives a way to type a line, press Tab, and see what it becomes. */
  async function open(world: World) {
    world.write(join(world.home, rc), `${before}\neval "$(nexus autocomplete ${shell})"\nPS1='ready> '\n`);
    const terminal = inTerminal(world, [shell, '-i'], { env: { skip_global_compinit: '1' } });
    const lastLine = async () => (await terminal.screen()).split('\n').at(-1);
    await expect.poll(lastLine).toBe('ready>');
    return async (typed: string, completed: string) => {
      // The shell reads the mark only once it has finished completing.
      terminal.type(`${typed}${TAB}%`);
      await expect.poll(lastLine).toMatch(/%$/);
      expect(await lastLine()).toBe(`ready> ${completed}%`);
      terminal.type(CLEAR_LINE);
      await expect.poll(lastLine).toBe('ready>');
    };
  }

  withShell('completes machines, and their agents before and after the "@"', async () => {
    const world = await worldWith();
    await linkedMachine(world, 'box', { wired: false });
    await world.launch('--on', 'box', '--name', 'bea', 'stand-in');
    const completes = await open(world);
    for (const typed of ['b', 'bea@', 'bea@b']) await completes(`nexus show ${typed}`, 'nexus show bea@box ');
    await completes('nexus dm bea@box --timi', 'nexus dm bea@box --timing ');
    await completes('nexus launch --on b', 'nexus launch --on box ');
    await completes('nexus machine rm ', 'nexus machine rm box ');
  });

  withShell('completes commands, flags, their values, harnesses and files, and starts no daemon', async () => {
    const world = await worldWith();
    world.write(join(world.project, 'team.toml'), '');
    const completes = await open(world);
    await completes('nexus broa', 'nexus broadcast ');
    world.directory('nexus/worktrees/my shop-ada');
    await completes('nexus worktrees prune m', String.raw`nexus worktrees prune my\ shop-ada `);
    await completes(String.raw`nexus worktrees prune my\ s`, String.raw`nexus worktrees prune my\ shop-ada `);
    await completes('nexus admin dlq req', 'nexus admin dlq requeue ');
    await completes('nexus dm ada --timi', 'nexus dm ada --timing ');
    await completes('nexus dm ada --timing y', 'nexus dm ada --timing yield_turn ');
    await completes('nexus launch --name x stan', 'nexus launch --name x stand-in ');
    await completes('nexus launch claude --head', 'nexus launch claude --head');
    await completes('nexus run -m hello stan', 'nexus run -m hello stand-in ');
    await completes('nexus up tea', 'nexus up team.toml ');
    await completes('nexus we', 'nexus web ');
    await completes('nexus web ', 'nexus web devices ');
    await completes('nexus web --no', 'nexus web --no-pair ');
    await completes('nexus web --s', 'nexus web --s');
    await completes('nexus daemon install --w', 'nexus daemon install --web ');
    await completes('nexus web devices --r', 'nexus web devices --revoke ');
    const at = new Date().toISOString();
    writeDevices(world.nexusHome, [{ id: 'd_4k9x2a', name: 'iPhone', hash: '', pairedAt: at, lastSeen: at }]);
    await completes('nexus web devices --revoke ', 'nexus web devices --revoke d_4k9x2a ');
    expect(await world.json('daemon', 'status')).toMatchObject({ running: false });
  });

  withShell('completes the names of agents', async () => {
    const world = await worldWith('ada-one');
    await world.launch('--name', 'ada-two', '--project', 'shop', 'stand-in');
    const completes = await open(world);
    await completes('nexus stop ada-one a', 'nexus stop ada-one ada-two ');
    await completes('nexus wait --project s', 'nexus wait --project shop ');
    await completes('nexus attach a', 'nexus attach ada-');
    await completes('nexus send ada-o', 'nexus send ada-one ');
    await completes('nexus dm -m "two words" ada-t', 'nexus dm -m "two words" ada-two ');
    await completes('nexus search x --agent ada-t', 'nexus search x --agent ada-two ');
    await completes('nexus dm --timing=steer ada-t', 'nexus dm --timing=steer ada-two ');
  });
});
