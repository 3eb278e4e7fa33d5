import type { Agent } from '../../../protocol/agent.js';
import { labelOf } from '../../../protocol/names.js';
import { hasEnded, type Task, type TaskBoard } from '../../../protocol/task.js';
import type { Draft } from '../draft.js';
import type { State } from '../state.js';
import { inOrder, matchingTasks } from './order.js';
import type { Patch } from '../../../text/patch.js';

/** The line for a new task, or for a comment to a task's author. */
export type Writing = { kind: 'add'; draft: Draft } | { kind: 'comment'; task: Task; author: string; draft: Draft };

/** Waits for the same key again. */
export type Confirming = { kind: 'land'; task: Task; commit: string } | { kind: 'cancel'; task: Task };

/** A task's diff, or why it could not be had. `version` is that of the task when it was asked for. */
export type Changes = { id: string; version: string } & ({ patch: Patch } | { failure: string });

/** The tasks view's part of the state. */
export interface Board extends TaskBoard {
  filter: string;
  /** An id, so that the selection stays on its task when the order changes. */
  selected?: string;
  /** Those of the selected task. */
  changes?: Changes;
  /** The diff has the whole screen. */
  full: boolean;
  /** How many lines of the pane, and how many characters of each line of the diff, are scrolled out of sight. */
  top: number;
  left: number;
}

export const EMPTY_BOARD: Board = { tasks: [], moreQueued: 0, filter: '', full: false, top: 0, left: 0 };

export function listedTasks({ tasks, filter }: Board): Task[] {
  return matchingTasks(tasks, filter);
}

export function selectedTask({ tasks, selected }: Board): Task | undefined {
  return tasks.find(({ id }) => id === selected);
}

/** The selected task's place in the list, or -1. */
export function taskPosition(board: Board): number {
  return listedTasks(board).findIndex(({ id }) => id === board.selected);
}

export function patchOf({ changes }: Board): Patch | undefined {
  return changes && 'patch' in changes ? changes.patch : undefined;
}

export function hasOpenTasks({ tasks }: Board): boolean {
  return tasks.some(({ state }) => !hasEnded(state));
}

/** Once a task has ended, another agent may have taken its author's name. */
export function authorOf({ agents }: State, task: Task): Agent | undefined {
  return hasEnded(task.state) ? undefined : agents.find((agent) => labelOf(agent) === task.agent);
}

/** The diff that the screen calls for, unless it is there. It goes stale with a submission, a state or a turn. */
export function wantedChanges(state: State): Pick<Changes, 'id' | 'version'> | undefined {
  const task = selectedTask(state.board);
  if (state.view !== 'tasks' || !task?.branch) return undefined;
  const version = [task.commit, task.state, authorOf(state, task)?.lastTurn?.at].join();
  return version === state.board.changes?.version ? undefined : { id: task.id, version };
}

export function onBoard(state: State, change: Partial<Board>): State {
  return { ...state, board: { ...state.board, ...change } };
}

export function withTasks(state: State, { tasks, moreQueued }: TaskBoard): State {
  const next = onBoard(state, { tasks: inOrder(tasks, state.project), moreQueued });
  return keepSelection(next, taskPosition(state.board));
}

/** A new submission is read from its start, and must not slip in under a reader who is halfway down the old one. */
export function withChanges(state: State, changes: Changes): State {
  if (changes.id !== state.board.selected) return state;
  const next = onBoard(state, { changes });
  return patchOf(state.board)?.commit === patchOf(next.board)?.commit ? next : onBoard(next, { top: 0, left: 0 });
}

export function withTaskFilter(state: State, filter: string): State {
  return keepSelection(onBoard(state, { filter }), 0);
}

export function moveTaskSelection(state: State, by: number): State {
  return selectAt(state, taskPosition(state.board) + by);
}

function keepSelection(state: State, otherwise: number): State {
  return taskPosition(state.board) === -1 ? selectAt(state, otherwise) : state;
}

function selectAt(state: State, position: number): State {
  const tasks = listedTasks(state.board);
  const selected = tasks[Math.max(0, Math.min(position, tasks.length - 1))]?.id;
  if (selected === state.board.selected) return state;
  return onBoard(state, { selected, changes: undefined, full: false, top: 0, left: 0 });
}
