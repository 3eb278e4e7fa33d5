import type { Budget } from './budget.js';
import type { TASK_STATES } from './choices.js';

export type TaskState = (typeof TASK_STATES)[number];

/** What a task waits for. */
export type TaskHold =
  /** A task in `after` has not landed. */
  | 'after'
  /** As many as `parallel` allows are under way. */
  | 'parallel'
  /** An agent added it, beyond `agents.max_tasks`. */
  | 'cap'
  /** The link to its author's machine is down, or those to all machines that it could start on. */
  | 'unreachable'
  /** The team file cannot be read, it names no machine that could run the task, or this home is a copy. */
  | 'settings'
  /** The agents of the last tasks all failed, so no more are started. */
  | 'failing'
  /** Its author or reviewer waits for a person, is at a limit, or has been paused, stopped or interrupted. */
  | 'waiting'
  | 'limited'
  | 'paused'
  | 'stopped'
  /** Its author or reviewer is at a limit, and goes on by itself when that lifts. */
  | 'reset'
  /** Its project has spent its budget for the day. */
  | 'budget'
  /** Its author waits for a background job of its own. */
  | 'job'
  | 'reviewer'
  /** The target branch fails the check by itself. */
  | 'red_tip'
  /** The checkout of the target branch cannot take it. */
  | 'checkout'
  /** The target branch has gone, or git fails. */
  | 'git';

export interface TaskError {
  code: string;
  message: string;
}

export interface TaskCheck {
  command: string;
  state: 'running' | 'passed' | 'failed';
  /** The end of what it wrote. */
  output: string;
}

/** A task as commands and scripts see it. */
export interface Task {
  id: string;
  title: string;
  state: TaskState;
  heldBecause: TaskHold | null;
  /** One or two sentences on where it stands, with the next step if that is a person's. */
  detail: string | null;
  /** Its author's address. It stays once the agent has gone. */
  agent: string | null;
  /** Its `--on`. Null if the team file says where it runs. */
  on: string | null;
  /** Where its latest author runs or ran. Null for this machine, and while it is queued. */
  machine: string | null;
  harness: string;
  /** The checkout that it was added in, and the branch that it lands on. */
  repository: string;
  into: string;
  /** That of its agents. */
  project: string | null;
  branch: string | null;
  /** Its latest submission. A review binds to this. */
  commit: string | null;
  after: string[];
  /** How often it has gone back to its author. */
  attempts: number;
  summary: string | null;
  landedAs: string | null;
  /** Why it is stuck, or why it last went back. */
  error: TaskError | null;
  check: TaskCheck | null;
  /** The caps that it is under, until it has ended. */
  budgets: Budget[];
  /** The tests, CI files and team files that its submission touches. */
  flagged: string[];
  verdict: { harness: string; approved: boolean; text: string } | null;
  /** The open tasks that it will conflict with. */
  conflicts: { task: string; files: string[] }[];
  addedBy: string;
  addedAt: string;
  /** When it entered this state. */
  since: string;
}

/** What fits on a screen, however many tasks there are. */
export interface TaskBoard {
  /** All that have started and not ended, the first that are queued, and the last that ended. */
  tasks: Task[];
  /** How many more are queued. */
  moreQueued: number;
}

/** A place whose team file names a harness, so that a task needs only its text. */
export interface Checkout {
  directory: string;
  harness: string;
}

/** The work of a task or an agent, from where it left its target branch. */
export interface Diff {
  /** Set if the repository is on another machine. */
  machine: string | null;
  /** Git can compare `from` and `to` in here. */
  repository: string;
  from: string;
  to: string;
  /** Set if this is a submission, which is what `land` would land. */
  commit: string | null;
  /** The worktree has changes that came after that submission. */
  hasLaterWork: boolean;
  /** A binary file has no counts. */
  files: { path: string; added: number | null; removed: number | null }[];
  flagged: string[];
  /** Cut at a limit. Empty with `stat`. */
  patch: string;
}

/** The last line of a patch that is over the limit. */
export const PATCH_CUT = '[… the rest is cut]';

export function hasEnded(state: TaskState): boolean {
  return state === 'landed' || state === 'published' || state === 'answered' || state === 'cancelled';
}

/** It goes no further until a person acts. */
export function needsPerson({ state, heldBecause }: Pick<Task, 'state' | 'heldBecause'>): boolean {
  const passing = [null, 'after', 'parallel', 'job', 'reviewer', 'reset', 'unreachable'];
  return state === 'review' || state === 'stuck' || (!hasEnded(state) && !passing.includes(heldBecause));
}
