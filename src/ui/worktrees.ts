import { dirname } from 'node:path';
import prettyBytes from 'pretty-bytes';
import type { Worktree } from '../protocol/worktree.js';
import type { Paint } from '../text/paint.js';
import { oneLine } from '../text/strings.js';
import { sentence } from '../text/words.js';
import { table } from './table.js';

export function worktreeTable(worktrees: Worktree[], paint: Paint): string {
  const [first] = worktrees;
  if (!first) return 'No worktrees. Make one with "nexus launch --worktree".';
  const figure = (value: number | null): string => (value === null ? '?' : String(value));
  const rows = worktrees.map((each) => [
    oneLine(each.name),
    each.agent ?? paint('dim', 'none'),
    oneLine(each.branch),
    figure(each.dirtyFiles),
    figure(each.ahead) + (each.merged && each.ahead ? ' merged' : ''),
    figure(each.behind),
    oneLine(each.base ?? ''),
    String(each.port ?? ''),
    each.bytes === null ? '?' : prettyBytes(each.bytes),
  ]);
  const titles = 'NAME AGENT BRANCH DIRTY AHEAD BEHIND BASE PORT SIZE'.split(' ').map((title) => paint('dim', title));
  const notes = worktrees
    .filter(({ agent, dirtyFiles }) => agent === null || dirtyFiles === null)
    .map(({ name, keptBecause }) =>
      oneLine(
        keptBecause
          ? `${name} stays: ${sentence(keptBecause)}`
          : `${name} is safe to remove, with "nexus worktrees prune".`,
      ),
    );
  return [table([titles, ...rows]), paint('dim', oneLine(`They are in ${dirname(first.path)}.`)), ...notes].join('\n');
}
