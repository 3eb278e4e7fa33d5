// A pane as it is at one moment.
import { randomUUID } from 'node:crypto';
import type { Size } from '../../protocol/terminal.js';
import { actOn, type Pane } from './pane.js';
import { fieldFormat, readFields, type TmuxCommand } from './syntax.js';

const HISTORY_LINES = 1000;
/** Each flag of a pane, with the private mode that it stands for. */
export const MODES = {
  keypad_cursor_flag: 1,
  wrap_flag: 7,
  cursor_flag: 25,
  mouse_standard_flag: 1000,
  mouse_button_flag: 1002,
  mouse_all_flag: 1003,
  mouse_utf8_flag: 1005,
  mouse_sgr_flag: 1006,
} as const;
const FIELDS = [
  ...(['session_attached', 'window_panes', 'window-size', 'pane_width', 'pane_height', 'pane_pipe'] as const),
  ...(['cursor_x', 'cursor_y', 'alternate_on', 'scroll_region_upper', 'scroll_region_lower'] as const),
  ...(['keypad_flag', 'pane_key_mode', 'history_size', ...(Object.keys(MODES) as (keyof typeof MODES)[])] as const),
];

export interface Snapshot {
  facts: Record<(typeof FIELDS)[number], string>;
  lines: string[];
  history: string[];
  /** A sequence that the program has begun. */
  unfinished: string;
}

/** Undefined if the pane has gone. tmux reads no output between the command in `after` and the snapshot. */
export async function takeSnapshot(
  pane: Pane,
  { history, after }: { history: boolean; after?: TmuxCommand },
): Promise<Snapshot | undefined> {
  const fence = randomUUID();
  const print = (format: string): TmuxCommand => ['display-message', '-p', '-t', pane.id, format];
  const capture = ['capture-pane', '-p', '-t', pane.id];
  const parts = [
    print(fieldFormat(FIELDS)),
    [...capture, '-e', '-N'],
    [...capture, '-P', '-C'],
    ...(history ? [[...capture, '-e', '-J', '-S', `-${HISTORY_LINES}`, '-E', '-1']] : []),
  ];
  const fenced = parts.flatMap((part) => [print(fence), part]);
  const printed = await actOn(pane, [...(after ? [after] : []), ...fenced, print(fence)]);
  const [, first, lines, unfinished, scrolled = []] = `${printed}\n`
    .split(`${fence}\n`)
    .map((part) => part.split('\n').slice(0, -1));
  if (!first || !lines) return undefined;
  const facts = readFields(FIELDS, first[0] ?? '');
  return {
    facts,
    lines,
    // With no history, tmux gives the first line of the screen.
    history: facts.history_size === '0' ? [] : scrolled,
    unfinished: (unfinished?.[0] ?? '').replace(/\\([0-7]{3})/g, (_, digits: string) =>
      String.fromCharCode(parseInt(digits, 8)),
    ),
  };
}

export function hasSize({ facts }: Snapshot, { columns, rows }: Size): boolean {
  return Number(facts.pane_width) === columns && Number(facts.pane_height) === rows;
}

/** A layout, a size that was fixed, and that of someone who is attached all stay. It says whether it resized. */
export async function resizeIfFree(pane: Pane, snapshot: Snapshot, size: Size): Promise<boolean> {
  const { window_panes, session_attached, 'window-size': rule } = snapshot.facts;
  if (hasSize(snapshot, size) || window_panes !== '1' || session_attached !== '0' || rule === 'manual') return false;
  const option = ['-t', pane.id, 'window-size'];
  const own = await actOn(pane, [['show-options', '-wqv', ...option]]);
  await actOn(pane, [
    ['resize-window', '-t', pane.id, '-x', String(size.columns), '-y', String(size.rows)],
    // That has made the rule "manual".
    own ? ['set-option', '-w', ...option, own] : ['set-option', '-wu', ...option],
  ]);
  return true;
}
