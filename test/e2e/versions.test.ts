import { expect, test } from 'vitest';
import type { Harness } from '../../src/harnesses/harness.js';
import { BUILT_IN, builtInHarness } from '../../src/harnesses/registry.js';
import { atVersion, versionNeeded } from '../../src/harnesses/versions.js';
import { STAND_IN_TUI } from '../support/stand-in-tui/install.js';
import { createWorld, type World } from '../support/world.js';

const { oldestVersion } = builtInHarness('claude')!;

function installClaude(world: World, version: string) {
  const run = `exec '${process.execPath}' '${STAND_IN_TUI}' "$@"`;
  world.program('claude', `if [ "$1" = --version ]; then echo '${version} (Claude Code)'; else ${run}; fi`);
}

test.for([
  ['1.9.0', '1.10.2', '1.10.2'],
  ['1.10.2', undefined, '1.10.2'],
  ['1.100.0', undefined, '1.10.2'],
  ['2.0.9', '2.1.0', '2.1.0'],
  ['10.0.0-beta.1', undefined, '2.1.0'],
  [undefined, undefined, '1.10.2'],
])('version %s needs %s, in the generation that begins at %s', ([version, needed, generation]) => {
  const harness = { oldestVersion: '1.10.2', next: { oldestVersion: '2.1.0' } } as Harness;
  expect([versionNeeded(harness, version), atVersion(harness, version).oldestVersion]).toEqual([needed, generation]);
});

test.for(BUILT_IN)('an old $id is refused by name, and is not started', async ({ id, program, oldestVersion }) => {
  const world = createWorld();
  world.program(program, `if [ "$1" = --version ]; then echo 0.0.1; else touch started; fi`);

  const { message } = await world.failure(['launch', '--tmux', '--detach', id]);

  expect(message).toContain(`is ${id} 0.0.1, and Nexus needs ${oldestVersion} or later.`);
  expect([world.files(world.project), await world.json('members')]).toEqual([{}, []]);
  expect((await world.attempt(['doctor'])).stdout).toContain(`Install ${oldestVersion} or later.`);
});

test('after a downgrade, a revival fails with the cause and the agent is kept', async () => {
  const world = createWorld();
  installClaude(world, oldestVersion!);
  await world.launch('--name', 'ada', '--tmux', '--detach', 'claude');
  await world.ask('ada', 'first');
  await world.nexus('stop', 'ada');
  installClaude(world, '2.0.1');

  const { error } = await world.untilMessage((await world.dm('ada', 'second')).id, 'failed');

  expect(error).toMatchObject({ code: 'revive_failed', message: expect.stringContaining(oldestVersion!) as string });
  installClaude(world, '3.0.0');
  expect(await world.dm('ada', 'third', '--wait')).toMatchObject({ state: 'done', contextLost: false });
});
