// Moves the branch that work lands on, and with it the checkout that has that branch.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { someOf } from '../../text/words.js';
import { GitError, type Git } from '../worktrees/git.js';
import { clearStaleLocks, gitsEnd, isReleased, lockNamedIn, locksOf } from '../worktrees/locks.js';
import { gitDirectoryOf, linkedGitDirectories } from '../worktrees/site.js';
import { pathsChanged } from './changes.js';
import { plainMerge, tipOf } from './fork.js';
import { takeBack } from './take-back.js';

const MOST_WATCHED = 200;

export interface Target {
  /** In the repository's git directory. */
  git: Git;
  into: string;
}

export interface Move {
  from: string;
  to: string;
}

/** The checkout cannot take it just now. A change to one of the `watched` files may end that. */
export class InTheWay extends Error {
  constructor(
    message: string,
    readonly watched: string[],
    /** The lock that git could not take. */
    readonly lock?: string,
  ) {
    super(message);
  }
}

/** The files that change when a branch does. */
export function filesOfBranch(common: string, branch: string): string[] {
  return [`refs/heads/${branch}`, 'packed-refs', 'reftable/tables.list'].map((name) => join(common, name));
}

/** False if it has to be tried again, as when the tip is no longer `from`. */
export async function advance(target: Target, { from, to }: Move): Promise<boolean> {
  const { git, into } = target;
  const checkout = await checkoutOf(target);
  if (checkout && checkout.head !== from) return false;
  try {
    // Moving only the ref would leave the checkout with staged changes that undo the landing.
    if (checkout) {
      const merge = plainMerge('--ff-only', '--no-overwrite-ignore', to);
      const untranslated = git.in(checkout.path).untranslated();
      await untranslated.run('-c', `branch.${into}.mergeOptions=`, ...merge);
    } else await git.run('update-ref', '-m', 'nexus: land', `refs/heads/${into}`, to, from);
    return true;
  } catch (error) {
    if (!(error instanceof GitError) || error.wasKilled) throw error;
    // The files went through and the branch did not, as when the user commits at that moment.
    if (/update_ref failed|ref updates aborted/.test(error.output)) await mendAfterKill(target, { from, to }, 0);
    const tip = await tipOf(git, into);
    if (tip !== from) return tip === to;
    // An editor takes that lock for a moment each time that it looks.
    const lock =
      checkout &&
      error.output.includes("index.lock': File exists") &&
      join(gitDirectoryOf(checkout.path), 'index.lock');
    if (lock && (await isReleased(lock))) return false;
    throw checkout ? await obstacle(target, checkout.path, { from, to }, error.output) : error;
  }
}

/** After an `advance` that was cut short, and that began after `since`. */
export async function mendAfterKill(target: Target, move: Move, since: number): Promise<void> {
  const { git, into } = target;
  const checkout = await checkoutOf(target);
  const directory = checkout?.path ?? git.cwd;
  await gitsEnd([directory]);
  await clearStaleLocks(directory, locksOf(checkout && gitDirectoryOf(checkout.path), git.cwd, into));
  if (checkout && (await git.commit(move.to))) await takeBack(git.in(checkout.path), move, since);
}

async function checkoutOf({ git, into }: Target): Promise<{ path: string; head?: string } | undefined> {
  checkNoRebase(git.cwd, into);
  const entries = (await git.run('worktree', 'list', '--porcelain')).split('\n\n').map((entry) => entry.split('\n'));
  const lines = entries.find((each) => each.includes(`branch refs/heads/${into}`));
  const valueOf = (key: string): string | undefined => lines?.find((line) => line.startsWith(key))?.slice(key.length);
  const path = valueOf('worktree ');
  return path && existsSync(join(path, '.git')) ? { path, head: valueOf('HEAD ') } : undefined;
}

/** A rebase takes a checkout off its branch, and could not finish if that had moved. */
function checkNoRebase(common: string, into: string): void {
  const note = [common, ...linkedGitDirectories(common)]
    .flatMap((directory) => ['rebase-merge', 'rebase-apply'].map((kind) => join(directory, kind, 'head-name')))
    .find((file) => existsSync(file) && readFileSync(file, 'utf8').trim() === `refs/heads/${into}`);
  if (note) throw new InTheWay(`${into} is being rebased. Finish or abort that, and the landing goes on.`, [note]);
}

async function obstacle({ git, into }: Target, checkout: string, move: Move, output: string): Promise<InTheWay> {
  const named = output.match(/(?<=^\t).+/gm) ?? [];
  const why =
    named.length > 0
      ? `Landing would overwrite your own ${someOf(named)} in ${checkout}. Commit, stash or move that`
      : `Git will not update ${into} in ${checkout}: ${output.split('\n')[0]?.replace(/\.$/, '')}. Fix that`;
  const changed = (await pathsChanged(git, move.from, move.to)).slice(0, MOST_WATCHED);
  const states = ['HEAD', 'MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', ...(named.length > 0 ? [] : ['index.lock'])];
  const watched = [
    ...[...named, ...changed].map((path) => join(checkout, path)).filter(existsSync),
    ...states.map((name) => join(gitDirectoryOf(checkout), name)),
  ];
  return new InTheWay(`${why}, and the landing goes on.`, watched, lockNamedIn(output));
}
