// The only code that deletes a worktree or a branch. It runs once all in them has been found elsewhere, or saved.
import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoredWorktree } from '../../protocol/stored.js';
import { SUBMODULE_MODE } from './changes.js';
import { despiteKills, isKill, type Git } from './git.js';
import { clearSharedLocks } from './locks.js';
import { isHalfMade, LOCK_OF_ADDING, lockReason, type Site } from './site.js';
import type { Survey } from './survey.js';

/** Unless work has been saved from it, git makes its own check, and may refuse. `git` is for the repository. */
export async function deleteWorktree(
  { path }: StoredWorktree,
  site: Site,
  { own }: Survey,
  { git, saved }: { git: Git; saved: boolean },
): Promise<void> {
  const { tree, gitDirectory } = site;
  if (tree === null && existsSync(path)) rmdirSync(path);
  if (gitDirectory === null) return;
  if (tree !== null) await makeDeletable(tree);
  // Git refuses any worktree with submodules, however clean, and forcing it would skip its check of the rest.
  for (const entry of tree && !saved ? (own?.index ?? []) : []) {
    const folder = join(tree ?? '', entry.path);
    if (entry.mode !== SUBMODULE_MODE || !existsSync(join(folder, '.git'))) continue;
    await rm(folder, { recursive: true });
    mkdirSync(folder);
  }
  if (!saved) rmSync(join(gitDirectory, 'modules'), { recursive: true, force: true });
  // Forcing past this lock would also skip git's own check of the files.
  if (!isHalfMade(site) && lockReason(gitDirectory) === LOCK_OF_ADDING) rmSync(join(gitDirectory, 'locked'));
  // A half-made one keeps its lock, by which it is known if this is killed too. The second --force is for that.
  const force = isHalfMade(site) ? ['--force', '--force'] : saved ? ['--force'] : [];
  const remove = ['-c', 'status.showUntrackedFiles=all', `--git-dir=${git.cwd}`, 'worktree', 'remove', ...force, path];
  await despiteKills(async () => {
    try {
      await git.in(git.cwd).run(...remove);
    } catch (error) {
      const isGone = (name: string): boolean => !existsSync(join(path, name));
      if (!isKill(error) || !(isGone('.git') || own?.index.some((entry) => isGone(entry.path)))) throw error;
      // Git was past its check. What it has left would look like someone's changes, or like no worktree at all.
      for (const each of [path, gitDirectory]) await rm(each, { recursive: true, force: true });
    }
  });
}

/** It stays if it has moved since `tip` was judged, or is checked out elsewhere. */
export async function deleteBranch(git: Git, branch: string, tip: string | undefined): Promise<void> {
  await despiteKills(async () => {
    await clearSharedLocks(git.cwd, branch);
    // With -d, git would ask only whether HEAD has it, and would not see a squash.
    if (tip && tip === (await git.commit(`refs/heads/${branch}`))) await git.ask('branch', '-D', branch);
  });
}

/** Some package managers make their folders read-only, at which git would stop halfway. */
export async function makeDeletable(tree: string): Promise<void> {
  const { execa } = await import('execa');
  await execa('find', [tree, '-type', 'd', '!', '-perm', '-200', '-exec', 'chmod', 'u+w', '{}', '+'], {
    reject: false,
  });
}
