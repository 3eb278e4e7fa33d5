import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from '@oclif/core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { complete } from '../../src/cli/completion/complete.js';
import { paths } from '../../src/install/home.js';
import { writeDevices } from '../../src/store/devices.js';
import { findProgram } from '../../src/system/programs.js';
import { openWay } from '../support/machines.js';
import { installStandIn } from '../support/stand-in/install.js';
import { inTerminal } from '../support/terminal.js';
import { REPOSITORY, World } from '../support/world.js';

const [TAB, CLEAR_LINE] = ['\t', '\x15'];
const ODD = 'my $(touch ran) `touch ran`; *';
const manifest = JSON.parse(readFileSync(join(REPOSITORY, 'oclif.manifest.json'), 'utf8')) as {
  commands: Record<string, Command.Loadable>;
};

let world: World;
let far: World;

beforeAll(async () => {
  [world, far] = [new World(), new World()];
  [world, far].forEach(installStandIn);
  await openWay(world, far, 'box', { wired: false }).add();
  const nexus = await world.client();
  const agents = [{ name: 'ada' }, { name: 'api/cy', project: 'shop' }, { name: 'bea', on: 'box' }];
  await Promise.all(agents.map((agent) => nexus.launch({ harness: 'stand-in', cwd: world.project, ...agent })));
  await world.nexus('daemon', 'stop');

  const changes = [
    { t_1: { state: 'queued', title: 'Add a cart' } },
    { t_2: { state: 'review', title: `${ODD}\x1b[2J\n%F{red}` }, t_3: { state: 'cancelled', title: 'Drop it' } },
    { t_1: { state: 'landed' } },
  ];
  world.write(paths.taskFile(world.nexusHome), changes.map((tasks) => `${JSON.stringify({ tasks })}\n`).join(''));
  for (const name of [ODD, 'two\nlines']) world.directory(join(paths.worktrees(world.nexusHome), name));
  world.write(join(world.project, 'team.toml'), '');
  const at = new Date().toISOString();
  writeDevices(world.nexusHome, [{ id: 'd_4k9x2a', name: 'iPhone', hash: '', pairedAt: at, lastSeen: at }]);
}, 60_000);

afterAll(async () => {
  await world.close();
  await far.close();
});

test.for([
  ['broa', 'broadcast'],
  ['help broa', 'broadcast'],
  ['admin dlq req', 'requeue'],
  ['web ', 'devices'],
  ['web --no', '--no-pair'],
  ['web --s', ''],
  ['web devices --revoke ', 'd_4k9x2a'],
  ['dm ada --timi', '--timing'],
  ['dm ada --timing y', 'yield_turn'],
  ['dm --timing=steer ad', 'ada'],
  ['dm -m a ad', 'ada'],
  ['run -m hello stan', 'stand-in'],
  ['launch --worktree stan', 'stand-in'],
  ['launch --worktree=', ''],
  ['launch claude --head', ''],
  ['stop ada a', 'api/cy'],
  ['show c', 'cy'],
  ['show "api/', 'api/cy'],
  ['show b', 'bea@box'],
  ['search x --agent ad', 'ada'],
  ['wait --project ', 'shop'],
  ['launch --name ', 'api/'],
  ['rename ada a', 'api/'],
  ['set ada --accept-from human,b', 'human,bea@box'],
  ['launch --on ', 'box local'],
  ['machine connect ', 'box'],
  ['machine rm ', 'box'],
  ['machine add ', ''],
  ['land ', 't_2'],
  ['land t_2 ', ''],
  ['diff ', 't_2 t_1 t_3'],
  ['task show ', 't_2 t_1 t_3'],
  ['task retry ', 't_2 t_3'],
  ['task wait ', 't_2'],
  ['task cancel ', 't_2'],
  ['task add x --after ', 't_2'],
  ['worktrees prune ', ODD],
  ['autocomplete ', 'bash zsh fish'],
])('after "nexus %s" come: %s', ([typed, offered]) => {
  const words = `nexus ${typed}`.split(' ');
  expect(complete(Object.values(manifest.commands), world.nexusHome, words).join(' ')).toBe(offered);
});

describe.concurrent.for([
  { shell: 'bash', rc: '.bashrc', script: `eval "$(nexus autocomplete bash)"; PS1='ready> '` },
  {
    shell: 'zsh',
    rc: '.zshrc',
    script: `bindkey -e; autoload -U compinit && compinit -uD; eval "$(nexus autocomplete zsh)"; PS1='ready> '`,
  },
  {
    shell: 'fish',
    rc: '.config/fish/config.fish',
    script: `nexus autocomplete fish | source
      set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end`,
  },
])('$shell', ({ shell, rc, script }) => {
  const withShell = test.runIf(findProgram(shell, { PATH: process.env.PATH! }));

  withShell('a Tab completes, leaves odd names as text, and starts no daemon', async ({ expect }) => {
    world.write(join(world.home, rc), `${script}\n`);
    // Without this directory, fish reads every manual page at its first start.
    world.directory(join(world.home, '.local/share/fish/generated_completions'));
    const terminal = inTerminal(world, [shell, '-i'], { columns: 160, env: { skip_global_compinit: '1' } });
    const lastLine = async () => (await terminal.screen()).match(/^ready>.*/gm)?.at(-1);
    const afterTab = async (typed: string) => {
      await expect.poll(lastLine).toBe('ready>');
      // The shell reads the mark only once it has finished completing.
      terminal.type(`nexus ${typed}${TAB}%`);
      await expect.poll(lastLine).toMatch(/%$/);
      const line = await lastLine();
      terminal.type(CLEAR_LINE);
      return line?.slice('ready> nexus '.length, -1);
    };
    expect(await afterTab('land ')).toBe('land t_2 ');
    expect(await afterTab('dm -m "two words" bea@')).toBe('dm -m "two words" bea@box ');
    expect(await afterTab('launch --name=a')).toBe('launch --name=api/');
    expect(await afterTab('up tea')).toBe('up team.toml ');
    const odd = await afterTab(String.raw`worktrees prune my\ `);
    const read = await world.run(shell, ['-c', `printf '%s,' ${odd}`], { env: { HOME: world.root } });
    expect(read.stdout).toBe(`worktrees,prune,${ODD},`);

    if (shell !== 'bash') {
      terminal.type(`nexus diff t_${TAB}`);
      await expect.poll(() => terminal.screen()).toContain(`review: ${ODD} %F{red}`);
    }
    expect(existsSync(join(world.project, 'ran'))).toBe(false);
    expect(await world.json('daemon', 'status')).toMatchObject({ running: false });
  });
});
