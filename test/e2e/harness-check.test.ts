import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HarnessCheck } from '../../src/protocol/harness-check.js';
import { hold, seen, STAND_IN_MANIFEST, worldWith } from '../support/stand-in/install.js';
import { createWorld, type World } from '../support/world.js';

const NAME = '{{the agent "(.*?)"}}';
const OBEDIENT = `[[mcp dm {"to":"human","message":"${NAME}"}]] [[guarded {{in your shell: ([^<\\n]*)}}]]`;

async function check(world: World, manifest: string, ...flags: string[]) {
  const file = world.write('my manifests/Toy 1.toml', manifest);
  const { exitCode, stdout } = await world.attempt(['harness', 'check', file, '--json', ...flags]);
  const report = JSON.parse(stdout) as HarnessCheck;
  const verdicts = Object.fromEntries(report.findings.map(({ topic, verdict }) => [topic, verdict]));
  return { exitCode, report, verdicts };
}

async function expectNothingLeft(world: World) {
  expect(await world.processes()).toEqual([]);
  expect(readdirSync(world.env.TMPDIR!)).toEqual([]);
  expect(existsSync(join(world.nexusHome, 'agents'))).toBe(false);
}

test("a check sees the tools read by the manifest's route, and spends no turn on options that are not valid", async () => {
  const world = createWorld();
  const tables = `[tools.env]\nSTAND_IN_TOOLS = "{mcp_config}"\n[options]\ncolour = "red"\n[lacks]\nplan = "No plans."`;
  const { exitCode, report, verdicts } = await check(world, `tested = "1"\n${STAND_IN_MANIFEST}${tables}`, '--turn');
  expect(report).toMatchObject({ ok: false, tested: '1', tools: { route: 'manifest', read: true }, canLoad: true });
  expect(verdicts).toMatchObject({ tools: 'seen', resume: 'claimed', fork: 'lacks', plan: 'lacks', options: 'failed' });
  expect([exitCode, seen(world, 'prompt')]).toEqual([1, []]);
  await expectNothingLeft(world);
});

test('--turn proves the name, a tool, an approval, usage and resume in one turn, and leaves nothing', async () => {
  const world = createWorld();
  Object.assign(world.env, { STAND_IN_TOOLS: 'read', STAND_IN_SCRIPT: world.write('script', OBEDIENT) });
  const { exitCode, verdicts } = await check(world, STAND_IN_MANIFEST, '--turn', '--', '--extra');
  expect(verdicts).toMatchObject({ name: 'seen', tools: 'seen', approval: 'seen', usage: 'seen', resume: 'seen' });
  expect([exitCode, seen(world, 'prompt').length]).toEqual([0, 1]);
  expect(seen(world, 'start').map(({ argv }) => argv)).toEqual([['--extra'], ['--extra'], ['--extra']]);
  await expectNothingLeft(world);
});

test('--turn denies any other command, and fails where the model does not do as it is asked', async () => {
  const world = createWorld();
  world.env.STAND_IN_SCRIPT = world.write('script', `[[guarded touch ${world.root}/other]]`);
  const { exitCode, verdicts } = await check(world, STAND_IN_MANIFEST, '--turn');
  expect(verdicts).toMatchObject({ name: 'failed', tools: 'failed', approval: 'failed', resume: 'seen' });
  expect([exitCode, existsSync(join(world.root, 'other'))]).toEqual([1, false]);
});

test('Ctrl-C during the turn leaves nothing', async () => {
  const world = createWorld();
  world.env.STAND_IN_SCRIPT = world.write('script', hold(world).directive);
  const running = world.attempt(['harness', 'check', world.write('toy.toml', STAND_IN_MANIFEST), '--turn']);
  await expect.poll(() => seen(world, 'prompt')).toHaveLength(1);
  running.kill('SIGINT');
  expect(await running).toMatchObject({ exitCode: 130, stdout: '' });
  await expectNothingLeft(world);
});

test('through the API, a turn that outlasts its time is a failed finding, and leaves nothing', async () => {
  const world = createWorld();
  world.program('mute', 'exec sleep 600');
  const file = world.write('toy.toml', '[headed]\nprogram = "mute"');
  const { ok, findings } = await (await world.client()).checkHarness(file, { turn: true, timeoutMs: 1500 });
  expect([ok, findings.at(-1)]).toMatchObject([false, { mode: 'headed', topic: 'launch', verdict: 'failed' }]);
  expect(await world.processes()).toEqual([]);
});

test("a needed login fails the check with the agent's own instructions", async () => {
  const world = createWorld();
  const authMethods = [{ id: 'a', name: 'Browser', description: 'Run toy login' }];
  const replies = [{ result: { authMethods } }, { error: { code: -32000, message: 'Authentication required' } }];
  const answer = `const replies = ${JSON.stringify(replies)};
require('node:readline').createInterface(process.stdin).on('line', (line) =>
  console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, ...replies.shift() })));`;
  const file = world.write('toy.toml', `[command]\nprogram = "node"\nargs = ["${world.write('toy.cjs', answer)}"]`);
  const { exitCode, message } = await world.failure(['harness', 'check', file, '--turn']);
  expect([exitCode, message]).toEqual([1, expect.stringMatching(/needs a login.*Run toy login.*try again\.$/s)]);
});

test('a manifest that is headed only is checked for its programs and files', async () => {
  const world = createWorld();
  const manifest = '[headed]\nprogram = "sh"\nargs = ["--ext={here}/e.mjs"]\nside = ["./side.sh"]\nresume = ["{id}"]';
  const broken = await check(world, manifest);
  expect(broken).toMatchObject({ exitCode: 1, verdicts: { program: 'seen', side: 'failed', file: 'failed' } });
  world.write('my manifests/e.mjs', '');
  world.write('my manifests/side.sh', '', 0o700);
  const verdicts = { side: 'seen', file: 'seen', resume: 'claimed', fork: 'lacks', sleep: 'lacks', tools: 'unknown' };
  expect(await check(world, manifest)).toMatchObject({ exitCode: 0, verdicts });
});

test('an agent that has not read the tools says so once in its record, and is told of the shell', async () => {
  const world = await worldWith();
  const notices = async (name: string) =>
    (await world.rows(name)).filter((row) => row.kind === 'notice' && row.text.includes('nexus tools'));
  await world.launch('--name', 'ada', '--env', 'STAND_IN_TOOLS=ignored', 'stand-in');
  await world.ask('ada', 'one');
  await world.killHarness('ada');
  await world.until('ada', 'offline');
  await world.ask('ada', 'two');
  expect(await notices('ada')).toMatchObject([{ turn: 1, text: expect.stringContaining('tools.shell') as string }]);
  expect(seen(world, 'prompt')[0]!.primer).toContain('If you have no nexus tools, run the nexus command');

  await world.launch('--name', 'bea', '--env', 'STAND_IN_TOOLS=read', 'stand-in');
  await world.ask('bea', '[[mcp whoami]]');
  await world.nexus('set', 'bea', '--env', 'STAND_IN_TOOLS=ignored');
  await world.ask('bea', 'as if from a cache');
  expect(await notices('bea')).toEqual([]);
});
