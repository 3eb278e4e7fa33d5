import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** A pid alone may be reused; with its start time it names one process for good. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessEntry extends ProcessId {
  parent: number;
  group: number;
}

const SIGKILL_BIT = 1n << 8n;

/** NEXUS_PORTABLE forces the route that macOS takes, so that Linux can test it. */
function hasProcfs(): boolean {
  return process.platform === 'linux' && !process.env.NEXUS_PORTABLE;
}

/** Every living process. Zombies are left out: they run nothing. */
export function listProcesses(): ProcessEntry[] {
  return hasProcfs() ? procPids().flatMap((pid) => readProcStat(pid) ?? []) : readPs(['-A']);
}

export function identify(pid: number): ProcessId | undefined {
  const entry = hasProcfs() ? readProcStat(pid) : readPs(['-p', String(pid)])[0];
  return entry && { pid, started: entry.started };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return identify(pid)?.started === started;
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
    .filter((line) => line.split(' ').includes(assignment))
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

function procPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function readProcStat(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group] = fields;
  // A leader shows as a zombie while its other threads still hold its files.
  const ended = (state === 'Z' || state === 'X') && Number(fields[17]) <= 1;
  if (!state || ended) return undefined;
  // Start times count from boot, so they repeat after a reboot.
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8);
  return { pid, parent: Number(parent), group: Number(group), started: `${boot}:${fields[19]}` };
}

function readPs(selection: string[]): ProcessEntry[] {
  return ps([...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=']).flatMap((line) => {
    const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(' ') };
  });
}

function ps(args: string[]): string[] {
  try {
    const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('ps', args, { env, encoding: 'latin1', maxBuffer: Infinity, stdio: 'pipe' }).split('\n');
  } catch (error) {
    // ps exits 1 when nothing matches.
    if ((error as { status?: number }).status === 1) return [];
    throw error;
  }
}
