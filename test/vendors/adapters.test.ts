import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInHarness } from '../../src/harnesses/registry.js';
import { paths } from '../../src/install/home.js';
import { createWorld, REPOSITORY } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor, VENDORS } from './rigs/rig.js';

const PINNED = join(VENDORS, 'node_modules/.bin');

test.for([claudeRig, codexRig])('$harness needs its adapter, and finds one under NEXUS_HOME', async (rig) => {
  const world = createWorld();
  const model = await installVendor(world, rig);
  explainFailure(world, model);
  const { id, program, headless } = builtInHarness(rig.harness)!;
  const adapter = headless!.adapter!;
  symlinkSync(join(PINNED, program), join(world.bin, program));
  world.env.PATH = [world.bin, '/usr/bin', '/bin'].join(delimiter);
  const launch = ['--name', 'ada', '--headless', id, ...rig.argv('headless')];

  const refusal = await world.attempt(['launch', ...launch]);

  expect(refusal).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`nexus harness setup ${id}`) as string,
  });
  expect(await world.json('members')).toEqual([]);

  const installed = world.directory(join(paths.adapters(world.nexusHome), id, 'node_modules/.bin'));
  symlinkSync(join(PINNED, adapter.program), join(installed, adapter.program));
  await world.launch(...launch);
  model.when('Are you there', { say: 'Through the adapter.' });

  expect(await world.ask('ada', 'Are you there')).toBe('Through the adapter.');
});

test.for(['claude', 'codex'])('`harness setup %s` installs the version that these tests run', (id) => {
  const adapter = builtInHarness(id)!.headless!.adapter!;
  const pins: unknown = JSON.parse(readFileSync(join(REPOSITORY, 'test/vendors/pins/package.json'), 'utf8'));
  expect(pins).toMatchObject({ dependencies: { [adapter.package]: adapter.version } });
});
