// The locks that a killed git leaves behind.
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine, pidsWorkingIn } from '../../system/process-details.js';

const PATIENCE_MS = 10_000;
const RELEASE_MS = 2000;
const LOOK_MS = 50;
const OF_A_CHECKOUT = ['index', 'HEAD', 'ORIG_HEAD', 'MERGE_MSG', 'MERGE_RR', 'AUTO_MERGE'];

export function locksOf(gitDirectory: string | undefined, common: string, branch: string): string[] {
  const own = gitDirectory === undefined ? [] : OF_A_CHECKOUT.map((name) => join(gitDirectory, name));
  return [...own, join(common, 'refs/heads', branch)].map((path) => `${path}.lock`);
}

/** A lock is stale once no git works in that directory. One that is still in use stays, and git will say so. */
export async function clearStaleLocks(directory: string, locks: string[]): Promise<void> {
  const isGit = (pid: number): boolean => /^git\b/.test(basename(commandLine(pid).split(' ')[0] ?? ''));
  // Its owner is no child of ours, so there is no event for its end.
  for (let waited = 0; waited < PATIENCE_MS; waited += LOOK_MS) {
    const left = locks.filter(existsSync);
    if (left.length === 0) return;
    if (!pidsWorkingIn(directory).some(isGit)) return left.forEach((lock) => rmSync(lock, { force: true }));
    await sleep(LOOK_MS);
  }
}

/** Whether its owner lets go of it soon. */
export async function isReleased(lock: string): Promise<boolean> {
  for (let waited = 0; existsSync(lock) && waited < RELEASE_MS; waited += LOOK_MS) await sleep(LOOK_MS);
  return !existsSync(lock);
}
