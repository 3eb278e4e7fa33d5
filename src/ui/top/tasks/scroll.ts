// The keys that move through the selected task's pane, or through its diff on the whole screen.
import type { Seen } from '../keys.js';
import type { State } from '../state.js';
import { onBoard, patchOf } from './state.js';

const PAGES: Record<string, number> = { pageup: -1, b: -1, pagedown: 1, ' ': 1 };
const SIDEWAYS = 20;

/** Undefined for any other key. `move` is how far the key would move the selection of a list. */
export function scrolled(state: State, key: string, move: number | undefined, seen: Seen): State | undefined {
  const { board } = state;
  const lastTop = seen.task?.lastTop ?? 0;
  const top = Math.min(board.top, lastTop);
  const to = (line: number): State => onBoard(state, { top: Math.max(0, Math.min(line, lastTop)) });
  const pages = PAGES[key];
  if (pages) return to(top + pages * Math.max(1, seen.page - 1));
  if (!board.full) return key === 'escape' && top > 0 ? to(0) : undefined;
  if (move) return to(top + move);
  // The line of totals comes before the first file.
  const starts = patchOf(board)?.starts.map((start) => start + 1) ?? [];
  switch (key) {
    case 'n':
      return to(starts.slice(1).find((start) => start > top) ?? top);
    case 'N':
      return to(starts.slice(1).findLast((start) => start < top) ?? 0);
    case 'left':
    case 'right':
      return onBoard(state, { left: Math.max(0, board.left + (key === 'left' ? -SIDEWAYS : SIDEWAYS)) });
    case 'd':
    case 'q':
    case 'escape':
      return onBoard(state, { full: false, top: 0, left: 0 });
    case '/':
      return state;
    default:
      return undefined;
  }
}
