import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInHarness } from '../../src/harnesses/registry.js';
import { createWorld, REPOSITORY } from '../support/world.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor, VENDORS } from './rigs/rig.js';

const PINNED = join(VENDORS, 'node_modules/.bin');

test.for([claudeRig, codexRig])('$harness without its adapter says how to get one', async (rig) => {
  const world = createWorld();
  await installVendor(world, rig);
  const { id, program } = builtInHarness(rig.harness)!;
  symlinkSync(join(PINNED, program), join(world.bin, program));
  world.env.PATH = [world.bin, '/usr/bin', '/bin'].join(delimiter);

  const refusal = await world.attempt(['launch', '--headless', id, ...rig.argv('headless')]);

  expect(refusal).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`nexus harness setup ${id}`) as string,
  });
  expect(await world.json('members')).toEqual([]);
});

test.for(['claude', 'codex'])('`harness setup %s` installs the version that these tests run', (id) => {
  const adapter = builtInHarness(id)!.headless!.adapter!;
  const pins: unknown = JSON.parse(readFileSync(join(REPOSITORY, 'test/vendors/pins/package.json'), 'utf8'));
  expect(pins).toMatchObject({ dependencies: { [adapter.package]: adapter.version } });
});
