import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { bundleCommand } from '../install/build.js';
import { NexusError, type ErrorCode } from '../protocol/errors.js';
import { IDENTITY_VARIABLES } from '../protocol/principal.js';
import { within } from '../system/deferred.js';
import { parseJson } from '../system/json.js';
import type { Caller } from './connection.js';
import { SilentDaemon } from './watchdog.js';

const SLOW_MS = 5000;
const START_MS = 25_000;

/** What describes the user and the machine, and so may pass from one agent's environment to another's. */
const IMPERSONAL = /^(HOME|USER|LOGNAME|SHELL|PATH|TERM|TZ|TMPDIR|TMUX_TMPDIR|LANG|LC_\w+|XDG_\w+|NEXUS_PORTABLE)$/;
const PANE_OR_AGENT = /^(TMUX|TMUX_PANE|NEXUS_(?!HOME$|PORTABLE$)\w+)$/;

/** Starts a daemon, and resolves once that one, or another that beat it, is serving. */
export async function startDaemon({ home, env, onNotice }: Caller): Promise<void> {
  // The shell exits at once, so the daemon is no child of ours, and is not ended with an agent that started it.
  const starter = spawn('/bin/sh', ['-c', '"$@" &', 'sh', ...bundleCommand('daemon', home)], {
    cwd: '/',
    env: daemonEnvironment(env),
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

/** The daemon revives agents in its own environment until a human calls, so an agent must not lend it one. */
export function daemonEnvironment(callerEnv: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isAgent = IDENTITY_VARIABLES.some((name) => callerEnv[name]);
  const passes = (name: string): boolean => (isAgent ? IMPERSONAL.test(name) : !PANE_OR_AGENT.test(name));
  return Object.fromEntries(Object.entries(callerEnv).filter(([name]) => passes(name)));
}
