// What differs between two commits.
import { basename } from 'node:path';
import { LIMITS } from '../../protocol/limits.js';
import { PATCH_CUT, type Diff } from '../../protocol/task.js';
import { TEAM_FILE_NAME } from '../../protocol/team.js';
import type { Git } from '../worktrees/git.js';

/** Files that decide what a check proves. */
const GUARDS = [
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata)\//i,
  /(^|[/._-])(tests?|spec)[._-][^/]*$|[a-z](Tests?|Spec)\.\w+$/,
  /(^|\/)(conftest\.py|pytest\.ini|tox\.ini|(jest|vitest|playwright|cypress|karma)\.conf(ig)?\.\w+)$/,
  /^\.(github\/(workflows|actions)|ci|circleci|buildkite|woodpecker|husky|githooks)\/|^ci\//,
  /^(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.pre-commit-config)\.ya?ml$|(^|\/)Jenkinsfile$/,
];

export function flaggedAmong(paths: string[]): string[] {
  return paths.filter((path) => isTeamFile(path) || GUARDS.some((guard) => guard.test(path)));
}

export function isTeamFile(path: string): boolean {
  return basename(path).toLowerCase() === TEAM_FILE_NAME;
}

export function pathsChanged(git: Git, from: string, to: string): Promise<string[]> {
  return git.list('diff-tree', '-r', '-z', '--name-only', from, to);
}

/** The mode and the object that each path has after the change, from one of git's raw diffs. */
export async function rawChanges(
  git: Git,
  command: string,
  ...args: string[]
): Promise<Record<'path' | 'mode' | 'after', string>[]> {
  const entries = await git.list(command, '-z', ...args, '--');
  return entries.flatMap((entry, index) => {
    if (index % 2 === 1) return [];
    const [, mode = '', , after = ''] = entry.split(' ');
    return { path: entries[index + 1] ?? '', mode, after };
  });
}

/** Those that git passes through a filter as it commits them in that checkout. */
export async function filteredAmong(git: Git, paths: string[]): Promise<string[]> {
  const drivers = await git.ask('config', '--get-regexp', '^filter\\..*\\.(clean|process)$');
  const names = new Set(drivers?.match(/(?<=^filter\.)\S+(?=\.(clean|process) .)/gm));
  if (names.size === 0) return [];
  const found = await git.with({ input: paths.join('\0') }).run('check-attr', '-z', '--stdin', 'filter');
  return [...found.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)].flatMap(([, path = '', name = '']) =>
    names.has(name) ? path : [],
  );
}

export async function filesChanged(git: Git, from: string, to: string): Promise<Diff['files']> {
  const counted = (text = ''): number | null => (text === '-' ? null : Number(text));
  return (await git.list('diff-tree', '-r', '-z', '--numstat', from, to)).map((line) => {
    const [added, removed, ...path] = line.split('\t');
    return { path: path.join('\t'), added: counted(added), removed: counted(removed) };
  });
}

export async function patchOf(
  git: Git,
  from: string,
  to: string,
  length: number = LIMITS.patchLength,
): Promise<string> {
  const patch = await git.with({ length }).run('-c', 'core.quotePath=false', 'diff-tree', '-p', '-M', from, to);
  return patch.length < length ? patch : `${patch}\n${PATCH_CUT}`;
}

/** The files in which two commits conflict. Git before 2.38 cannot say without a checkout, and finds none. */
export async function conflictsBetween(git: Git, one: string, other: string): Promise<string[]> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', one, other];
  const [, ...files] = (await git.with({ okay: [1, 128, 129] }).run(...args)).split('\0');
  return files.filter(Boolean);
}
