// Text measured in the terminal's columns.
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

/** Exactly that wide: cut with an ellipsis, or padded. */
export function fit(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const cut = cliTruncate(text, width);
  const padding = ' '.repeat(Math.max(0, width - stringWidth(cut)));
  return align === 'left' ? cut + padding : padding + cut;
}

/** One text at each end of a line. The left one gives way. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${fit(left, width - stringWidth(right) - 2)}  ${right}` : fit(left, width);
}

/** Lines of at most that width. A line that is broken keeps its indentation. */
export function wrap(text: string, width: number): string[] {
  return text
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => {
      const margin = ' '.repeat(Math.min(line.search(/[^ ]|$/), Math.floor(width / 2)));
      const pieces = wrapAnsi(line, Math.max(2, width - margin.length), { hard: true }).split('\n');
      return pieces.map((piece) => margin + piece);
    });
}

/** Exactly that many lines: cut, or filled with empty ones. */
export function fill(lines: string[], height: number): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? '');
}
