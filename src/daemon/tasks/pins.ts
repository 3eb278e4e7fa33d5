// Each submission has a ref until its task has landed, so that no amend, reset or deleted branch can lose it.
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { flaggedAmong, pathsChanged } from '../landing/changes.js';
import type { Wording } from '../landing/commit.js';
import { checkChanges } from '../landing/fitness.js';
import { forkPoint, tipOf } from '../landing/fork.js';
import type { Workplace } from '../landing/workplace.js';
import { deleteBranch } from '../worktrees/delete.js';
import { despiteKills, type Git } from '../worktrees/git.js';
import { clearSharedLocks, clearStaleLocks } from '../worktrees/locks.js';

export const PINS = 'refs/nexus/tasks';

export type Pinnable = Wording &
  Pick<StoredTask, 'mark' | 'branch' | 'into' | 'borrowed' | 'base' | 'conflicted' | 'contested'>;

export interface Pinned {
  commit: string;
  base: string;
  flagged: string[];
}

/** Commits what is uncommitted, and keeps that commit under a ref. Throws if there is nothing fit to land. */
export function pinWork(workplace: Workplace, task: Pinnable): Promise<Pinned> {
  const { git } = workplace;
  return despiteKills(async () => {
    const pinned = await describeWork(git, task, await workplace.commitAll(task, task.conflicted, task));
    await checkChanges(git, pinned.base, pinned.commit);
    await pin(git, task, pinned.commit);
    return pinned;
  });
}

/** Throws if it changes nothing. */
export async function describeWork(git: Git, task: Pinnable, commit: string): Promise<Pinned> {
  // An author that has merged the target by itself starts from there now.
  const base = await forkPoint(git, commit, await tipOf(git, task.into), task.base);
  const paths = await pathsChanged(git, base, commit);
  if (paths.length === 0)
    throw new NexusError('not_possible', `It changes nothing on ${task.into}, so there is nothing to land.`);
  return { commit, base, flagged: [...new Set([...flaggedAmong(paths), ...task.contested])] };
}

/** The mark keeps the tasks of two homes apart. */
function folderOf({ id, mark, borrowed }: Pick<StoredTask, 'id' | 'mark'> & { borrowed?: boolean }): string {
  return `${PINS}/${borrowed ? 'agent' : id}-${mark.slice(-6)}`;
}

export async function pin(git: Git, task: Pick<StoredTask, 'id' | 'mark'>, commit: string): Promise<void> {
  // The name is new each time, so that the lock of a git that was killed is in nobody's way.
  await git.run('update-ref', `${folderOf(task)}/${Date.now()}`, commit);
}

/** For a task that has landed. Its branch goes too, unless that has moved on or is checked out. */
export async function dropPins(git: Git, task: Pinnable & Pick<StoredTask, 'commit'>): Promise<void> {
  if (task.branch && !task.borrowed) await deleteBranch(git, task.branch, task.commit ?? undefined);
  await despiteKills(async () => {
    await clearSharedLocks(git.cwd);
    const refs = await git.list('for-each-ref', '--format=%(refname)', folderOf(task));
    const locks = refs.map((ref) => join(git.cwd, `${ref}.lock`));
    await clearStaleLocks(git.cwd, locks);
    const input = refs.map((ref) => `delete ${ref}\n`).join('');
    if (input) await git.with({ input }).ask('update-ref', '--stdin');
  });
}
