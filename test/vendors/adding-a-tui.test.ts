import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { paths } from '../../src/install/home.js';
import { createWorld, REPOSITORY } from '../support/world.js';
import { Gate } from './models/scripted-model.js';
import { piRig } from './rigs/pi.js';
import { installVendor } from './rigs/rig.js';

const PAGE = readFileSync(join(REPOSITORY, 'docs/adding-a-harness.md'), 'utf8');
const SECTION = PAGE.split(/^## /m).find((section) => section.startsWith('A TUI\n'))!;
/** Where to save the next block, or a block. */
const STEP = /Save it as `~\/(.+?)`|^```\w+\n(.*?)^```$/gms;

test('the section on adding a TUI works as written, under a daemon that is already running', async () => {
  const world = createWorld();
  world.env.NEXUS_HOME = join(world.home, '.nexus');
  const model = await installVendor(world, piRig);
  rmSync(paths.manifests(world.nexusHome), { recursive: true });
  model.when('Remember the word', { say: 'I will.' });
  model.when('Which word', () => ({ say: model.timesSeen('quince') === 1 ? 'It was quince.' : 'I forget.' }));
  await world.nexus('daemon', 'start');
  const { pid } = await world.json<{ pid: number }>('daemon', 'status');

  const printed: string[] = [];
  let file: string | undefined;
  for (const [, path, block] of SECTION.matchAll(STEP)) {
    if (block && file) world.write(join(world.home, file), block);
    else if (block) {
      const { exitCode, stdout, stderr } = await world.run('sh', ['-ec', block]);
      expect(exitCode, stderr).toBe(0);
      printed.push(stdout);
    }
    file = path;
  }

  expect(printed).toEqual([expect.stringContaining('I will.'), expect.stringContaining('It was quince.')]);
  expect(await world.json('daemon', 'status')).toMatchObject({ pid });
  expect(await world.screen('ada')).toContain('I will.');
  expect(model.timesSeen('You are the agent "ada"')).toBe(1);

  const gate = new Gate();
  model.when('Take your time', { gate });
  model.when('Break', { fail: 400 });
  const slow = await world.dm('ada', 'Take your time.');
  await gate.reached;
  const broken = await world.dm('ada', 'Break.');
  await world.untilMessage(broken.id, 'failed');
  expect(await world.message(slow.id)).toMatchObject({ outcome: 'interrupted' });
});
