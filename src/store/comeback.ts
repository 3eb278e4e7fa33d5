// While a daemon has work open it keeps a flag, by which its guard knows to start another. Whoever stops it takes that away.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export function comebackFlag(home: string, daemonPid: number): string {
  return join(home, 'run', `comeback.${daemonPid}`);
}

export function comebackFlags(home: string): string[] {
  const directory = join(home, 'run');
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.filter((name) => name.startsWith('comeback.')).map((name) => join(directory, name));
}

/** When its guard gave up, in epoch seconds, or else 0. */
export function gaveUpAt(flag: string): number {
  try {
    return Number(readFileSync(flag, 'utf8')) || 0;
  } catch {
    // A stop has just taken it away.
    return 0;
  }
}

export function callOffComebacks(home: string): void {
  for (const flag of comebackFlags(home)) rmSync(flag, { force: true });
}
