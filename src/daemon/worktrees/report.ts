// One worktree, as `nexus worktrees` shows it.
import { basename } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import type { Worktree } from '../../protocol/worktree.js';
import type { Git } from './git.js';
import { baseOf, distance, shortName } from './history.js';
import type { Holding, Holdings } from './holdings.js';
import { isAstray, locate } from './site.js';
import { reasonToKeep } from './stakes.js';
import { survey } from './survey.js';

/** `users` says who is in it. */
export async function report({ home }: Holdings, holding: Holding, git: Git, users: () => string[]): Promise<Worktree> {
  const { worktree, agent } = holding;
  const { path, branch, repository, port } = worktree;
  const unknown = { base: null, dirtyFiles: null, ahead: null, behind: null, merged: null, bytes: null };
  const known = { name: basename(path), path, branch, repository, agent: agent?.label ?? null, port, ...unknown };
  try {
    const site = await locate(home, worktree, git);
    if (isAstray(site)) return { ...known, keptBecause: `${site.why}. ${site.cure}` };
    const [found, bytes] = await Promise.all([survey(worktree, site, git), sizeOf(site.tree, site.gitDirectory)]);
    const shared = site.common === null ? undefined : git.of(site.common, null);
    const base = shared && (await baseOf(shared, worktree.base));
    const tip = (await found.own?.git.commit('HEAD')) ?? `refs/heads/${branch}`;
    return {
      ...known,
      ...(base && { base: shortName(base), ...(await (shared && distance(shared, tip, base))) }),
      dirtyFiles: [found.own, ...found.nested].reduce((sum, part) => sum + (part?.files.length ?? 0), 0),
      merged: found.unmerged === 0 && found.branch !== 'pushed',
      bytes,
      keptBecause: reasonToKeep(found, agent ? [] : users()),
    };
  } catch (error) {
    return { ...known, keptBecause: messageOf(error) };
  }
}

/** What removing it would free, the repositories of its submodules included. */
async function sizeOf(...directories: (string | null)[]): Promise<number> {
  const { execa } = await import('execa');
  const present = directories.flatMap((directory) => directory ?? []);
  // A file that goes meanwhile makes it fail, with the total still printed.
  const { stdout = '' } = present.length > 0 ? await execa('du', ['-sk', ...present], { reject: false }) : {};
  return stdout.split('\n').reduce((sum, line) => sum + (Number.parseInt(line) || 0) * 1024, 0);
}
