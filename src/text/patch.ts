// A diff, sorted into lines once, since it may run to megabytes.
import type { Diff } from '../protocol/task.js';
import { visible } from './strings.js';

export interface Patch extends Pick<Diff, 'commit' | 'hasLaterWork'> {
  totals: { files: number; added: number; removed: number };
  /** Git's lines, without those that only repeat a file's name. */
  lines: string[];
  /** The lines at which a file begins. */
  starts: number[];
}

export const FILE = 'diff --git ';
const REPEATS = /^(index |--- |\+\+\+ |new file mode 100644$)/;

export function readPatch({ commit, hasLaterWork, files, patch }: Diff): Patch {
  const [lines, starts]: [string[], number[]] = [[], []];
  // In a hunk, "--- x" is the removal of "-- x".
  let inHunk = false;
  for (const line of patch ? patch.replace(/\n$/, '').split('\n') : []) {
    if (line.startsWith(FILE)) starts.push(lines.length);
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith(FILE));
    if (inHunk || !REPEATS.test(line)) lines.push(line);
  }
  return { commit, hasLaterWork, totals: totalsIn(files), lines, starts };
}

export function totalsIn(files: Diff['files']): Patch['totals'] {
  const sum = (of: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[of] ?? 0), 0);
  return { files: files.length, added: sum('added'), removed: sum('removed') };
}

/** Git names a file twice. A renamed one keeps both names. */
export function nameIn(line: string): string {
  const names = line.slice(FILE.length);
  return visible(/^a\/(.+) b\/\1$/.exec(names)?.[1] ?? names).replaceAll('\t', ' ');
}
