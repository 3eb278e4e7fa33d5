// A plugin such as tmux-resurrect brings an agent's pane back as a plain shell: with its names, position and
// directory, but none of its marks. These rules say which panes may be such shells; unused.ts, which may be closed.
import { isSessionNameOf } from './names.js';
import { AGENT_MARK, OWNER_MARK } from './pane.js';
import type { TmuxPlace } from './place.js';
import type { PaneRow } from './survey.js';

/** The panes of windows that have the agent's name, in sessions that have its name and are nobody's. */
export function restoredApart(panes: PaneRow[], label: string): PaneRow[] {
  return panes
    .filter((pane) => isSessionNameOf(label, pane.session_name) && pane.window_name === label)
    .filter((pane) => !pane[OWNER_MARK] && !pane[AGENT_MARK])
    .sort((a, b) => a.session_name.localeCompare(b.session_name, 'en', { numeric: true }));
}

/** The windows that have the agent's name, in the session of the user's where it last ran. */
export function restoredWindows(panes: PaneRow[], label: string, place: TmuxPlace): PaneRow[] {
  return inLastSession(panes, place).filter((pane) => pane.window_panes === '1' && pane.window_name === label);
}

/** The panes of which one may stand for the agent's split, nearest first. Each later split has pushed it along. */
export function restoredSplits(panes: PaneRow[], place: TmuxPlace): PaneRow[] {
  const at = place.placement === 'split' ? place.pane?.position : undefined;
  return inLastSession(panes, place).filter(
    (pane) => pane.window_index === at?.window && pane.window_panes !== '1' && +pane.pane_index >= +at.pane,
  );
}

function inLastSession(panes: PaneRow[], { placement, pane: last }: TmuxPlace): PaneRow[] {
  if (placement === 'session') return [];
  return panes.filter((pane) => pane.session_name === last?.position?.session && !pane[AGENT_MARK]);
}

/**
 * Whether a pane holds only what a new shell shows. `replayed` says that a plugin printed its saved text first,
 * which is the agent's as long as no line of it is a command at the user's prompt.
 */
export function showsNothingNew(text: string, fresh: string, replayed: boolean): boolean {
  const [lines, freshLines] = [linesOf(text), linesOf(fresh)];
  const before = lines.slice(0, -freshLines.length);
  const promptStart = freshLines.at(-1)?.split(' ')[0];
  if (!promptStart || lines.slice(before.length).join('\n') !== freshLines.join('\n')) return false;
  // A shell draws its prompt again at each resize, and zsh may leave a "%" above it.
  const isBare = (line: string): boolean =>
    /^[ %]*$/.test(freshLines.reduce((rest, each) => rest.replaceAll(each, ''), line));
  return before.every((line) => isBare(line) || (replayed && !line.startsWith(promptStart)));
}

/** A prompt may hold a clock, and spaces up to the right edge. */
function linesOf(text: string): string[] {
  const lines = text.split('\n').map((line) => line.replace(/\d/g, '0').replace(/\s+/g, ' ').trim());
  return lines.filter(Boolean);
}
