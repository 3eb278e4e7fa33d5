// What one checkout holds that is in no commit.
import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.js';

/** A repository with its files, or what is left of one whose files have gone. */
export interface Checkout {
  git: Git;
  gitDirectory: string;
  tree: string | null;
}

export interface IndexEntry {
  /** Git has been told not to look at its file. */
  unwatched: boolean;
  mode: string;
  id: string;
  stage: string;
  path: string;
}

export const SUBMODULE_MODE = '160000';

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or "git am"',
  MERGE_HEAD: 'merge',
  MERGE_AUTOSTASH: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

export function unfinishedOperation({ gitDirectory }: Checkout): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDirectory, file)))?.[1];
}

export async function readIndex({ git }: Checkout): Promise<IndexEntry[]> {
  return (await git.list('ls-files', '-z', '--stage', '-v')).map((line) => {
    const [, tag = '', mode = '', id = '', stage = '', path = ''] = /^(.) (\d+) (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
    return { unwatched: /[a-zS]/.test(tag), mode, id, stage, path };
  });
}

/** Staged, edited and untracked files. The user's settings could hide any of them, so each is overruled. */
export async function changedFiles(checkout: Checkout, index: IndexEntry[]): Promise<string[]> {
  const { git, tree } = checkout;
  if (tree === null) {
    const isBorn = index.length > 0 && (await git.commit('HEAD'));
    return isBorn ? git.list('diff-index', '-z', '--cached', '--name-only', 'HEAD') : index.map(({ path }) => path);
  }
  const wary = ['-c', 'core.fsmonitor=false', '-c', 'core.untrackedCache=false'];
  const all = ['--untracked-files=all', '--ignore-submodules=dirty', '--no-renames'];
  const shown = (await git.list(...wary, 'status', '-z', '--porcelain', ...all)).map((line) => line.slice(3));
  return [...new Set([...shown, ...(await editedUnwatched(git, tree, index))])];
}

/** Git looks for no files in the folder of a submodule that is not checked out. */
export function strayFolders({ tree }: Checkout, index: IndexEntry[]): string[] {
  const isStray = (folder: string): boolean =>
    lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === true &&
    !existsSync(join(folder, '.git')) &&
    readdirSync(folder).length > 0;
  return index.flatMap(({ mode, path }) => (tree && mode === SUBMODULE_MODE && isStray(join(tree, path)) ? path : []));
}

async function editedUnwatched(git: Git, tree: string, index: IndexEntry[]): Promise<string[]> {
  const present = index
    .filter(({ unwatched, mode }) => unwatched && mode !== SUBMODULE_MODE)
    .flatMap((entry) => {
      const stats =
        existsSync(join(tree, entry.path, '..', '.')) && lstatSync(join(tree, entry.path), { throwIfNoEntry: false });
      return stats ? { ...entry, stats } : [];
    });
  const files = present.filter(({ stats, path }) => stats.isFile() && !/^"|\n/.test(path));
  const input = files.map(({ path }) => `${path}\n`).join('');
  const ids = input === '' ? [] : await git.with({ input }).list('hash-object', '--stdin-paths');
  const same = new Set(files.filter(({ id }, at) => id === ids[at]));
  for (const link of present.filter(({ stats }) => stats.isSymbolicLink())) {
    if (readlinkSync(join(tree, link.path)) === (await git.run('cat-file', 'blob', link.id))) same.add(link);
  }
  return present.filter((entry) => !same.has(entry)).map(({ path }) => path);
}
