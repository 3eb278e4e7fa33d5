import type { Paint } from '../../text/paint.js';
import { footerOf, helpLines, welcomeLines } from './bars.js';
import { fill, fit } from './cells.js';
import type { Seen } from './keys.js';
import { layOut, type Layout, type Size } from './layout.js';
import { listLines } from './list.js';
import { machineLines } from './machines.js';
import { noteLines } from './notes.js';
import { paneOf, type Pane } from './pane.js';
import type { State } from './state.js';
import { noTasksLines } from './tasks/bars.js';
import { taskListLines } from './tasks/list.js';
import { taskPane } from './tasks/pane.js';
import { titleLine } from './title.js';

/** All that is on the screen at one moment. */
export interface Frame {
  /** One for each row, without the edges. */
  lines: string[];
  /** Shown only while the user types. It counts from 0, within the edges. */
  cursor?: { column: number; row: number };
  seen: Seen;
}

type Body = Pick<Frame, 'lines' | 'seen'>;

/** The empty column at each edge of the screen. */
export const EDGE = 1;

export function frameOf(state: State, size: Size, now: number, paint: Paint): Frame {
  const width = Math.max(1, size.width - 2 * EDGE);
  const news = [machineLines, noteLines].flatMap((lines) => lines(state, { width, height: size.height }, now, paint));
  const header = [titleLine(state, width, paint), ...news, ''];
  const footer = footerOf(state, width, paint);
  const height = Math.max(0, size.height - header.length - footer.lines.length);
  const { lines, seen } = bodyOf(state, { width, height }, now, paint);
  return {
    lines: [...header, ...lines, ...footer.lines],
    cursor: footer.cursor === undefined ? undefined : { column: footer.cursor, row: size.height - 2 },
    seen,
  };
}

function bodyOf(state: State, size: Size, now: number, paint: Paint): Body {
  if (state.mode.kind === 'help') return page(helpLines(state, paint), size);
  if (state.view === 'tasks') return tasksBody(state, size, now, paint);
  if (state.agents.length === 0) return page(welcomeLines(state, paint), size);
  const layout = layOut(size, state.agents.length, state.picker);
  return split(layout, listLines(state, layout.list, now, paint), paneOf(state, layout.pane, paint), paint);
}

function tasksBody(state: State, size: Size, now: number, paint: Paint): Body {
  const { board } = state;
  if (board.tasks.length === 0) return page(noTasksLines(state, size.width, paint), size);
  if (board.full) {
    const { lines, seen } = taskPane(board, size, paint);
    return { ...page(lines, size), seen };
  }
  const layout = layOut(size, board.tasks.length, false);
  return split(layout, taskListLines(state, layout.list, now, paint), taskPane(board, layout.pane, paint), paint);
}

function page(lines: string[], { height }: Size): Body {
  return { lines: fill(lines, height), seen: { page: 0, above: 0 } };
}

function split(layout: Layout, rows: string[], { lines, seen }: Pane, paint: Paint): Body {
  if (!layout.beside) return { lines: [...rows, ...lines], seen };
  const divider = paint('dim', '│');
  return { lines: lines.map((line, row) => `${fit(rows[row] ?? '', layout.list.width)} ${divider} ${line}`), seen };
}
