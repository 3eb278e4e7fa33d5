// A night on the real vendors. Between the evening and the morning, the test looks only at files and at the models.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import type { Agent, Task } from '../../src/client/index.js';
import { findDaemonProcess } from '../../src/store/daemon-process.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { commandOfUnit, fakeManager } from '../support/service.js';
import { nexusInTerminal } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { Gate, type Reply } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor, type Rig } from './rigs/rig.js';

const TEAM = `[work]
harness = "claude"
args = ["--permission-mode", "acceptEdits"]
check = "true"
land = "auto"
budget = "1500"
`;
/** Claude Code goes on after a limit at a tick of its own, which comes by the minute. */
const PATIENTLY = { timeout: 200_000, interval: 250 };

const write = ({ tools }: Rig, file: string): Reply => ({ call: tools.write(file, `${file}\n`) });
const submit = ({ tools }: Rig): Reply => ({ call: tools.nexus('task_submit', { summary: 'Done.' }) });

/** A step that meets a limit the first time, and counts how often it gets through. */
function behindLimit(reply: Reply) {
  const counts = { refused: 0, served: 0 };
  const step = (): Reply => {
    if (counts.refused === 0) return (counts.refused++, { fail: 'limit', resetsInS: 2 });
    counts.served++;
    return reply;
  };
  return { counts, step };
}

test('a backlog gets through a limit, a killed daemon, a reboot and a budget', { timeout: 300_000 }, async () => {
  const world = createWorld();
  const runGit = await makeRepository(world);
  await commitFile(world, runGit, world.project, 'nexus.toml', TEAM);
  const [claude, codex] = [await installVendor(world, claudeRig), await installVendor(world, codexRig)];
  const vendors = Object.entries(world.env).filter(([name]) => /^(ANTHROPIC|CLAUDE|DISABLE|TMUX|TMPDIR)/.test(name));
  world.write(
    join(world.home, '.profile'),
    vendors.map(([name, value]) => `export ${name}=${quote([value])}\n`).join(''),
  );
  world.write(join(world.nexusHome, 'config.toml'), 'on_limit = "wait"\nsleep_after = "3s"\n');
  const landed = async () => (await runGit(world.project, 'log', '--format=%s', 'main')).split('\n');

  const limits = [write(claudeRig, 'prices'), write(codexRig, 'tax'), { say: 'The cart is fine.' }].map(behindLimit);
  const [atKill, atReboot] = [new Gate(), new Gate()];
  claude.when('round them', limits[0]!.step, submit(claudeRig));
  codex.when('tax them', limits[1]!.step, submit(codexRig));
  codex.when('read the cart', limits[2]!.step);
  codex.when('sum them', write(codexRig, 'total'), { ...submit(codexRig), gate: atKill });
  codex.when('tune it', ...Array<Reply>(200).fill({ call: codexRig.tools.shell('echo again') }));
  claude.when('print it', write(claudeRig, 'receipt'), { ...submit(claudeRig), gate: atReboot });
  claude.when('Your turn was cut short', submit(claudeRig));
  codex.when('ship it', write(codexRig, 'parcel'), submit(codexRig));

  // The evening.
  fakeManager(world, 'systemctl');
  const { file: unit } = await world.json<{ file: string }>('daemon', 'install', '--restore');
  await world.launch(
    '--name',
    'bea',
    '--tmux',
    '--detach',
    '--sleep-after',
    'never',
    'claude',
    ...claudeRig.argv('headed'),
  );
  const ada = await world.launch('--name', 'ada', '--tmux', '--detach', '--sleep-after', 'never', 'codex');
  await expect.poll(() => world.screen('ada')).toMatch(codexRig.tui.ready);
  await world.press('ada', '-l', 'read the cart');
  await expect.poll(() => world.screen('ada')).toContain('read the cart');
  await world.nexus('set', 'ada', '--sleep-after', '3s');
  await expect.poll(async () => (await world.show('ada')).awakeBecause).toBe('a draft');
  await world.press('ada', 'Enter');
  const backlog = [
    ['Round prices\nround them'],
    ['Add tax\ntax them', '--harness', 'codex'],
    ['Show the total\nsum them', '--harness', 'codex', '--after', 't_2'],
    ['Tune the cache\ntune it', '--harness', 'codex', '--after', 't_3'],
    ['Print a receipt\nprint it', '--after', 't_1,t_3'],
    ['Ship orders\nship it', '--harness', 'codex', '--after', 't_5'],
  ];
  for (const args of backlog) await world.nexus('task', 'add', ...args);

  // The night.
  await atKill.reached;
  const killed = findDaemonProcess(world.nexusHome)!.pid;
  process.kill(killed, 'SIGKILL');
  await expect.poll(() => findDaemonProcess(world.nexusHome)?.pid ?? killed).not.toBe(killed);
  atKill.open();
  await atReboot.reached;
  await expect
    .poll(() => readFileSync(join(world.nexusHome, 'tasks/tasks.jsonl'), 'utf8'), PATIENTLY)
    .toContain('"code":"budget"');
  await expect.poll(() => world.descriptor(ada), PATIENTLY).toMatchObject({ asleep: true, runtime: null });
  await world.reboot();
  expect(await commandOfUnit(world, unit, 'ExecStart')).toMatchObject({ exitCode: 0 });
  await expect.poll(landed, PATIENTLY).toContain('Ship orders');

  // The morning.
  const top = nexusInTerminal(world, ['top'], { columns: 110, rows: 40 });
  for (const id of [1, 2, 3, 5, 6]) await top.shows(new RegExp(`t_${id} +✓ landed`));
  await top.shows(/t_4 +✗ stuck +Tune the cache +budget spent/);
  for (const note of [
    't_1 hit a provider limit',
    'ada hit a provider limit',
    'The daemon was killed',
    'Restored',
    't_4 has spent its budget',
  ])
    await top.shows(note);
  if (process.env.KEEP_WORLD) console.log(await top.screen());

  const titles = ['Round prices', 'Add tax', 'Show the total', 'Print a receipt', 'Ship orders'];
  for (const title of titles) expect((await landed()).filter((subject) => subject === title)).toHaveLength(1);
  expect(limits.map(({ counts }) => counts)).toEqual(Array(3).fill({ refused: 1, served: 1 }));
  const [stuck] = await world.json<Task[]>('tasks');
  expect(stuck).toMatchObject({
    id: 't_4',
    detail: expect.stringContaining('nexus task retry t_4 --budget') as string,
  });
  expect(stuck!.budgets[0]!.spent.tokens).toBeLessThan(3000);
  expect(await world.json<Agent>('show', 'ada')).toMatchObject({
    state: 'asleep',
    lastTurn: { summary: 'The cart is fine.' },
  });
  expect(await world.screen('ada')).toMatch(/The cart is fine\.[^]*any key wakes/);
  await world.until('bea', 'idle');
});
