// A diff, painted only where it is on screen.
import type { Paint, Style } from '../../../text/paint.js';
import { FILE, nameIn, type Patch } from '../../../text/patch.js';
import { count, visible } from '../../../text/strings.js';
import { grouped } from '../../../text/words.js';
import { cut, ruled } from '../cells.js';

const STYLES: Record<string, Style | undefined> = { '+': 'green', '-': 'red', '@': 'cyan' };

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
