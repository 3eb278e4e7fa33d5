// What each key does.
import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import type { AgentRequest, Reply } from '../../protocol/request.js';
import { newsOf } from '../../protocol/standing.js';
import { edited, textOf, type Draft } from './draft.js';
import type { Key } from './keyboard.js';
import { inResponse, onRequest, pageRequest, REQUEST_KEY } from './request-keys.js';
import {
  moveSelection,
  selectedAgent,
  withFilter,
  withRefusal,
  type Composing,
  type Mode,
  type Responding,
  type State,
} from './state.js';
import { inConfirming, inWriting, onTask, type TaskRequest } from './tasks/keys.js';
import { scrolled } from './tasks/scroll.js';
import { moveTaskSelection, withTaskFilter, type Writing } from './tasks/state.js';

/** Something that the daemon is asked to do. A `line` that was typed for it comes back if that is refused. */
export type Request =
  | { type: 'interrupt' | 'pause' | 'resume' | 'retry' | 'stop'; agent: Agent }
  | { type: 'markSeen'; agent: Agent; turn: number }
  | { type: 'approve'; agent: Agent; request: AgentRequest; always: boolean }
  | { type: 'deny'; agent: Agent; request: AgentRequest; reason?: string; line?: Responding }
  | { type: 'answer'; agent: Agent; request: AgentRequest; replies: Reply[]; line?: Responding }
  | { type: 'send'; agent: Agent; message: Composing };

export type Action =
  | Request
  | { type: 'task'; request: TaskRequest; line?: Writing }
  | { type: 'attach'; agent: Agent }
  | { type: 'quit' };

/** What the last frame showed. Keys act on this, since the state may be ahead of the user's eyes. */
export interface Seen {
  /** Which of its questions, its first line on screen, how many are below, and how many a page has. */
  request?: { sessionId: string; asked: AgentRequest; question: number; top: number; below: number; page: number };
  /** The selected agent's last turn. */
  turn?: number;
  /** The selected task, the submission that it was shown with, and how far its pane scrolls. */
  task?: { id: string; commit: string | null; lastTop: number };
  /** How many lines a page of the pane has, and how many of the record's page above it there are. */
  page: number;
  above: number;
}

export interface Outcome {
  state: State;
  action?: Action;
}

const LIST: Mode = { kind: 'list' };
const MOVES: Record<string, number> = {
  up: -1,
  k: -1,
  down: 1,
  j: 1,
  home: -Infinity,
  g: -Infinity,
  end: Infinity,
  G: Infinity,
};

const LISTS = {
  agents: { move: moveSelection, filter: withFilter },
  tasks: { move: moveTaskSelection, filter: withTaskFilter },
};

export function press(before: State, key: Key, seen: Seen): Outcome {
  const state = { ...before, notice: undefined };
  const { mode } = state;
  if (key.name === 'ctrl-c') return mode.kind === 'list' ? quit(state) : { state: { ...state, mode: LIST } };
  switch (mode.kind) {
    case 'list':
      return state.view === 'tasks' ? inTasks(state, key, seen) : inAgents(state, key, seen);
    case 'filter':
      return inFilter(state, mode.draft, key);
    case 'message':
      return inMessage(state, mode, key);
    case 'answer':
    case 'reason':
      return inResponse(state, mode, key);
    case 'add':
    case 'comment':
      return inWriting(state, mode, key);
    case 'land':
    case 'cancel':
      return inConfirming(state, mode, key);
    case 'stop':
      return {
        state: { ...state, mode: LIST },
        action: key.name === 'x' ? { type: 'stop', agent: mode.agent } : undefined,
      };
    case 'help':
      return { state: { ...state, mode: LIST } };
  }
}

/** The keys that mean the same in both views. */
function inEither(state: State, key: string, filter: string): Outcome | undefined {
  const move = MOVES[key];
  if (move) return { state: LISTS[state.view].move(state, move) };
  switch (key) {
    case 'q':
      return quit(state);
    case 'tab':
      return { state: state.picker ? state : { ...state, view: state.view === 'tasks' ? 'agents' : 'tasks' } };
    case '?':
      return { state: { ...state, mode: { kind: 'help' } } };
    case '/':
      return { state: { ...state, mode: { kind: 'filter', draft: { before: filter, after: '' } } } };
    default:
      return undefined;
  }
}

