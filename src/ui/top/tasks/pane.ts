// The selected task: its brief and then its diff, which scroll as one. Or its diff alone, on the whole screen.
import type { Task } from '../../../protocol/task.js';
import type { Paint } from '../../../text/paint.js';
import { excerpt, grouped } from '../../../text/words.js';
import { cut, fill, ruled, spread, wrap } from '../cells.js';
import type { Size } from '../layout.js';
import type { Pane } from '../pane.js';
import { briefLines } from './brief.js';
import { fileAt, patchLine, totalsOf } from './patch.js';
import { patchOf, selectedTask, type Board } from './state.js';

/** The empty line and the heading between the brief and the diff. */
const DIFF_HEADING_LINES = 2;

export function taskPane(board: Board, { width, height }: Size, paint: Paint): Pane {
  const task = selectedTask(board);
  if (!task) return { lines: fill([], height), seen: { page: 0, above: 0 } };
  const patch = patchOf(board);
  const page = Math.max(0, height - 1);
  const brief = board.full ? [] : [...briefLines(task, { width, height: page - DIFF_HEADING_LINES }, paint), ''];
  const before = [...brief, ...diffHeading(board, task, width, paint)];
  const lastTop = Math.max(0, before.length + (patch?.lines.length ?? 0) - page);
  const top = Math.min(board.top, lastTop);
  const code = (patch?.lines ?? [])
    .slice(Math.max(0, top - before.length), Math.max(0, top + page - before.length))
    .map((line) => patchLine(line, board.left, width, paint));
  // The diff on screen may be a moment behind the task, and it is what the user judges.
  const commit = patch ? patch.commit : task.commit;
  const heading = board.full
    ? fullHeading(board, task, { top, page, width }, paint)
    : paneHeading(task, top, width, paint);
  return {
    lines: fill([heading, ...before.slice(top), ...code], height),
    seen: { task: { id: task.id, commit, lastTop }, page, above: 0 },
  };
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

function paneHeading({ id, agent, harness, into }: Task, top: number, width: number, paint: Paint): string {
  const facts = [agent !== id && agent, harness, `into ${into}`].flatMap((fact) => (fact ? excerpt(fact, 40) : []));
  const about = top > 0 ? paint('yellow', `↑ ${grouped(top)} · esc goes to the top`) : paint('dim', facts.join(' · '));
  return ruled(`${paint('bold', id)}  ${about}`, width, paint);
}

function fullHeading(board: Board, task: Task, at: { top: number; page: number; width: number }, paint: Paint): string {
  const [patch, { top, page, width }] = [patchOf(board), at];
  const total = patch?.lines.length ?? 0;
  const place = patch && top > 0 ? `${cut(fileAt(patch, top), Math.floor(width / 3), 'start')}  ` : '';
  const share = total > 0 ? `${Math.min(100, Math.floor((100 * (top + page - 1)) / total))}%` : '';
  const title = `${paint('bold', task.id)}  ${excerpt(task.title, width)}`;
  return paint('inverse', spread(title, `${place}${board.left > 0 ? `→ ${board.left}  ` : ''}${share}`, width));
}

function diffHeading(board: Board, task: Task, width: number, paint: Paint): string[] {
  const { changes } = board;
  if (!task.branch) return [];
  if (!changes) return [paint('dim', 'Reading the diff…')];
  if ('failure' in changes)
    return wrap(`No diff: ${excerpt(changes.failure, 400)}`, width).map((line) => paint('dim', line));
  const { commit, hasLaterWork } = changes.patch;
  const what = commit ? `Commit ${shortCommit(commit)}` : 'So far';
  const later = hasLaterWork ? paint('yellow', ' · later work is left out') : '';
  return [cut(`${paint('bold', `${what}:`)} ${totalsOf(changes.patch, paint)}${later}`, width)];
}
