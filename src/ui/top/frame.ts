import type { Paint } from '../../text/paint.js';
import { footerOf, helpLines, titleLine, welcomeLines } from './bars.js';
import { fill } from './cells.js';
import type { Seen } from './keys.js';
import { layOut, type Size } from './layout.js';
import { listLines } from './list.js';
import { paneOf } from './pane.js';
import type { State } from './state.js';

export interface Panel {
  width: number;
  lines: string[];
}

/** All that is on the screen at one moment. */
export interface Frame {
  size: Size;
  /** From top to bottom. The panels of one band stand side by side. */
  bands: Panel[][];
  /** Shown only while the user types. It counts from 0. */
  cursor?: { column: number; row: number };
  seen: Seen;
}

/** The empty column at each edge of the screen. */
export const EDGE = 1;

export function frameOf(state: State, size: Size, now: number, paint: Paint): Frame {
  const width = Math.max(1, size.width - 2 * EDGE);
  const header = [titleLine(state, width, paint), ''];
  const footer = footerOf(state, width, paint);
  const height = Math.max(0, size.height - header.length - footer.lines.length);
  const { bands, seen } = bodyOf(state, { width, height }, now, paint);
  return {
    size,
    bands: [[{ width, lines: header }], ...bands, [{ width, lines: footer.lines }]],
    cursor: footer.cursor === undefined ? undefined : { column: EDGE + footer.cursor, row: size.height - 2 },
    seen,
  };
}

function bodyOf(state: State, size: Size, now: number, paint: Paint): Pick<Frame, 'bands' | 'seen'> {
  if (state.mode.kind === 'help' || state.agents.length === 0) {
    const page = state.mode.kind === 'help' ? helpLines(paint) : welcomeLines(state, paint);
    return { bands: [[{ width: size.width, lines: fill(page, size.height) }]], seen: { page: 0, above: 0 } };
  }
  const layout = layOut(size, state.agents.length, state.picker);
  const { lines, seen } = paneOf(state, layout.pane, paint);
  const list = { width: layout.list.width, lines: listLines(state, layout.list, now, paint) };
  const pane = { width: layout.pane.width, lines };
  const divider = { width: 1, lines: lines.map(() => paint('dim', '│')) };
  return { bands: layout.beside ? [[list, divider, pane]] : [[list], [pane]], seen };
}
