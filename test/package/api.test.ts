import { copyFileSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { batches, installStandIn } from '../support/stand-in/install.js';
import { REPOSITORY } from '../support/world.js';
import { installed, installedWorld } from './installs.js';

/** A world whose project depends on the package, and holds the example. */
function consumer() {
  const world = installedWorld('git URL');
  symlinkSync(installed('local/node_modules'), join(world.project, 'node_modules'));
  copyFileSync(join(REPOSITORY, 'examples/panel.mjs'), join(world.project, 'panel.mjs'));
  return world;
}

test('importing the API and making a client start nothing', async () => {
  const world = consumer();
  const script = "import { Nexus } from 'nexus-orchestrator'; console.log(typeof new Nexus().ask)";
  expect(await world.run('node', ['--input-type=module', '-e', script])).toMatchObject({ stdout: 'function' });
  expect(existsSync(world.nexusHome)).toBe(false);
  expect(await world.agentProcesses()).toEqual([]);
});

test('the types check under NodeNext, and refuse what is wrong or internal', async () => {
  const world = consumer();
  const source = `import { Nexus, NexusError, type Agent, type ErrorCode } from 'nexus-orchestrator';
const nexus = new Nexus();
export const agent: Agent = await nexus.launch({ harness: 'codex', backend: 'pty' });
export const code: ErrorCode = new NexusError('timeout', '').code;
for await (const row of nexus.log('ada')) if (row.kind === 'tool') row.output.trim();
// @ts-expect-error
await nexus.send('ada', 'hello', { timing: 'whenever' });
// @ts-expect-error
nexus.calls;
`;
  world.write(join(world.project, 'use.mts'), source);
  const options = ['--module', 'nodenext', '--strict', '--noEmit', '--allowJs', '--checkJs'];
  const nodeTypes = ['--types', 'node', '--typeRoots', join(REPOSITORY, 'node_modules/@types')];
  const tsc = join(REPOSITORY, 'node_modules/.bin/tsc');
  const { stdout, exitCode } = await world.run(tsc, [...options, ...nodeTypes, 'use.mts', 'panel.mjs']);
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});

test('the example asks three agents and hands their answers to a fourth', async () => {
  const world = consumer();
  installStandIn(world);

  const { stdout, stderr, exitCode } = await world.run('node', ['panel.mjs', 'stand-in', 'Tea?']);

  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  expect(batches(world).slice(0, 3)).toEqual([['Tea?'], ['Tea?'], ['Tea?']]);
  expect(stdout).toMatch(/^chair: echo: Weigh.*first: echo: Tea\?\s+second: echo: Tea\?\s+third: echo: Tea\?$/s);
  expect(await world.json('members')).toEqual([]);
});
