// The table of tasks.
import { hasEnded, needsPerson, type Task, type TaskHold } from '../../../protocol/task.js';
import type { Paint, Style } from '../../../text/paint.js';
import { excerpt, grouped } from '../../../text/words.js';
import type { Size } from '../layout.js';
import type { State } from '../state.js';
import { elapsed, tableLines, widest, type Column, type Look, type Table } from '../table.js';
import { stageOf, type Stage } from './order.js';
import { listedTasks, taskPosition } from './state.js';

export const TASK_LOOKS: Record<Stage, Look> = {
  review: { mark: '◆', style: 'yellow' },
  stuck: { mark: '✗', style: 'red' },
  held: { mark: '▲', style: 'yellow' },
  checking: { mark: '◐', style: 'magenta' },
  working: { mark: '●', style: 'cyan' },
  queued: { mark: '◌', style: 'blue' },
  landed: { mark: '✓', style: 'green' },
  published: { mark: '✓', style: 'green' },
  answered: { mark: '✓', style: 'green' },
  cancelled: { mark: '·', style: 'dim' },
};

/** A queued task that only waits its turn needs no note, and `after` names its tasks. */
const HOLDS: Record<Exclude<TaskHold, 'after'>, string> = {
  parallel: '',
  failing: 'agents fail',
  unreachable: 'unreachable',
  cap: 'over the cap',
  settings: 'bad settings',
  waiting: 'asks you',
  limited: 'at a limit',
  reset: 'awaits reset',
  budget: 'daily budget',
  paused: 'paused',
  stopped: 'stopped',
  job: 'runs a job',
  reviewer: 'at reviewer',
  red_tip: 'red target',
  checkout: 'checkout',
  git: 'git fails',
};

export function taskListLines({ board, project }: State, size: Size, now: number, paint: Paint): string[] {
  const tasks = listedTasks(board);
  // The daemon counts them over all projects.
  const more = `${grouped(board.moreQueued)} more queued${project === undefined ? '' : ', in any project'}`;
  const table: Table<Task> = {
    columns: columnsFor(board.tasks, now),
    items: tasks,
    position: taskPosition(board),
    note: tasks.length === 0 ? 'No task matches. Esc clears the filter.' : board.moreQueued > 0 ? more : undefined,
    isFaded: ({ state }) => state === 'cancelled',
    barStyle: alarmStyle,
  };
  return tableLines(table, size, paint);
}

export function timeInStage({ since }: Task, now: number): string {
  return elapsed(now - Date.parse(since));
}

function columnsFor(tasks: Task[], now: number): Column<Task>[] {
  const sized = (title: string, text: (task: Task) => string, most: number): Column<Task> => ({
    title,
    text,
    width: widest(tasks.map(text), title.length, most),
  });
  return [
    { ...sized('TASK', ({ id }) => id, 12), style: () => 'bold' },
    {
      ...sized('STATE', (task) => `${TASK_LOOKS[stageOf(task)].mark} ${stageOf(task)}`, 11),
      style: (task) => TASK_LOOKS[stageOf(task)].style,
    },
    {
      title: 'TITLE',
      text: ({ title }) => excerpt(title, 120),
      style: ({ state }) => (hasEnded(state) ? 'dim' : undefined),
    },
    {
      ...sized('NOTE', noteOn, 14),
      from: tasks.some(noteOn) ? 64 : Infinity,
      style: (task) => alarmStyle(task) ?? 'dim',
    },
    {
      ...sized('MACHINE', ({ machine }) => machine ?? '', 10),
      from: tasks.some(({ machine }) => machine) ? 90 : Infinity,
      style: () => 'dim',
    },
    { ...sized('HARNESS', ({ harness }) => harness, 10), from: 78, style: () => 'dim' },
    { title: 'TIME', width: 4, align: 'right', from: 50, text: (task) => timeInStage(task, now) },
  ];
}

/** The one thing about it that is most worth a look. */
function noteOn({ state, heldBecause, after, verdict, conflicts, flagged, attempts, error }: Task): string {
  if (hasEnded(state)) return '';
  const notes = [
    state === 'stuck' && error?.code === 'budget' && 'budget spent',
    heldBecause === 'after' ? `after ${after.join(' ')}` : heldBecause && HOLDS[heldBecause],
    state === 'review' && verdict?.approved === false && 'objected to',
    conflicts.length > 0 && 'will conflict',
    state === 'review' && flagged.length > 0 && 'flagged',
    attempts > 0 && `sent back ${attempts}×`,
  ];
  return notes.find(Boolean) || '';
}

function alarmStyle(task: Task): Style | undefined {
  return needsPerson(task) ? TASK_LOOKS[stageOf(task)].style : undefined;
}
