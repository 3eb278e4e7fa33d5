import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../../system/paths.js';

/** The linked worktree that a directory is in, and its main checkout. No git is run, as the folder may be untrusted. */
export function worktreeAround(directory: string): { root: string; main: string } | undefined {
  const dotGit = join(directory, '.git');
  if (!existsSync(dotGit)) return directory === dirname(directory) ? undefined : worktreeAround(dirname(directory));
  const entry = pointerIn(dotGit) ?? '';
  const main = /^(.+)\/\.git\/worktrees\/[^/]+$/.exec(entry)?.[1];
  // Any folder can point at a repository, so the repository has to point back.
  return main && pointerIn(join(entry, 'gitdir')) === join(realPath(directory), '.git')
    ? { root: directory, main }
    : undefined;
}

function pointerIn(file: string): string | undefined {
  try {
    return realPath(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, '')));
  } catch {
    return undefined;
  }
}
