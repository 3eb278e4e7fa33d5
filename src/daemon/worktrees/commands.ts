// The user's set-up and teardown commands.
import { once } from 'node:events';
import { NexusError } from '../../protocol/errors.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import { outsideCheckout } from './git.js';

const OUTPUT_LENGTH = 2000;
const LINE_EVERY_MS = 500;
const DRAIN_MS = 200;
const TEARDOWN_MINUTES = 5;

/** By this, all that was started to make or unmake a worktree is found again. */
export function worktreeMarker({ path }: StoredWorktree): string {
  return `NEXUS_WORKTREE=${path}`;
}

export function commandEnvironment({ path, port }: StoredWorktree, env: Environment): Environment {
  return { ...outsideCheckout(env), NEXUS_WORKTREE: path, ...(port !== null && { NEXUS_PORT: String(port) }) };
}

interface Running {
  env: Environment;
  signal: AbortSignal;
  onStart?: (pid: number) => void;
  /** The latest line of its output, at most twice a second. */
  onLine: (line: string) => void;
}

export async function runTeardown(
  worktree: StoredWorktree,
  env: Environment,
  show: (text: string) => void,
): Promise<void> {
  show(`Running the teardown: ${worktree.teardown}`);
  const signal = AbortSignal.timeout(TEARDOWN_MINUTES * 60_000);
  const running = {
    env: commandEnvironment(worktree, env),
    signal,
    onLine: (line: string) => show(`teardown: ${line}`),
  };
  await runCommand(worktree, 'teardown', worktree.teardown, running).catch((error: unknown) => {
    throw signal.aborted
      ? new NexusError('timeout', `The teardown did not end in ${TEARDOWN_MINUTES} minutes.`)
      : error;
  });
}

/** It may take any time. Whoever aborts the signal ends its processes. */
export async function runCommand(
  { path }: StoredWorktree,
  kind: 'setup' | 'teardown',
  command: string,
  { env, signal, onStart, onLine }: Running,
): Promise<void> {
  const { execa } = await import('execa');
  signal.throwIfAborted();
  const child = execa(command, {
    shell: true,
    cwd: path,
    env,
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });
  if (child.pid === undefined)
    throw new NexusError('launch_failed', `The ${kind} did not start: ${(await child).shortMessage}`);
  let [output, shown] = ['', ''];
  child.all.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_LENGTH)));
  onStart?.(child.pid);
  const timer = setInterval(() => {
    const line = printable(output.split(/[\r\n]/).findLast((each) => each.trim() !== '') ?? '').trim();
    if (line !== shown) onLine((shown = line));
  }, LINE_EVERY_MS);
  await once(child, 'exit', { signal }).finally(() => clearInterval(timer));
  if (child.exitCode === 0) return;
  // Something that it left running may hold its output open for ever.
  await within(DRAIN_MS, child);
  const how = child.signalCode ? `was killed by ${child.signalCode}` : `exited with code ${child.exitCode}`;
  throw new NexusError(
    'launch_failed',
    `The worktree's ${kind} command "${command}" ${how}:\n${printable(output).trimEnd()}`,
  );
}
