// Brings into a new worktree the files that git does not.
import { existsSync, lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isWithin, realPath } from '../../system/paths.js';

/** Returns the entries that matched nothing. An entry that starts with `!` leaves out what it matches. */
export async function copyFiles(worktree: StoredWorktree, entries: string[], signal: AbortSignal): Promise<string[]> {
  const { path, repository, inherited } = worktree;
  const isExclusion = (entry: string): boolean => entry.startsWith('!') && !isThere(resolve(repository, entry));
  const exclusions = entries.filter(isExclusion).map((entry) => inRepository(repository, entry.slice(1)));
  const unmatched = [];
  for (const entry of entries.filter((each) => !isExclusion(each))) {
    const name = inRepository(repository, entry);
    const isPlain = isThere(join(repository, name));
    const matches = isPlain ? [name] : await findMatches(worktree, name, exclusions, signal);
    if (matches.length === 0) unmatched.push(entry);
    for (const match of matches) {
      // A pattern may match tracked files too, which must stay as they were checked out.
      const force = isPlain && !inherited;
      const filter = (_: string, target: string): boolean =>
        !signal.aborted && (force || !isThere(target) || lstatSync(target).isDirectory());
      await cp(join(repository, match), join(path, match), { recursive: true, verbatimSymlinks: true, force, filter });
    }
  }
  return unmatched;
}

function inRepository(repository: string, entry: string): string {
  const name = relative(repository, resolve(repository, entry.trim()));
  if (name !== '' && !['..', '.git'].includes(name.split('/')[0] ?? '')) return name;
  throw new NexusError(
    'launch_failed',
    `The worktree setting "copy" names ${JSON.stringify(entry)}, which is not inside the repository.`,
  );
}

async function findMatches(
  { path, repository }: StoredWorktree,
  pattern: string,
  exclusions: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const { glob } = await import('glob');
  const dependencies = pattern.includes('node_modules') ? [] : ['**/node_modules/**'];
  const ignore = ['**/.git/**', ...dependencies, ...exclusions];
  // Braces can spell a way out of the repository.
  const matches = (await glob(pattern, { cwd: repository, dot: true, ignore, signal })).map((match) =>
    inRepository(repository, match),
  );
  const isInOtherCheckout = (name: string): boolean =>
    name !== '.' &&
    ((existsSync(join(repository, name, '.git')) && !existsSync(join(path, name, '.git'))) ||
      isInOtherCheckout(dirname(name)));
  const own = realPath(dirname(path));
  return matches
    .filter((match) => !isInOtherCheckout(dirname(match)) && !isWithin(join(repository, match), own))
    .sort();
}

function isThere(path: string): boolean {
  return existsSync(`${dirname(path)}/.`) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
