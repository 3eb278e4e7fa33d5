import type { Git } from '../worktrees/git.js';

/** Puts these paths back as HEAD has them, in the index and on disk. The index must have them as they are on disk. */
export async function restoreStaged(git: Git, paths: string[]): Promise<void> {
  const wanted = new Set(paths);
  const staged = await git.list('diff-index', '--cached', '-z', '--name-only', 'HEAD', '--');
  const input = staged.flatMap((path) => (wanted.has(path) ? `${path}\0` : [])).join('');
  const restore = [
    'restore',
    '--source=HEAD',
    '--staged',
    '--worktree',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ];
  if (input) await git.with({ input }).run('--literal-pathspecs', ...restore);
}
