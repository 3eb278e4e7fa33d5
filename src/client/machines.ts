import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { Params } from '../protocol/daemon-api.js';
import type { ForegroundRun, Machine } from '../protocol/machine.js';
import type { Calls } from './calls.js';
import type { LaunchWatch } from './options.js';

/** Resolves once the link is up. */
export async function linkMachine<M extends 'addMachine' | 'connectMachine'>(
  calls: Calls,
  method: M,
  params: Params<M>,
  { onProgress }: LaunchWatch,
): Promise<Machine> {
  const givenUp = new AbortController();
  const started: ChildProcess[] = [];
  const onItem = (item: { notice: string } | { run: ForegroundRun }): void => {
    if ('notice' in item) return onProgress?.(item.notice);
    runAtTerminal(item.run, calls.caller.env).then(
      (child) => started.push(child),
      (error: unknown) => givenUp.abort(error),
    );
  };
  try {
    return await calls.follow(method, params, { onItem, signal: givenUp.signal });
  } catch (error) {
    for (const child of started) child.kill();
    throw error;
  }
}

/** It asks at /dev/tty, so no password passes through Nexus. It outlives this process and its terminal. */
async function runAtTerminal({ command, ...paths }: ForegroundRun, env: NodeJS.ProcessEnv): Promise<ChildProcess> {
  const { spawn } = await import('node:child_process');

  // Paused, so that all of what the daemon writes is left for the command.
  const [pipe, stderr] = [connect(paths.pipe).pause(), connect(paths.stderr).pause()];
  try {
    await Promise.all([once(pipe, 'connect'), once(stderr, 'connect')]);
    const child = spawn('/bin/sh', ['-c', 'trap "" HUP; exec "$@"', 'sh', ...command], {
      cwd: paths.cwd,
      env,
      stdio: [pipe, pipe, stderr],
    });
    await once(child, 'spawn');
    child.unref();
    return child;
  } finally {
    pipe.destroy();
    stderr.destroy();
  }
}
