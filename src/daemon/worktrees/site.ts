// Where a worktree is now. Its home, its repository or the worktree itself may have been copied, moved or replaced.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { paths } from '../../install/home.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import type { Git } from './git.js';
import { findRepositories } from './repositories.js';

/** A worktree as git has it registered. */
export interface Site {
  /** The real path of its files. Null if they have been deleted. */
  tree: string | null;
  /** Its own part of the repository, with its HEAD, index and submodules. Null if git has forgotten it too. */
  gitDirectory: string | null;
  /** The repository's git directory. Null if that has gone as well. */
  common: string | null;
}

/** Why Nexus cannot act on a worktree, and what to do about that. */
export interface Astray {
  kind: 'foreign' | 'cut off';
  why: string;
  cure: string;
}

/** Its path in this home, if the home has moved since that was noted. A copy of a home does not inherit it. */
export function pathNow(home: string, path: string): string {
  return isOfHome(home, path) || existsSync(path) ? path : join(paths.worktrees(home), basename(path));
}

export function isOfHome(home: string, path: string): boolean {
  return isSamePlace(dirname(dirname(path)), home);
}

/** It mends git's pointers to a worktree that has moved with its home. */
export async function locate(home: string, worktree: StoredWorktree, git: Git): Promise<Site | Astray> {
  const { path } = worktree;
  if (!isOfHome(home, path)) return foreign(path);
  if (!existsSync(path)) return withoutFiles(worktree, git);
  const tree = realPath(path);
  const gitDirectory = pointerIn(join(tree, '.git'));
  const registered = gitDirectory && pointerIn(join(gitDirectory, 'gitdir'));
  if (!gitDirectory || !registered) return withoutRepository(worktree, git);
  if (!isSamePlace(registered, join(tree, '.git'))) {
    if (existsSync(registered)) return foreign(dirname(registered));
    await repair(tree, gitDirectory, git);
  }
  return { tree, gitDirectory, common: dirname(dirname(gitDirectory)) };
}

export function isAstray(site: Site | Astray): site is Astray {
  return 'why' in site;
}

/** Git writes the index last, so a checkout without one never got far enough for anyone to work in. */
export function isHalfMade({ gitDirectory }: Site): boolean {
  return gitDirectory !== null && !existsSync(join(gitDirectory, 'index')) && existsSync(join(gitDirectory, 'locked'));
}

/** Git locks a worktree while it adds it. One that is killed leaves this lock, which protects nothing. */
export const LOCK_OF_ADDING = 'initializing';

export function lockReason(gitDirectory: string): string | undefined {
  const file = join(gitDirectory, 'locked');
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

export async function commonDirectory(git: Git): Promise<string> {
  return realPath(resolve(git.cwd, await git.run('rev-parse', '--git-common-dir')));
}

/** Where a `.git` file, or git's note of one, leads. */
export function pointerIn(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return realPath(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, '')));
}

export function gitDirectoryOf(checkout: string): string {
  return pointerIn(join(checkout, '.git')) ?? join(checkout, '.git');
}

/** The part of the repository that each linked worktree has to itself. */
export function linkedGitDirectories(common: string): string[] {
  const registry = join(common, 'worktrees');
  return existsSync(registry) ? readdirSync(registry).map((name) => join(registry, name)) : [];
}

function foreign(original: string): Astray {
  return {
    kind: 'foreign',
    why: `it belongs to the home ${dirname(dirname(original))}, of which this one is a copy`,
    cure: 'Use that home, or move it away so that this one takes its place.',
  };
}

async function withoutRepository(worktree: StoredWorktree, git: Git): Promise<Site | Astray> {
  const { path } = worktree;
  // A checkout that is killed at its very start leaves this.
  if (statSync(path).isDirectory() && readdirSync(path).length === 0) return withoutFiles(worktree, git);
  return {
    kind: 'cut off',
    why: 'git does not know it any more, as when its repository has been moved or replaced',
    cure: `If the repository has moved, run this in it: ${quote(['git', 'worktree', 'repair', path])}. Otherwise take what you need from the folder, and delete it.`,
  };
}

async function withoutFiles({ path, repository, common: noted }: StoredWorktree, git: Git): Promise<Site> {
  const common = noted && existsSync(noted) ? noted : await commonDirectory(git.in(repository)).catch(() => null);
  const entries = common ? linkedGitDirectories(common) : [];
  const pointer = join(realPath(dirname(path)), basename(path), '.git');
  return {
    tree: null,
    gitDirectory: entries.find((each) => pointerIn(join(each, 'gitdir')) === pointer) ?? null,
    common,
  };
}

/** Git's own repair leaves out submodules, whose pointers are relative. */
async function repair(tree: string, gitDirectory: string, git: Git): Promise<void> {
  const modules = `/worktrees/${basename(gitDirectory)}/modules/`;
  for (const dotGit of (await findRepositories(tree)).filter((each) => basename(each) === '.git')) {
    const name = pointerIn(dotGit)?.split(modules)[1];
    if (name === undefined) continue;
    const module = join(gitDirectory, 'modules', name);
    writeFileSync(dotGit, `gitdir: ${relative(dirname(dotGit), module)}\n`);
    await git
      .in('/')
      .run('config', '--file', join(module, 'config'), 'core.worktree', relative(module, dirname(dotGit)));
  }
  await git.in(tree).run('worktree', 'repair', tree);
}
