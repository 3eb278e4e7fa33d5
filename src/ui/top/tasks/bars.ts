// What the tasks view puts in the lines above and below it, and on its pages.
import { hasEnded } from '../../../protocol/task.js';
import type { Paint } from '../../../text/paint.js';
import { excerpt } from '../../../text/words.js';
import type { Hint } from '../bars.js';
import { wrap } from '../cells.js';
import type { State } from '../state.js';
import { shortCommit } from './pane.js';
import { authorOf, selectedTask, type Confirming } from './state.js';

export const TASK_HELP: Hint[] = [
  ['↑ ↓  k j', 'Select a task, or scroll the diff.'],
  ['a', 'Add a task, in this directory.'],
  ['d', 'Give its diff the whole screen.'],
  ['n  N', 'There: next or previous file.'],
  ['← →', 'There: read long lines.'],
  ['pgup pgdn', 'Scroll by a page, as do b and space.'],
  ['m', 'Comment. It goes back to work.'],
  ['l l', 'Land the commit on screen.'],
  ['R', 'Retry it, on the same branch.'],
  ['x x', 'Cancel it. Its branch is kept.'],
  ['enter', 'Go to its author.'],
  ['/', 'Filter by id, title, state, author, harness or project.'],
  ['esc', 'Go back, or clear the filter.'],
  ['tab', 'Go to the agents.'],
  ['q', 'Quit. The work goes on.'],
];

export function noTasksLines({ project }: State, width: number, paint: Paint): string[] {
  const lines = [
    `  No tasks ${project === undefined ? 'yet' : 'in this project'}. Press ${paint('bold', 'a')} to add one, or run this in a repository:`,
    '',
    `    ${paint('bold', 'nexus task add "Fix the login test"')}`,
    '',
    `  ${paint('dim', 'Each task gets an agent and a worktree. It lands once it has passed your check and your review.')}`,
  ];
  return lines.flatMap((line) => wrap(line, width));
}

export function questionOf(mode: Confirming): string {
  const { id, into, title } = mode.task;
  const what =
    mode.kind === 'land' ? `Land ${id} (${shortCommit(mode.commit)}) on ${excerpt(into, 40)}` : `Cancel ${id}`;
  return `${what}? ${excerpt(title, 120)}`;
}

/** The keys that make sense for the selected task, the most useful first. */
export function taskHints(state: State): Hint[] {
  const { board } = state;
  const task = selectedTask(board);
  const isOpen = task !== undefined && !hasEnded(task.state);
  const judging: (Hint | false)[] = [
    task?.state === 'review' && ['l', 'land'],
    task?.state === 'stuck' && ['R', 'retry'],
    isOpen && task.heldBecause === 'waiting' && ['enter', 'answer'],
  ];
  const comment: Hint | false = isOpen && task.agent !== null && ['m', 'comment'];
  const hints: (Hint | false)[] = board.full
    ? [...judging, comment, ['↑↓', 'line'], ['space', 'page'], ['n', 'next file'], ['←→', 'sideways']]
    : [
        ...judging,
        Boolean(task?.branch) && ['d', 'diff'],
        comment,
        ['a', 'add'],
        ['tab', 'agents'],
        isOpen && task.heldBecause !== 'waiting' && authorOf(state, task) !== undefined && ['enter', 'author'],
        isOpen && ['x', 'cancel'],
        task !== undefined && ['/', 'filter'],
      ];
  return [...hints.filter((hint) => hint !== false), ['?', 'keys'], board.full ? ['esc', 'back'] : ['q', 'quit']];
}
