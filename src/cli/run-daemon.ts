import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { daemonStatus } from '../client/daemon-control.js';
import { bundleCommand } from '../install/build.js';
import { NexusError } from '../protocol/errors.js';
import { impersonal } from '../system/environment.js';
import type { CommandContext } from './context.js';

export async function runDaemon({ nexus, out }: CommandContext): Promise<void> {
  const { caller } = nexus.calls;
  const { running, pid } = await daemonStatus(caller);
  if (running)
    throw new NexusError('not_possible', `A daemon runs already, as process ${pid}. Stop it with "nexus daemon stop".`);
  const [program, ...args] = bundleCommand(process.execPath, 'daemon', caller.home);
  const daemon = spawn(program, [...args, out.json ? 'json' : 'text'], {
    env: impersonal(caller.env),
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => daemon.kill(signal));
  await once(daemon, 'exit');
  process.exitCode = daemon.exitCode ?? 1;
}
