// Everything in a worktree that its removal could lose. Nothing here changes a file or a ref.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isWithin, realPath } from '../../system/paths.js';
import {
  changedFiles,
  readIndex,
  strayFolders,
  unfinishedOperation,
  type Checkout,
  type IndexEntry,
} from './changes.js';
import type { Git } from './git.js';
import { commitsOnlyIn, hasLanded, mergeTargets, otherRefs } from './history.js';
import { findRepositories, isGitDirectory } from './repositories.js';
import { isHalfMade, LOCK_OF_ADDING, lockReason, pointerIn, type Site } from './site.js';

/** What a submodule had when Nexus checked it out, and so has from elsewhere. */
export const FETCHED_REFS = 'refs/nexus/fetched';

/** The worktree itself, or a repository within it. */
export interface Part extends Checkout {
  /** Its path in the worktree. Empty for the worktree itself. */
  name: string;
  index: IndexEntry[];
  files: string[];
  operation?: string;
  /** How many commits it has in use that nothing else has. */
  commits: number;
}

export interface Survey {
  /** Absent once git has forgotten the worktree. */
  own?: Part;
  /** Each with the commits that only it has, those in its reflogs included. */
  nested: (Part & { tips: string[] })[];
  /** Commits of the worktree's HEAD and branch that no other branch has, in any form. */
  unmerged: number;
  /** `pushed`: only its copy on a remote has its commits. */
  branch: 'gone' | 'merged' | 'pushed' | 'unmerged';
  /** What no force gets past. */
  obstacles: string[];
}

/** `landed` is a commit whose changes are known to be on another branch. */
export async function survey(worktree: StoredWorktree, site: Site, anyGit: Git, landed?: string): Promise<Survey> {
  const { tree, gitDirectory, common } = site;
  if (common === null) return { nested: [], unmerged: 0, branch: 'gone', obstacles: [] };
  const shared = anyGit.of(common, null);
  if (gitDirectory === null || isHalfMade(site))
    return { nested: [], obstacles: [], ...(await surveyCommits(worktree, shared, [], landed)) };

  const git = anyGit.of(gitDirectory, tree);
  const obstacles = lockOf(gitDirectory);
  const own = { ...(await surveyFiles({ git, gitDirectory, tree }, '', obstacles)), commits: 0 };
  const nested = [];
  for (const { name, ...found } of await nestedRepositories({ ...site, gitDirectory }, obstacles)) {
    // A repository that is committed whole, as a test's fixture, is files like any others.
    if (own.index.some(({ path }) => path === join(name, 'HEAD')) && found.tree === null) continue;
    const checkout = { ...found, git: git.of(found.gitDirectory, found.tree) };
    // The same submodule in the user's own checkout.
    const twins = [join(worktree.repository, name, '.git'), join(common, relative(gitDirectory, found.gitDirectory))]
      .map((path) => pointerIn(path) ?? realPath(path))
      .filter((path) => isGitDirectory(path) && !isWithin(gitDirectory, path) && !(tree && isWithin(tree, path)));
    nested.push({ ...(await surveyFiles(checkout, name, obstacles)), ...(await surveyNested(checkout, twins)) });
  }
  const heads = [await git.commit('HEAD'), ...(await ownRefs(git))].flatMap((commit) => commit ?? []);
  return { own, nested, obstacles, ...(await surveyCommits(worktree, shared, heads, landed)) };
}

/** Refs that go with the worktree. */
export function ownRefs(git: Git): Promise<string[]> {
  return git.list('for-each-ref', '--format=%(objectname)', 'refs/worktree', 'refs/bisect', 'refs/rewritten');
}

async function surveyFiles(checkout: Checkout, name: string, obstacles: string[]): Promise<Omit<Part, 'commits'>> {
  const index = await readIndex(checkout);
  for (const folder of strayFolders(checkout, index))
    obstacles.push(`it has files in ${join(name, folder)}, a submodule that is not checked out`);
  return {
    ...checkout,
    name,
    index,
    files: await changedFiles(checkout, index),
    operation: unfinishedOperation(checkout),
  };
}

