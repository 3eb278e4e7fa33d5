// When a process began and what it reads and writes, which tell a program's helper from a job.
import { uptime } from 'node:os';
import { hasProcfs, linesOf, procLink } from './process-sources.js';
import type { ProcessId } from './processes.js';

const TICK_MS = 10;
const PS_STEP_MS = 1000;

/** The most milliseconds that can lie between the start of one process and that of a later one. */
export function startedAfterMs(later: ProcessId, earlier: ProcessId): number {
  const timeOf = ({ started }: ProcessId): number =>
    hasProcfs() ? Number(started.split(':')[1]) * TICK_MS : Date.parse(`${started} UTC`);
  return timeOf(later) - timeOf(earlier) + (hasProcfs() ? TICK_MS : PS_STEP_MS);
}

/** In epoch milliseconds, and up to a second early. */
export function startedAt({ started }: ProcessId): number {
  if (!hasProcfs()) return Date.parse(`${started} UTC`);
  return Date.now() - uptime() * 1000 + (Number(started.split(':')[1]) - 1) * TICK_MS;
}

/** What a process has as its stdin and stdout: "pipe" for a pipe or a socket, else a path. Empty if unknown. */
export function streamsOf(pid: number): string[] {
  if (hasProcfs()) return [0, 1].flatMap((fd) => procLink(pid, `fd/${fd}`).replace(/^(pipe|socket):.*/, 'pipe') || []);
  const listing = linesOf('lsof', ['-w', '-n', '-P', '-a', '-p', String(pid), '-d', '0,1', '-F', 'tn']).join('\n');
  return [...listing.matchAll(/^t(.*)\nn(.*)/gm)].map(([, type = '', name = '']) =>
    /^(FIFO|PIPE|unix|sock)$/.test(type) ? 'pipe' : name,
  );
}
