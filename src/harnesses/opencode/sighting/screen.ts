// Both generations draw the prompt as a box with a bar at its left: a blank row, the text, a blank row, and the agent.
import type { Screen } from '../../bridge.js';
import { styledRows, textOf } from '../../shared/screen.js';

const BAR = '┃';
/** From the bar to the text. */
const INDENT = 3;
/** Of the prompt's row, so much is never the sidebar. */
const NARROWEST = 30;
const EMPTY_HEIGHT = 4;

const PLACEHOLDER = /^Ask anything(…|\.\.\.)/;
const LOGO = '█▀▀█ █▀▀█ █▀▀█ █▀▀▄';
const RUNNING = /⬝|■| interrupt(\s|$)/;
const BACKGROUND = /↓ \d+ \w/;

export interface Glance {
  /** The home screen, which has no conversation. */
  isHome: boolean;
  busyWith?: string;
  /** The rows above the prompt, without the sidebar. */
  transcript: string[];
}

export function glanceAt(screen: Screen): Glance {
  const rows = styledRows(screen).map(textOf);
  const { row, column } = screen.cursor;
  const left = Math.max(column - INDENT, 0);
  const isInBox = (at: number): boolean => rows[at]?.[left] === BAR;
  let [top, end] = [row, row];
  while (isInBox(top - 1)) top--;
  while (isInBox(end)) end++;

  const typed = rows[row]?.slice(column, column + NARROWEST).trim() ?? '';
  const hasOneLine = isInBox(row) && row === top + 1 && end - top === EMPTY_HEIGHT;
  const isPrompting = hasOneLine && PLACEHOLDER.test(typed);
  const isEmpty = isPrompting || (hasOneLine && typed === '');
  const edge = rows.findLastIndex((text) => text.includes('╹'));
  const footer = rows.slice(edge === -1 ? end : edge + 1).join('\n');
  const right = (rows[edge]?.lastIndexOf('▀') ?? -1) + 1 || undefined;
  return {
    isHome: isPrompting || (!isEmpty && rows.some((text) => text.includes(LOGO))),
    busyWith: busyWith(footer, isEmpty),
    transcript: rows.slice(0, top).map((text) => text.slice(0, right)),
  };
}

function busyWith(footer: string, isEmpty: boolean): string | undefined {
  if (RUNNING.test(footer)) return 'a turn';
  if (BACKGROUND.test(footer)) return 'a background job';
  return isEmpty ? undefined : 'a draft or a dialog';
}
