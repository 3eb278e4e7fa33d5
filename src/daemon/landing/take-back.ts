// Git changes a checkout's files before it moves the branch. If it gets no further, they pass for the user's edits.
import { existsSync, lstatSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Git } from '../worktrees/git.js';
import { pathsChanged, rawChanges } from './changes.js';

/**
 * Undoes what a landing has written since that time. It touches only a file that is missing, empty or exactly the
 * landing's, and has nothing else staged, so nothing of the user's can go.
 */
export async function takeBack(git: Git, { from, to }: { from: string; to: string }, since: number): Promise<void> {
  const committed = new Set(await pathsChanged(git, from, 'HEAD'));
  const staged = new Map(
    (await rawChanges(git, 'diff-index', '--cached', from)).map(({ path, after }) => [path, after]),
  );
  const files = (await rawChanges(git, 'diff-tree', '-r', from, to))
    .filter(({ path, after }) => !committed.has(path) && (staged.get(path) ?? after) === after && !/^"|\n/.test(path))
    .map((file) => ({ ...file, stats: statsOf(join(git.cwd, file.path)) }));
  const fresh = files.filter(({ stats }) => stats?.isFile() && stats.mtimeMs >= since);
  const input = fresh.map(({ path }) => `${path}\n`).join('');
  const ids = await git.with({ input }).list('hash-object', '--stdin-paths');
  const paths = [
    ...fresh.filter(({ after, stats }, index) => after === ids[index] || stats?.size === 0),
    ...files.filter(({ stats }) => !stats),
  ].map(({ path }) => path);
  if (paths.length === 0) return;
  const stage = ['update-index', '--add', '--remove', '--replace', '--ignore-skip-worktree-entries', '-z', '--stdin'];
  await git.with({ input: paths.map((path) => `${path}\0`).join('') }).run(...stage);
  await restoreStaged(git, paths);
}

/** Puts these paths back as HEAD has them, in the index and on disk. The index must have them as they are on disk. */
export async function restoreStaged(git: Git, paths: string[]): Promise<void> {
  const wanted = new Set(paths);
  const staged = await git.list('diff-index', '--cached', '-z', '--name-only', 'HEAD', '--');
  const input = staged.flatMap((path) => (wanted.has(path) ? `${path}\0` : [])).join('');
  const restore = ['restore', '--source=HEAD', '--staged', '--worktree', '--pathspec-from-file=-'];
  if (input) await git.with({ input }).run('--literal-pathspecs', ...restore, '--pathspec-file-nul');
}

function statsOf(path: string): Stats | undefined {
  return existsSync(`${dirname(path)}/.`) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
}
