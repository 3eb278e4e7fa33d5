// What each key does in the tasks view.
import { hasEnded, type Task } from '../../../protocol/task.js';
import { edited, textOf } from '../draft.js';
import type { Key } from '../keyboard.js';
import type { Outcome, Seen } from '../keys.js';
import { withRefusal, withSelected, type Mode, type State } from '../state.js';
import { authorOf, onBoard, selectedTask, type Confirming, type Writing } from './state.js';

/** Something that the daemon is asked to do. */
export type TaskRequest = Confirming | { kind: 'retry'; task: Task } | Writing;

const CONFIRMS = { land: 'l', cancel: 'x' };
const BLANK = { before: '', after: '' };

export function onTask(state: State, key: string, seen: Seen): Outcome {
  const enter = (mode: Mode): Outcome => ({ state: { ...state, mode } });
  const refuse = (text: string): Outcome => ({ state: withRefusal(state, text) });
  if (key === 'a') return enter({ kind: 'add', draft: BLANK });
  const task = selectedTask(state.board);
  if (!task) return { state };
  const { id, agent } = task;
  if (['l', 'm', 'x', 'enter'].includes(key) && hasEnded(task.state)) return refuse(`${id} has ended: ${task.state}.`);
  switch (key) {
    case 'd':
      if (!task.branch) return refuse(`${id} has no diff.`);
      return { state: onBoard(state, { full: true, top: 0, left: 0 }) };
    case 'l':
      if (seen.task?.id !== id) return refuse(`${id} is not on screen yet.`);
      if (seen.task.commit) return enter({ kind: 'land', task, commit: seen.task.commit });
      return refuse(
        `${id} has not submitted this work.${task.state === 'stuck' ? ` "nexus land ${id}" takes it as it is.` : ''}`,
      );
    case 'm':
      return agent ? enter({ kind: 'comment', task, author: agent, draft: BLANK }) : refuse(`${id} has no author yet.`);
    case 'R':
      return { state, action: { type: 'task', request: { kind: 'retry', task } } };
    case 'x':
      return enter({ kind: 'cancel', task });
    case 'enter':
      return toAuthor(state, task);
    default:
      return { state };
  }
}

export function inWriting(state: State, line: Writing, key: Key): Outcome {
  const left: State = { ...state, mode: { kind: 'list' } };
  if (key.name === 'escape') return { state: left };
  if (key.name !== 'enter') return { state: { ...state, mode: { ...line, draft: edited(line.draft, key) } } };
  return textOf(line.draft).trim() ? { state: left, action: { type: 'task', request: line, line } } : { state };
}

/** It acts on what the first press named, whatever has come since. */
export function inConfirming(state: State, request: Confirming, { name }: Key): Outcome {
  return {
    state: { ...state, mode: { kind: 'list' } },
    action: name === CONFIRMS[request.kind] ? { type: 'task', request } : undefined,
  };
}

function toAuthor(state: State, task: Task): Outcome {
  const agent = authorOf(state, task);
  if (!agent) return { state: withRefusal(state, `${task.id} has no author${task.agent ? ' any more' : ' yet'}.`) };
  if (agent.mode === 'headed') return { state, action: { type: 'attach', agent } };
  return { state: withSelected({ ...state, view: 'agents', filter: '' }, agent.sessionId) };
}
