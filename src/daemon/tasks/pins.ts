// Each submission has a ref until its task has landed, so that no amend, reset or deleted branch can lose it.
import { join } from 'node:path';
import type { StoredTask } from '../../protocol/stored-task.js';
import { deleteBranch } from '../worktrees/delete.js';
import { despiteKills, type Git } from '../worktrees/git.js';
import { clearSharedLocks, clearStaleLocks } from '../worktrees/locks.js';

/** The mark keeps the tasks of two homes apart. */
function folderOf({ id, mark, borrowed }: Pick<StoredTask, 'id' | 'mark'> & { borrowed?: boolean }): string {
  return `refs/nexus/tasks/${borrowed ? 'agent' : id}-${mark.slice(-6)}`;
}

export async function pin(git: Git, task: Pick<StoredTask, 'id' | 'mark'>, commit: string): Promise<void> {
  // The name is new each time, so that the lock of a git that was killed is in nobody's way.
  await git.run('update-ref', `${folderOf(task)}/${Date.now()}`, commit);
}

/** For a task that has landed. Its branch goes too, unless that has moved on or is checked out. */
export async function dropPins(git: Git, task: StoredTask): Promise<void> {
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
