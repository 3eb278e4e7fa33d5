// Text measured in the terminal's columns.
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Paint } from '../../text/paint.js';

/** At most that wide, with an ellipsis where it was cut. */
export function cut(text: string, width: number, position: 'start' | 'end' = 'end'): string {
  const shorter = cliTruncate(text, width, { position });
  // The library keeps a wide character that straddles the limit.
  return stringWidth(shorter) > width ? cliTruncate(text, width - 1, { position }) : shorter;
}

/** Exactly that wide: cut with an ellipsis, or padded. */
export function fit(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const shown = cut(text, width);
  const padding = ' '.repeat(Math.max(0, width - stringWidth(shown)));
  return align === 'left' ? shown + padding : padding + shown;
}

/** One text at each end of a line. The left one gives way. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${fit(left, width - stringWidth(right) - 2)}  ${right}` : fit(left, width);
}

/** A heading, with a rule from its end to that width. */
export function ruled(heading: string, width: number, paint: Paint): string {
  const shown = cut(heading, width);
  const rest = width - stringWidth(shown) - 1;
  return rest > 0 ? `${shown} ${paint('dim', '─'.repeat(rest))}` : shown;
}

/** Lines of at most that width. A line that is broken keeps its indentation. */
export function wrap(text: string, width: number): string[] {
  return text
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => {
      const margin = ' '.repeat(Math.min(line.search(/[^ ]|$/), Math.max(0, Math.floor(width / 2))));
      const pieces = wrapAnsi(line, Math.max(2, width - margin.length), { hard: true }).split('\n');
      return pieces.map((piece) => margin + piece);
    });
}

/** Exactly that many lines: cut, or filled with empty ones. */
export function fill(lines: string[], height: number): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? '');
}
