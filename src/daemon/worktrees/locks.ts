// The locks that a killed git leaves behind.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine, pidsWorkingIn } from '../../system/process-details.js';
import { identify, isAlive } from '../../system/processes.js';
import { linkedGitDirectories, pointerIn } from './site.js';

const PATIENCE_MS = 10_000;
const RELEASE_MS = 2000;
const LOOK_MS = 50;
/** An editor's own library takes locks too, and is no git process. Git waits this long for one. */
const GRACE_MS = 1000;
const OF_A_CHECKOUT = ['index', 'HEAD', 'ORIG_HEAD', 'MERGE_MSG', 'MERGE_RR', 'AUTO_MERGE'];
/** Deleting any ref takes these, and one that stays keeps the user from deleting theirs. */
const OF_A_REPOSITORY = ['packed-refs.lock', 'packed-refs.new', 'config.lock'];

export function locksOf(gitDirectory: string | undefined, common: string, branch: string): string[] {
  const own = gitDirectory === undefined ? [] : OF_A_CHECKOUT.map((name) => join(gitDirectory, name));
  return [...own, join(common, 'refs/heads', branch)].map((path) => `${path}.lock`);
}

/** The lock that git says it could not take. */
export function lockNamedIn(output: string): string | undefined {
  return /Unable to create '(.*\.lock)': File exists/.exec(output)?.[1];
}

/** A lock is stale if it outlives each git that works in those directories. One in use stays, and git will say so. */
export async function clearStaleLocks(directories: string | string[], locks: string[]): Promise<void> {
  const stamps = new Map(locks.map((lock) => [lock, stampOf(lock)]));
  const left = (): string[] => locks.filter((lock) => stamps.get(lock) && stamps.get(lock) === stampOf(lock));
  if (left().length > 0 && (await gitsEnd([directories].flat(), () => left().length === 0)))
    for (const lock of left()) rmSync(lock, { force: true });
}

/** Those that a git in any of the repository's checkouts may hold. */
export async function clearSharedLocks(common: string, branch?: string): Promise<void> {
  const ofBranch = branch === undefined ? [] : locksOf(undefined, common, branch);
  const locks = [...OF_A_REPOSITORY.map((name) => join(common, name)), ...ofBranch].filter(existsSync);
  if (locks.length === 0) return;
  const stamps = locks.map(stampOf);
  await sleep(GRACE_MS);
  const lasting = locks.filter((lock, index) => stampOf(lock) === stamps[index]);
  const linked = linkedGitDirectories(common).flatMap((each) => pointerIn(join(each, 'gitdir')) ?? []);
  // A submodule's repository is within that of its parent.
  const own = common.replace(/\/\.git(\/.*)?$/, '');
  return clearStaleLocks([own, ...linked.map(dirname)], lasting);
}

/** Whether the gits that work there now have ended in time. One can outlive the daemon that ran it. */
export async function gitsEnd(directories: string[], isMoot = (): boolean => false): Promise<boolean> {
  const isGit = (pid: number): boolean => /^git\b/.test(basename(commandLine(pid).split(' ')[0] ?? ''));
  const gits = directories.flatMap(pidsWorkingIn).flatMap((pid) => (isGit(pid) && identify(pid)) || []);
  // They are no children of ours, so there is no event for their end.
  for (let waited = 0; gits.some(isAlive); waited += LOOK_MS) {
    if (waited >= PATIENCE_MS || isMoot()) return false;
    await sleep(LOOK_MS);
  }
  return true;
}

/** Whether its owner lets go of it soon. */
export async function isReleased(lock: string): Promise<boolean> {
  for (let waited = 0; existsSync(lock) && waited < RELEASE_MS; waited += LOOK_MS) await sleep(LOOK_MS);
  return !existsSync(lock);
}

function stampOf(lock: string): string | undefined {
  const stats = existsSync(lock) ? statSync(lock, { throwIfNoEntry: false }) : undefined;
  return stats && `${stats.ino} ${stats.ctimeMs}`;
}
