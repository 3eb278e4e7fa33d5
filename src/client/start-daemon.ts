import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { bundleCommand } from '../install/build.js';
import { NexusError, type ErrorCode } from '../protocol/errors.js';
import { parseJson } from '../system/json.js';

/** What describes the user and the machine, and so may pass from one agent's environment to another's. */
const IMPERSONAL = /^(HOME|USER|LOGNAME|SHELL|PATH|TERM|TZ|TMPDIR|TMUX_TMPDIR|LANG|LC_\w+|XDG_\w+|NEXUS_PORTABLE)$/;
const PANE_OR_AGENT = /^(TMUX|TMUX_PANE|NEXUS_(?!HOME$|PORTABLE$)\w+)$/;

/** Starts a daemon, and resolves once that one, or another that beat it, is serving. */
export async function startDaemon(home: string, callerEnv: NodeJS.ProcessEnv): Promise<void> {
  // The shell exits at once, so the daemon is no child of ours, and is not ended with an agent that started it.
  const starter = spawn('/bin/sh', ['-c', '"$@" &', 'sh', ...bundleCommand('daemon', home)], {
    cwd: '/',
    env: daemonEnvironment(callerEnv),
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const failure = parseJson(await text(starter.stdout)) as { code: ErrorCode; message: string } | undefined;
  if (failure) throw new NexusError(failure.code, `The daemon did not start. ${failure.message}`);
}

/** The daemon revives agents in its own environment until a human calls, so an agent must not lend it one. */
export function daemonEnvironment(callerEnv: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const passes = (name: string): boolean => (callerEnv.NEXUS_TOKEN ? IMPERSONAL.test(name) : !PANE_OR_AGENT.test(name));
  return Object.fromEntries(Object.entries(callerEnv).filter(([name]) => passes(name)));
}
