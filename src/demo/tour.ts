import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { stopDaemon } from '../client/daemon-control.js';
import { Nexus } from '../client/nexus.js';
import { distPath } from '../install/build.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import type { DemoStep } from '../ui/demo.js';

const FACT = 'the release is on Friday';

/** Runs real commands against a real daemon in a scratch home, and tells each step as it goes. */
export async function runDemo(tell: (step: DemoStep) => void): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'nexus-demo-'));
  const nexus = new Nexus({ env: { PATH: process.env.PATH, HOME: home, NEXUS_HOME: home, TMUX_TMPDIR: home } });
  const command = `program = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(distPath('demo-agent.cjs'))}]`;
  writeFileSync(join(makePrivateDirectory(paths.manifests(home)), 'scripted.toml'), `[command]\n${command}\n`);
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());
  try {
    await tour(nexus, tell, interrupted.signal);
  } finally {
    for (const { sessionId } of await nexus.members()) await nexus.remove(sessionId);
    await stopDaemon(nexus.calls.caller);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
  tell({
    narration: 'The scratch home and its processes are gone. "nexus launch --help" shows how to start a real agent.',
  });
}

async function tour(nexus: Nexus, tell: (step: DemoStep) => void, cancelSignal: AbortSignal): Promise<void> {
  const { home, env } = nexus.calls.caller;
  const run = async (narration: string, ...args: string[]): Promise<string> => {
    const options = {
      cwd: home,
      env,
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
      cancelSignal,
    } as const;
    const { all: output, failed } = await execa(process.execPath, [distPath('../bin/nexus.cjs'), ...args], options);
    const command = ['nexus', ...args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg))].join(' ');
    if (failed) throw new NexusError('not_possible', `The demo stopped at: ${command}\n${output}`);
    tell({ narration, command, output });
    return output;
  };

  tell({
    narration: 'This tour uses the real daemon in a scratch home. Its two agents are scripted: no model is involved.',
  });
  await run('Launch two agents.', 'launch', '--name', 'ada', '--headless', 'scripted');
  await run('', 'launch', '--name', 'bea', '--headless', 'scripted');
  await run('Tell bea something, and wait for her answer.', 'dm', 'bea', '-m', `remember: ${FACT}`, '--wait');

  const { pid } = await nexus.show('bea');
  if (pid !== null) process.kill(pid, 'SIGKILL');
  await nexus.wait('bea', { until: 'offline' });
  tell({ narration: 'Kill her.', command: `kill -9 ${pid}` });
  await run('', 'members');

  const question = 'ask bea: what were you told?';
  const answer = await run(
    'Have ada ask her, through the MCP tool. That revives bea in the same conversation.',
    'dm',
    'ada',
    '-m',
    question,
    '--wait',
  );
  if (!answer.includes(FACT)) throw new NexusError('internal', 'bea came back without her conversation.');
  await run('Each message has a receipt.', 'messages');
  await run('Both records show the exchange.', 'log', 'ada');
  await run('', 'log', 'bea');
}
