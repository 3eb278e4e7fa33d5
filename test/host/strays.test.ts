import { spawn, type StdioOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Strays } from '../../src/host/strays.js';
import { startedAfterMs } from '../../src/system/process-habits.js';
import { identify } from '../../src/system/processes.js';
import { sweep } from '../../src/system/sweep.js';

/** Starts what it is told to, and answers once that runs, or once its shell has left it behind. */
const HARNESS = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const [script, stdio] = JSON.parse(line);
  const child = require('child_process').spawn('sh', ['-c', script], { stdio });
  child.on(script.endsWith('&') ? 'exit' : 'spawn', () => console.log());
})`;

function startHarness() {
  const id = randomUUID();
  const harness = spawn(process.execPath, ['-e', HARNESS], { env: { ...process.env, STRAYS_TEST: id } });
  const [roots, marker] = [[identify(harness.pid!)!], `STRAYS_TEST=${id}`];
  onTestFinished(async () => void (await sweep(roots, marker)));
  const answers = createInterface({ input: harness.stdout });
  const run = (script: string, stdio: StdioOptions) => {
    harness.stdin.write(`${JSON.stringify([script, stdio])}\n`);
    return once(answers, 'line');
  };
  return { run, strays: new Strays({ roots: () => roots, marker, isShared: () => false }) };
}

describe.for(['', '1'])('with NEXUS_PORTABLE=%s', (portable) => {
  const setUp = () => {
    vi.stubEnv('NEXUS_PORTABLE', portable);
    onTestFinished(() => void vi.unstubAllEnvs());
    return startHarness();
  };

  test.for<[string, string, StdioOptions, boolean]>([
    ['a server that starts late', 'cat; :', 'pipe', false],
    ['a job that its shell has left', 'nohup sleep 600 &', 'pipe', true],
    ['a job that the harness still reads', 'sleep 600', ['ignore', 'pipe', 'pipe'], true],
  ])('%s', async ([, script, stdio, isStray]) => {
    const { run, strays } = setUp();
    strays.follow({ type: 'ready' });
    await run(script, stdio);
    // In the middle of an exec, a process shows no variables.
    await expect.poll(() => strays.any).toBe(isStray);
  });

  test('what came up with the harness is its own', async () => {
    const { run, strays } = setUp();
    await run('nohup sleep 600 &', 'ignore');
    const witness = spawn('cat');
    const latest = startedAfterMs(identify(witness.pid!)!, identify(process.pid)!);
    witness.kill();
    await expect.poll(() => process.uptime() * 1000).toBeGreaterThan(latest);
    strays.follow({ type: 'ready' });
    expect(strays.any).toBe(false);
  });
});
