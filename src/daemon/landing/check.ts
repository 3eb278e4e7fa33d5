// Runs one of the user's commands on an agent's work, and leaves none of its processes behind.
import { once } from 'node:events';
import { constants } from 'node:os';
import { LIMITS } from '../../protocol/limits.js';
import { within } from '../../system/deferred.js';
import { parseDuration } from '../../system/duration.js';
import { identify, type ProcessId } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';

const DRAIN_MS = 200;
const SHOW_EVERY_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const KILLS = ['SIGKILL', 'SIGTERM', 'SIGHUP'] as const;

export interface Run {
  command: string;
  cwd: string;
  env: Environment;
  /** A duration as it was written. */
  timeout: string;
  signal: AbortSignal;
  onOutput?: (tail: string) => void;
  /** Ends that process and its family. */
  end: (root: ProcessId[]) => Promise<unknown>;
}

export interface Ran {
  /** How it failed, to follow "It". Null if it passed. */
  failure: string | null;
  /** Someone else ended it, which says nothing of the work. */
  wasKilled: boolean;
  output: string;
}

export async function runCheck({ command, cwd, env, timeout, signal, onOutput, end }: Run): Promise<Ran> {
  const { execa } = await import('execa');
  signal.throwIfAborted();
  const options = { cwd, env, extendEnv: false, stdin: 'ignore', all: true, buffer: false, reject: false } as const;
  const child = execa(command, { ...options, shell: true, detached: true });
  if (child.pid === undefined)
    return { failure: 'did not start', wasKilled: false, output: (await child).shortMessage ?? '' };
  const root = identify(child.pid);
  const over = new AbortController();
  const timer = setTimeout(
    () => over.abort(`did not end in ${timeout} ("check-timeout"), and was stopped`),
    limitOf(timeout),
  );
  let [tail, written] = ['', 0];
  let showing: NodeJS.Timeout | undefined;
  child.all.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-LIMITS.checkTailLength);
    showing ??= setTimeout(() => (showing = void onOutput?.(asShown(tail))), SHOW_EVERY_MS);
    if ((written += text.length) > LIMITS.checkOutputBytes)
      over.abort(`wrote more than ${LIMITS.checkOutputBytes / 2 ** 20} MiB, and was stopped`);
  });
  try {
    await once(child, 'exit', { signal: AbortSignal.any([signal, over.signal]) });
    // Something that it left running may hold its output open for ever.
    if (!(await within(DRAIN_MS, child))) await end(root ? [root] : []);
  } catch {
    await end(root ? [root] : []);
  } finally {
    clearTimeout(timer);
    child.all.removeAllListeners('data');
    clearTimeout(showing);
  }
  signal.throwIfAborted();
  const { exitCode, signalCode } = child;
  const output = asShown(tail);
  if (over.signal.aborted) return { failure: String(over.signal.reason), wasKilled: false, output };
  // A shell passes on its child's signal as a code.
  const wasKilled = KILLS.some((kill) => signalCode === kill || exitCode === 128 + constants.signals[kill]);
  const how = signalCode ? `was ended by ${signalCode}` : `exited with code ${exitCode}`;
  return { failure: exitCode === 0 ? null : how, wasKilled, output };
}

export function limitOf(timeout: string): number {
  return Math.min(parseDuration(timeout) ?? 0, LONGEST_TIMER_MS);
}

/** Of a line that was drawn again and again, the last form. */
function asShown(text: string): string {
  return printable(text.replace(/\r+\n/g, '\n').replace(/^[^\n]*\r(?=.)/gm, ''))
    .toWellFormed()
    .trimEnd();
}
