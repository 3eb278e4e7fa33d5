// While a daemon has work open it keeps a flag, by which its guard knows to start another. A stop takes that away.
import { existsSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Death {
  at: Date;
  gaveUp: boolean;
}

export function comebackFlag(home: string, daemonPid: number): string {
  return join(home, 'run', `comeback.${daemonPid}`);
}

export function comebackFlags(home: string): string[] {
  const directory = join(home, 'run');
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.filter((name) => name.startsWith('comeback.')).map((name) => join(directory, name));
}

/** It is empty and has no time. A guard touches it at the daemon's death, and writes to it if it gives up. */
export function raiseFlag(flag: string): void {
  writeFileSync(flag, '', { mode: 0o600 });
  utimesSync(flag, 0, 0);
}

/** Undefined if no guard saw the daemon die, as in a power cut. */
export function readDeath(flag: string): Death | undefined {
  const stats = statSync(flag, { throwIfNoEntry: false });
  return stats && stats.mtimeMs > 0 ? { at: stats.mtime, gaveUp: stats.size > 0 } : undefined;
}

export function callOffComebacks(home: string): void {
  for (const flag of comebackFlags(home)) rmSync(flag, { force: true });
}