async function surveyCommits(
  { branch, base, start }: StoredWorktree,
  git: Git,
  heads: string[],
  landed?: string,
): Promise<Pick<Survey, 'unmerged' | 'branch'>> {
  const tip = await git.commit(`refs/heads/${branch}`);
  let targets: Promise<string[]> | undefined;
  const unlanded = async (commits: string[], pushed: boolean): Promise<string[]> => {
    const left = [];
    for (const each of (await commitsOnlyIn(git, commits, otherRefs(branch, { pushed }))).tips)
      if (each !== landed && !(await hasLanded(git, each, await (targets ??= mergeTargets(git, branch, base)))))
        left.push(each);
    return left;
  };
  const tips = await unlanded([...heads, ...(tip ? [tip] : [])], true);
  const { count: unmerged } = await commitsOnlyIn(git, tips, otherRefs(branch, { pushed: true }));
  if (!tip) return { unmerged, branch: 'gone' };
  if (tips.includes(tip) || (await unlanded([tip], true)).length > 0) return { unmerged, branch: 'unmerged' };
  return { unmerged, branch: tip === start || (await unlanded([tip], false)).length === 0 ? 'merged' : 'pushed' };
}

/** A nested repository goes whole, so only its remotes and its twins count as elsewhere. */
async function surveyNested({ git }: Checkout, twins: string[]): Promise<{ commits: number; tips: string[] }> {
  const inTwins = await Promise.all(twins.map((twin) => git.of(twin, null).list('rev-list', '--no-walk', '--all')));
  const variables = {
    GIT_ALTERNATE_OBJECT_DIRECTORIES: twins.map((twin) => JSON.stringify(join(twin, 'objects'))).join(':'),
  };
  const known = inTwins.flat().map((commit) => `^${commit}`);
  const elsewhere = ['--remotes', `--glob=${FETCHED_REFS}`];
  const inUse = await commitsOnlyIn(git.with({ variables }), ['--all', ...known], elsewhere);
  const ever = await commitsOnlyIn(git.with({ variables }), ['--all', '--reflog', ...known], elsewhere);
  return { commits: inUse.count, tips: ever.tips };
}

/** A submodule's repository is in the worktree's git directory, and stays there when its folder goes. */
async function nestedRepositories(
  { tree, gitDirectory }: Site & { gitDirectory: string },
  obstacles: string[],
): Promise<Pick<Part, 'name' | 'gitDirectory' | 'tree'>[]> {
  const modules = join(gitDirectory, 'modules');
  const found = new Map<string, { name: string; tree: string | null }>();
  for (const path of await findRepositories(modules)) found.set(path, { name: relative(modules, path), tree: null });
  for (const path of tree ? await findRepositories(tree) : []) {
    const folder = basename(path) === '.git' ? dirname(path) : null;
    const name = relative(tree ?? '', folder ?? path);
    const target = pointerIn(path) ?? realPath(path);
    const goesWithIt = isWithin(tree ?? '', target) || isWithin(modules, target);
    // Some tools leave an empty `.git` in their caches.
    if (!existsSync(join(target, 'HEAD'))) continue;
    if (!goesWithIt || !isGitDirectory(target))
      obstacles.push(`it holds ${name}, a checkout of another repository or worktree`);
    else if (folder || !found.has(target)) found.set(target, { name, tree: folder });
  }
  for (const [path, { name }] of found) {
    const registry = join(path, 'worktrees');
    if (existsSync(registry) && readdirSync(registry).length > 0) obstacles.push(`${name} has worktrees of its own`);
  }
  return [...found].map(([path, rest]) => ({ gitDirectory: path, ...rest }));
}

function lockOf(gitDirectory: string): string[] {
  const reason = lockReason(gitDirectory);
  if (reason === undefined || reason === LOCK_OF_ADDING) return [];
  return [`it is locked${reason && ` (${reason})`}, until "git worktree unlock"`];
}
