import type { StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import { changedFiles } from './changes.js';
import type { Git } from './git.js';
import { baseOf, distance } from './history.js';
import { isAstray, locate } from './site.js';

export interface Tally {
  dirtyFiles: number | null;
  ahead: number | null;
}

export const UNKNOWN: Tally = { dirtyFiles: null, ahead: null };

/** A quick count, which does not look into submodules. Only a survey can say that a worktree is safe to remove. */
export async function tally(
  home: string,
  worktree: StoredWorktree,
  git: Git,
): Promise<Tally & { gitDirectory?: string }> {
  const site = await locate(home, worktree, git);
  if (isAstray(site) || !site.tree || !site.gitDirectory || !site.common) return UNKNOWN;
  const { tree, gitDirectory, common } = site;
  // Nobody has asked for this, so it must not run the filters of a repository that the agent has put in its place.
  if (worktree.common !== null && !isSamePlace(worktree.common, common)) return UNKNOWN;
  const own = git.of(gitDirectory, tree);
  const countAhead = async (base: string | null | undefined): Promise<number | undefined> =>
    base ? (await distance(own, 'HEAD', base))?.ahead : undefined;
  const [files, ahead] = await Promise.all([
    changedFiles({ git: own, gitDirectory, tree }, []),
    countAhead(worktree.base).then(
      async (count) => count ?? countAhead(await baseOf(git.of(common, null), worktree.base)),
    ),
  ]);
  return { dirtyFiles: files.length, ahead: ahead ?? null, gitDirectory };
}
