// Which tasks the dashboard lists, and in what order.
import { hasEnded, needsPerson, type Task, type TaskState } from '../../../protocol/task.js';
import { hasWords, isOfProject } from '../roster.js';

/** A task's state, or `held` for one that would be under way but for something that a person has to mend. */
export type Stage = TaskState | 'held';

/** Those that have not ended, for the title. */
export const OPEN_STAGES: Stage[] = ['review', 'stuck', 'held', 'checking', 'working', 'queued'];

export function stageOf(task: Task): Stage {
  return needsPerson(task) && task.state !== 'review' && task.state !== 'stuck' ? 'held' : task.state;
}

/** Of those that need a person, the one that has stood so longest leads. Of those that have ended, the latest does. */
export function inOrder(tasks: Task[], project: string | undefined): Task[] {
  const rank = (task: Task): number =>
    needsPerson(task) ? -1 : hasEnded(task.state) ? OPEN_STAGES.length : OPEN_STAGES.indexOf(task.state);
  const time = (task: Task): number =>
    hasEnded(task.state) ? -Date.parse(task.since) : Date.parse(needsPerson(task) ? task.since : task.addedAt);
  return tasks.filter((task) => isOfProject(task, project)).sort((a, b) => rank(a) - rank(b) || time(a) - time(b));
}

export function matchingTasks(tasks: Task[], filter: string): Task[] {
  return tasks.filter((task) => {
    const { id, title, state, agent, harness, project } = task;
    return hasWords([id, title, state, stageOf(task), agent, harness, project], filter);
  });
}
