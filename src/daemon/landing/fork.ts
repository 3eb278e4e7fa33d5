// Where a branch's own work begins, even if its target has been rewritten since.
import type { Git } from '../worktrees/git.js';

/**
 * What to merge with, in place of the tip. If the target no longer has the branch's base, a plain merge would bring
 * the dropped commits back. A stand-in with the tip's files and both as parents makes git count them as undone.
 */
export async function mergeableTip(git: Git, tip: string, base: string | null): Promise<string> {
  if (base === null || base === tip || (await isAncestor(git, base, tip)) || !(await git.commit(base))) return tip;
  return git.makeCommit(`${tip}^{tree}`, [tip, base], 'Follow the target branch, which was rewritten');
}

/** The commit against which the work shows as a diff. */
export async function forkPoint(git: Git, work: string, tip: string | undefined, base: string | null): Promise<string> {
  const other = tip ? await mergeableTip(git, tip, base) : base;
  return (other && (await git.ask('merge-base', other, work))) ?? base ?? work;
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git.ask('merge-base', '--is-ancestor', older, newer)) !== undefined;
}

export function tipOf(git: Git, branch: string): Promise<string | undefined> {
  return git.commit(`refs/heads/${branch}`);
}

/** A merge that the user's settings cannot turn into something else. */
export function plainMerge(...args: string[]): string[] {
  const settings = ['rerere.enabled=false', 'merge.autoStash=false', 'merge.verifySignatures=false'];
  return [...settings.flatMap((setting) => ['-c', setting]), 'merge', '--quiet', ...args];
}

export function unmergedFiles(git: Git): Promise<string[]> {
  return git.list('diff', '-z', '--name-only', '--diff-filter=U', '--no-relative');
}
