import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Row } from '../../src/protocol/row.js';
import type { Finding } from '../../src/ui/findings.js';
import { hold, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';

const withoutTimes = (text: string) => text.replace(/(\d{4}-\d\d-\d\d )?\d\d:\d\d/g, 'TIME');

test('log reads like a conversation, whole or by its last turns', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'hello');
  const script = '[[think hm]] [[plan]] [[shell false]] [[edit a.txt]] [[say all done]]';
  await world.ask('ada', script);
  expect(withoutTimes(await world.nexus('log', 'ada', '--turns', '1'))).toBe(`human TIME
  ${script}

ada TIME
  (thinking) hm
  [x] first
  [ ] second
  ✗ shell false
  ✓ edit a.txt
    @@ -1,2 +1,2 @@
     one
    -two
    +three
  all done
  · turn 2 completed, 100 tokens in, 20 out`);
  expect(await world.nexus('log', 'ada', '--format', 'markdown')).toMatch(
    /^## human .*echo: hello.*- \[x\] first.*```diff\na.txt\n@@/s,
  );
});

test('log --follow adds deltas and running tools, and goes on through a revival and a daemon restart', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'before');
  const log = follow<Row>(world, ['log', 'ada', '--follow']);
  await log.until(({ kind }) => kind === 'turn_end');
  const { directive, release } = hold(world);
  // A tool that ends at once may be shown only as finished, so this one runs until it has been seen.
  await world.dm('ada', `[[shell until test -e seen; do sleep 0.05; done]] ${directive}`);
  await log.until((row) => row.kind === 'tool' && row.status === 'running');
  world.write(join(world.project, 'seen'), '');
  await log.until((row) => row.kind === 'delta' && row.text === 'holding');
  expect(log.items().flatMap((row) => (row.kind === 'tool' ? row.status : []))).toEqual(['running', 'completed']);

  await world.killDaemon();
  release();
  await world.until('ada', 'idle');
  await world.killHarness('ada');
  await world.ask('ada', 'after');
  await log.until(({ kind, turn }) => kind === 'turn_end' && turn === 3);
  const stored = log
    .items()
    .filter((row) => row.kind !== 'delta' && !(row.kind === 'tool' && row.status === 'running'));
  expect(stored).toEqual(await world.rows('ada'));
});

test('search and usage cover living and stopped agents', async () => {
  const world = await worldWith('ada');
  const { sessionId } = await world.launch('--name', 'bea', '--project', 'shop', 'stand-in');
  await world.ask('ada', '[[shell echo "the \\"Flaky\\" (test)"]]');
  await world.ask('bea', 'a "flaky" (TEST) again');
  await world.ask('bea', 'kind');
  await world.nexus('stop', 'bea');

  expect(withoutTimes(await world.nexus('search', '"flaky" (test)', '--since', '1h')).split('\n')).toEqual([
    expect.stringMatching(/^ada {2}TIME {2}shell: .*the "Flaky" \(test\)$/),
    'bea  TIME  from human: a "flaky" (TEST) again',
    'bea  TIME  text: echo: a "flaky" (TEST) again',
  ]);
  const hits = (await world.nexus('search', 'kind', '--project', 'shop', '--json')).split('\n');
  expect(hits.map((line) => JSON.parse(line) as unknown)).toMatchObject([
    { sessionId, kind: 'input' },
    { sessionId, kind: 'text' },
  ]);
  expect(await world.nexus('search', 'flaky', '--agent', 'ada', '--since', '0s')).toBe('');
  expect(await world.json('usage', '--project', 'shop')).toMatchObject([
    { name: 'bea', turns: 2, inputTokens: 200, outputTokens: 40, costUsd: null },
  ]);
  expect(await world.show('bea')).toMatchObject({ tokens: 240 });
});

test('settings apply from the next command, and a faulty file is reported rather than ignored', async () => {
  const world = await worldWith('ada');
  const file = world.write(
    'nexus/config.toml',
    'timing = "yield_turn"\n[alerts]\ncommand = \'echo "$NEXUS_ALERT" > "$HOME/alert"\'',
  );
  expect(await world.dm('ada', '[[ask $(touch pwned)]]')).toMatchObject({ timing: 'yield_turn' });
  await expect.poll(() => world.files(world.home).alert).toBe('ada needs you: approve or deny: $(touch pwned)\n');

  world.write(file, '\n\nTiming = "steer"');
  const { stdout, stderr } = await world.attempt(['dm', 'ada', 'hi', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ timing: 'yield_turn' });
  expect(stderr).toContain(`${file}:3: Unknown key "Timing". Did you mean "timing"?`);
});

test('doctor finds what is wrong, and says how to fix each thing', async () => {
  const world = await worldWith('ada');
  world.program('claude', 'echo "0.0.1 (Claude Code)"');
  for (const other of ['codex', 'opencode', 'hermes']) world.program(other, 'exit 1');
  expect((await world.attempt(['doctor'])).exitCode).toBe(0);

  world.write('nexus/harnesses/bad.toml', '[command');
  world.write('nexus/config.toml', 'hop_limit = 0');
  chmodSync(world.nexusHome, 0o755);
  await world.nexus('pause', 'ada');
  await world.dm('ada', 'stuck');
  const { exitCode, stdout } = await world.attempt(['doctor', '--json']);
  const findings = JSON.parse(stdout) as Finding[];

  expect(exitCode).toBe(1);
  expect(Object.fromEntries(findings.map(({ check, status }) => [check, status]))).toMatchObject({
    ...{ Node: 'ok', tmux: 'ok', daemon: 'ok', 'manifest stand-in': 'ok', claude: 'warning', mail: 'warning' },
    ...{ 'manifest bad': 'error', settings: 'error', permissions: 'error' },
  });
  expect(findings.find(({ check }) => check === 'claude')!.message).toMatch(/0\.0\.1, and Nexus was tested with \d/);
  expect(findings.filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
});
