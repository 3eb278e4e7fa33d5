import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { bundleCommand } from '../install/build.js';
import { NexusError, type ErrorCode } from '../protocol/errors.js';
import { within } from '../system/deferred.js';
import { impersonal } from '../system/environment.js';
import { parseJson } from '../system/json.js';
import { nodeProgram } from '../system/programs.js';
import type { Caller } from './connection.js';
import { SilentDaemon } from './watchdog.js';

const SLOW_MS = 5000;
const START_MS = 25_000;

/** Starts a daemon, and resolves once that one, or another that beat it, is serving. */
export async function startDaemon({ home, env, as, onNotice }: Caller): Promise<void> {
  // A daemon makes its home, which a page that was left open must not bring back.
  if (as === 'web' && !existsSync(home))
    throw new NexusError('daemon_unreachable', 'The home of Nexus has been moved or deleted. Run "nexus web" again.');
  // The shell exits at once, so the daemon is no child of ours, and is not ended with an agent that started it.
  const starter = spawn('/bin/sh', ['-c', '"$@" &', 'sh', ...bundleCommand(nodeProgram(env), 'daemon', home)], {
    cwd: '/',
    env: impersonal(env),
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const said = Promise.all([text(starter.stdout), once(starter, 'spawn')]).then(([output]) => output);
  if ((await within(SLOW_MS, said)) === undefined) onNotice?.('The daemon is slow to start.');
  const output = await within(START_MS, said);
  if (output === undefined) {
    starter.stdout.destroy();
    throw new SilentDaemon(`The daemon has not started in ${(SLOW_MS + START_MS) / 1000} s.`);
  }
  const failure = parseJson(output) as { code: ErrorCode; message: string } | undefined;
  if (failure) throw new NexusError(failure.code, `The daemon did not start. ${failure.message}`);
}
