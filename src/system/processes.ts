import { readFileSync } from 'node:fs';
import type { ProcessClaim } from './own-process.js';
import { hasProcfs, procPids, ps, readProc } from './process-sources.js';

/** A pid alone may be reused; with its start time it names one process for good. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessEntry extends ProcessId {
  parent: number;
  group: number;
  /** Its session's leader. Only Linux shows this. */
  session?: number;
  /** Held by a signal or a debugger. */
  stopped: boolean;
}

const SIGKILL_BIT = 1n << 8n;

let boot: string | undefined;

/** Every living process. Zombies are left out: they run nothing. */
export function listProcesses(): ProcessEntry[] {
  return hasProcfs() ? procPids().flatMap((pid) => readProcStat(pid) ?? []) : readPs(['-A']);
}

export function identify(pid: number): ProcessId | undefined {
  const entry = inspect(pid);
  return entry && { pid, started: entry.started };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return identify(pid)?.started === started;
}

export function isSame({ pid, started }: ProcessId, other: ProcessId | null | undefined): boolean {
  return other?.pid === pid && other.started === started;
}

export function isStopped({ pid, started }: ProcessId): boolean {
  const entry = inspect(pid);
  return entry?.started === started && entry.stopped;
}

/** A process and those that it comes from, nearest first. An orphan is still tied to its group and its session. */
export function lineageOf(claim: ProcessClaim): ProcessId[] {
  const all = hasProcfs() ? undefined : new Map(listProcesses().map((entry) => [entry.pid, entry]));
  const own = all ? all.get(claim.pid) : locate(claim);
  const lineage = new Map(own && [[own.pid, own]]);
  for (const { parent, group, session = 0 } of lineage.values()) {
    for (const pid of [parent, group, session]) {
      const entry = pid > 0 && !lineage.has(pid) && (all ? all.get(pid) : readProcStat(pid));
      if (entry) lineage.set(pid, entry);
    }
  }
  return [...lineage.values()];
}

/** A large process takes a while to go after `kill -9`, and its pipes take writes meanwhile. Only Linux shows this. */
export function isDying(pid: number): boolean {
  if (!hasProcfs()) return false;
  const [, state, pending] = /^State:\s*(\w).*^ShdPnd:\s*(\w+)/ms.exec(readProc(pid, 'status')) ?? [];
  return pending === undefined || state === 'Z' || (BigInt(`0x${pending}`) & SIGKILL_BIT) !== 0n;
}

/** The processes that were started with `NAME=value` in their environment. */
export function pidsWithVariable(assignment: string): number[] {
  if (hasProcfs()) return procPids().filter((pid) => readProc(pid, 'environ').split('\0').includes(assignment));
  return ps(['axeww', '-o', 'pid=,command='])
    .filter((line) => `${line} `.includes(` ${assignment} `))
    .map((line) => Number.parseInt(line));
}

/** Sends a signal to a process that may be gone already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended first, or now belongs to another user.
  }
}

function inspect(pid: number): ProcessEntry | undefined {
  return hasProcfs() ? readProcStat(pid) : readPs(['-p', String(pid)])[0];
}

/** The process behind a claim, which may have been made in a pid namespace below ours. */
function locate({ pid, ticks }: ProcessClaim): ProcessEntry | undefined {
  const startedThen = (entry?: ProcessEntry): boolean => entry?.started.endsWith(`:${ticks}`) ?? false;
  const hasPid = (entry: ProcessEntry): boolean =>
    /^NSpid:(.*)/m.exec(readProc(entry.pid, 'status'))?.[1]?.split('\t').includes(String(pid)) ?? false;
  const direct = readProcStat(pid);
  return startedThen(direct) ? direct : listProcesses().find((entry) => startedThen(entry) && hasPid(entry));
}

function readProcStat(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  const [state, parent, group, session] = fields;
  // A leader shows as a zombie while its other threads still hold its files.
  const ended = (state === 'Z' || state === 'X') && Number(fields[17]) <= 1;
  if (!state || ended) return undefined;
  // Start times count from boot, so they repeat after a reboot.
  boot ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8);
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    stopped: /t/i.test(state),
    started: `${boot}:${fields[19]}`,
  };
}

function readPs(selection: string[]): ProcessEntry[] {
  return ps([...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=']).flatMap((line) => {
    const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      stopped: /^t/i.test(state),
      started: started.join(' '),
    };
  });
}