function inTasks(state: State, { name }: Key, seen: Seen): Outcome {
  const moved = scrolled(state, name, MOVES[name], seen);
  if (moved) return { state: moved };
  if (name === 'escape') return { state: state.board.filter ? withTaskFilter(state, '') : { ...state, notes: [] } };
  return inEither(state, name, state.board.filter) ?? onTask(state, name, seen);
}

function inAgents(state: State, { name }: Key, seen: Seen): Outcome {
  const outcome = inEither(state, name, state.filter);
  if (outcome) return outcome;
  switch (name) {
    case 'escape':
      if (state.scrolled || seen.request?.question)
        return { state: { ...state, scrolled: undefined, reading: undefined } };
      if (state.filter) return { state: withFilter(state, '') };
      return state.picker ? quit(state) : { state: { ...state, notes: [] } };
    case 'pageup':
      return { state: pageRequest(state, seen.request, -1) ?? scroll(state, seen.above) };
    case 'pagedown':
      return { state: pageRequest(state, seen.request, 1) ?? scroll(state, -seen.page) };
  }
  const agent = selectedAgent(state);
  const readOn = name === ' ' && pageRequest(state, seen.request, 1);
  if (!agent || readOn) return { state: readOn || state };
  return REQUEST_KEY.test(name) ? onRequest(state, agent, name, seen.request) : onAgent(state, agent, name, seen);
}

function onAgent(state: State, agent: Agent, key: string, { turn }: Seen): Outcome {
  switch (key) {
    case 'enter':
      return { state, action: { type: 'attach', agent } };
    case 'm':
      return {
        state: {
          ...state,
          mode: { kind: 'message', to: agent, draft: { before: '', after: '' }, timing: 'interrupt' },
        },
      };
    case ' ':
      if (newsOf(agent) === undefined || turn === undefined) return { state };
      return { state, action: { type: 'markSeen', agent, turn } };
    case 'R':
      if (agent.deadLetters > 0) return { state, action: { type: 'retry', agent } };
      return refuse(state, `${labelOf(agent)} has no dead letter to retry. m writes to it.`);
    case 'i':
      if (agent.state === 'busy' || agent.state === 'waiting') return { state, action: { type: 'interrupt', agent } };
      return refuse(state, `${labelOf(agent)} is not in a turn.`);
    case 'p':
      return { state, action: { type: agent.paused ? 'resume' : 'pause', agent } };
    case 'r':
      return { state, action: { type: 'resume', agent } };
    case 'x':
      return { state: { ...state, mode: { kind: 'stop', agent } } };
    default:
      return { state };
  }
}

function inFilter(state: State, draft: Draft, key: Key): Outcome {
  const list = LISTS[state.view];
  switch (key.name) {
    case 'escape':
      return { state: list.filter({ ...state, mode: LIST }, '') };
    case 'enter': {
      const agent = state.picker ? selectedAgent(state) : undefined;
      return { state: { ...state, mode: LIST }, action: agent && { type: 'attach', agent } };
    }
    case 'up':
    case 'down':
      return { state: list.move(state, key.name === 'up' ? -1 : 1) };
    default: {
      const next = edited(draft, key);
      return { state: list.filter({ ...state, mode: { kind: 'filter', draft: next } }, textOf(next).trim()) };
    }
  }
}

function inMessage(state: State, message: Composing, key: Key): Outcome {
  switch (key.name) {
    case 'escape':
      return { state: { ...state, mode: LIST } };
    case 'tab':
      return {
        state: { ...state, mode: { ...message, timing: message.timing === 'interrupt' ? 'yield_turn' : 'interrupt' } },
      };
    case 'enter':
      if (!textOf(message.draft).trim()) return { state };
      return { state: { ...state, mode: LIST }, action: { type: 'send', agent: message.to, message } };
    default:
      return { state: { ...state, mode: { ...message, draft: edited(message.draft, key) } } };
  }
}

function scroll(state: State, by: number): State {
  const lines = (state.scrolled?.lines ?? 0) + by;
  return { ...state, scrolled: lines > 0 ? { record: state.scrolled?.record ?? state.record, lines } : undefined };
}

function refuse(state: State, text: string): Outcome {
  return { state: withRefusal(state, text) };
}

function quit(state: State): Outcome {
  return { state, action: { type: 'quit' } };
}
