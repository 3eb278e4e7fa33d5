// Claude Code here and Codex on another machine, joined by a real sshd.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMachine, writeProfile } from '../support/machines.js';
import { nexusInTerminal } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import type { ModelRequest } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor } from './rigs/rig.js';

const lastResult = ({ messages }: ModelRequest) => messages.findLast(({ role }) => role === 'tool')!.text;

test('an agent asks one on another machine, which the person then approves, attaches to and sees in top', async () => {
  const world = createWorld();
  const { far } = createMachine(world, 'box', { style: 'ssh' });
  const [claude, codex] = [await installVendor(world, claudeRig), await installVendor(far, codexRig)];
  writeProfile(far);
  explainFailure(world, claude);
  explainFailure(far, codex);
  const profile = join(far.project, 'profile.txt');
  claude.when(
    'ask bea@box to profile it',
    { call: claudeRig.tools.dm('headed', { to: 'bea@box', message: 'Profile the cart.', wait: true }) },
    // She passes on what her tool really gave her.
    (request) => ({ say: `Bea says: ${lastResult(request)}` }),
  );
  codex.when('Profile the cart.', { call: codexRig.tools.guarded(profile) }, { say: 'The tax loop is slow.' });
  codex.when('and the fix?', { say: 'Cache the rates.' });
  await world.launch('--name', 'ada', '--tmux', '--detach', 'claude', ...claudeRig.argv('headed'));

  await world.nexus('machine', 'add', 'box');
  // It starts in the same directory under the far home.
  symlinkSync(far.project, join(far.home, 'shop'));
  const cwd = world.directory('home/shop');
  const launched = nexusInTerminal(world, ['launch', '--on', 'box', '--name', 'bea', 'codex'], { cwd });
  await launched.shows(codexRig.tui.ready);
  await launched.hangUp();
  const asked = world.nexus('dm', 'ada', '-m', 'ask bea@box to profile it', '--wait');
  await expect.poll(async () => (await world.show('bea@box')).requests).toHaveLength(1);
  expect(existsSync(profile)).toBe(false);
  await world.nexus('approve', 'bea@box');

  expect(await asked).toMatch(/Bea says: .*The tax loop is slow\./s);
  expect(existsSync(profile)).toBe(true);
  expect(codex.everSaw('<nexus from="ada@')).toBe(true);

  const attached = nexusInTerminal(world, ['attach', 'bea@box']);
  await attached.shows('The tax loop is slow.');
  await attached.shows(codexRig.tui.ready);
  attached.type('and the fix?');
  await attached.shows('and the fix?');
  // Codex takes an Enter that comes right after other keys for part of a paste.
  await expect.poll(() => (attached.type('\r'), attached.screen()), { interval: 500 }).toContain('Cache the rates.');
  await attached.hangUp();

  const top = nexusInTerminal(world, ['top'], { columns: 120, rows: 30 });
  await top.shows(/^.{0,4}ada +\S+ (idle|done)/m);
  await top.shows(/^.{0,4}bea@box +\S+ (idle|done)/m);
  if (process.env.KEEP_WORLD) console.log(await top.screen());
  expect(await world.nexus('log', 'bea@box')).toContain('Cache the rates.');
  expect(await world.json('admin', 'dlq', 'list')).toEqual([]);
});
