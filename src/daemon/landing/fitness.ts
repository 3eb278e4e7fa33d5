// What makes work unfit to land, whatever the check says.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { someOf } from '../../text/words.js';
import { SUBMODULE_MODE } from '../worktrees/changes.js';
import type { Git } from '../worktrees/git.js';
import { FETCHED_REFS } from '../worktrees/survey.js';
import { flaggedAmong, rawChanges } from './changes.js';

const MARKER = '^(<{7}|>{7})( |\r?$)';

/** Those of the files that have a conflict marker on disk. */
export async function withMarkers(git: Git, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const found = await git.ask('--literal-pathspecs', 'grep', '-zlIE', '--no-color', MARKER, '--', ...files);
  return [...new Set(found?.split('\0').filter(Boolean))];
}

export async function checkNoMarkers(git: Git, files: string[]): Promise<void> {
  refuseAny(await withMarkers(git, files), (named) => `Conflict markers are left in ${named}. Resolve them first.`);
}

/** Before a commit. Of a repository within the worktree, git would take only a pointer. */
export async function checkNothingNested(git: Git): Promise<void> {
  const nested = (await git.list('ls-files', '-z', '--others', '--exclude-standard')).filter((path) =>
    path.endsWith('/'),
  );
  refuseAny(
    nested,
    (named) => `${named} is a repository of its own, whose files would not land. Delete its ".git", or move it away.`,
  );
  if (!existsSync(join(git.cwd, '.gitmodules'))) return;
  const listed = await git.list('status', '-z', '--porcelain=v2', '--no-renames', '--ignore-submodules=none');
  const dirty = listed.flatMap((line) => /^1 .. S.(?:M.|.U)(?: \S+){5} (.*)$/s.exec(line)?.[1] ?? []);
  refuseAny(
    dirty,
    (named) =>
      `The submodule ${named} has changes of its own, which would not land. Undo them, or commit and push them there.`,
  );
}

/** After it. An author may have merged by itself. Tests and prose may show markers on purpose. */
export async function checkChanges(git: Git, from: string, to: string): Promise<void> {
  const [marked, entries] = await Promise.all([
    git.list('diff-tree', '-r', '-z', '--name-only', '-G^<{7} ', from, to),
    rawChanges(git, 'diff-tree', '-r', from, to),
  ]);
  const isMeant = (path: string): boolean => flaggedAmong([path]).length > 0 || /\.(mdx?|rst|adoc)$/i.test(path);
  await checkNoMarkers(
    git,
    marked.filter((path) => !isMeant(path)),
  );
  const unpushed = [];
  for (const { path, mode, after: commit } of entries) {
    if (mode !== SUBMODULE_MODE || !existsSync(join(git.cwd, path, '.git'))) continue;
    const holders = await git
      .in(join(git.cwd, path))
      .ask('for-each-ref', `--contains=${commit}`, 'refs/remotes', FETCHED_REFS);
    if (!holders) unpushed.push(path);
  }
  refuseAny(
    unpushed,
    (named) => `The submodule ${named} is at a commit that nobody else could fetch. Push that first.`,
  );
}

function refuseAny(paths: string[], explain: (named: string) => string): void {
  if (paths.length > 0) throw new NexusError('not_possible', explain(someOf(paths, 20)));
}
