// A diff, sorted into lines once and painted only where it is on screen, since it may run to megabytes.
import type { Diff } from '../../../protocol/task.js';
import type { Paint, Style } from '../../../text/paint.js';
import { count, visible } from '../../../text/strings.js';
import { grouped } from '../../../text/words.js';
import { cut, ruled } from '../cells.js';

export interface Patch extends Pick<Diff, 'commit' | 'hasLaterWork'> {
  totals: { files: number; added: number; removed: number };
  /** Git's lines, without those that only repeat a file's name. */
  lines: string[];
  /** The lines at which a file begins. */
  starts: number[];
}

const FILE = 'diff --git ';
const REPEATS = /^(index |--- |\+\+\+ |new file mode 100644$)/;
const STYLES: Record<string, Style | undefined> = { '+': 'green', '-': 'red', '@': 'cyan' };

export function readPatch({ commit, hasLaterWork, files, patch }: Diff): Patch {
  const [lines, starts]: [string[], number[]] = [[], []];
  // In a hunk, "--- x" is the removal of "-- x".
  let inHunk = false;
  for (const line of patch ? patch.replace(/\n$/, '').split('\n') : []) {
    if (line.startsWith(FILE)) starts.push(lines.length);
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith(FILE));
    if (inHunk || !REPEATS.test(line)) lines.push(line);
  }
  const sum = (of: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[of] ?? 0), 0);
  const totals = { files: files.length, added: sum('added'), removed: sum('removed') };
  return { commit, hasLaterWork, totals, lines, starts };
}

export function totalsOf({ totals: { files, added, removed } }: Patch, paint: Paint): string {
  if (files === 0) return 'no changes';
  return `${count(files, 'file')} ${paint('green', `+${grouped(added)}`)} ${paint('red', `-${grouped(removed)}`)}`;
}

/** The name of the file that a line belongs to. */
export function fileAt({ lines, starts }: Patch, line: number): string {
  return nameIn(lines[starts.findLast((start) => start <= line) ?? -1] ?? '');
}

/** One line, from its character `left` on. Its sign stays in sight. */
export function patchLine(line: string, left: number, width: number, paint: Paint): string {
  if (line.startsWith(FILE)) return ruled(paint('bold', cut(nameIn(line), width, 'start')), width, paint);
  const sign = line.charAt(0);
  const isCode = ['+', '-', ' '].includes(sign);
  const [start, end] = isCode ? [1 + left, 1 + left + width * 4] : [1, width * 4];
  const rest = line.slice(start, end).replace(/\p{Surrogate}/gu, '') + (line.length > end ? '…' : '');
  const text = cut(visible(sign + rest).replaceAll('\t', '    '), width);
  const style = STYLES[sign] ?? (isCode ? undefined : 'dim');
  return style ? paint(style, text) : text;
}

/** Git names a file twice. A renamed one keeps both names. */
function nameIn(line: string): string {
  const names = line.slice(FILE.length);
  return visible(/^a\/(.+) b\/\1$/.exec(names)?.[1] ?? names).replaceAll('\t', ' ');
}
