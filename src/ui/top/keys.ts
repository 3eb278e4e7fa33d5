// What each key does.
import type { Agent, Approval } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import { edited, textOf, type Draft } from './draft.js';
import type { Key } from './keyboard.js';
import { moveSelection, selectedAgent, withFilter, type Composing, type Mode, type State } from './state.js';

/** Something that the daemon is asked to do. */
export type Request =
  | { type: 'interrupt' | 'pause' | 'resume' | 'stop'; agent: Agent }
  | { type: 'approve' | 'deny'; agent: Agent; approval: Approval }
  | { type: 'send'; agent: Agent; message: Composing };

export type Action = Request | { type: 'attach'; agent: Agent } | { type: 'quit' };

/** What the last frame showed. Keys act on this, since the state may be ahead of the user's eyes. */
export interface Seen {
  request?: { sessionId: string; approval: Approval; whole: boolean };
  /** How many lines a page of the record has, and how many of the page above it there are. */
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

export function press(before: State, key: Key, seen: Seen): Outcome {
  const state = { ...before, notice: undefined };
  const { mode } = state;
  if (key.name === 'ctrl-c') return mode.kind === 'list' ? quit(state) : { state: { ...state, mode: LIST } };
  switch (mode.kind) {
    case 'list':
      return inList(state, key, seen);
    case 'filter':
      return inFilter(state, mode.draft, key);
    case 'message':
      return inMessage(state, mode, key);
    case 'stop':
      return {
        state: { ...state, mode: LIST },
        action: key.name === 'x' ? { type: 'stop', agent: mode.agent } : undefined,
      };
    case 'help':
      return { state: { ...state, mode: LIST } };
  }
}

function inList(state: State, { name }: Key, seen: Seen): Outcome {
  const move = MOVES[name];
  if (move) return { state: moveSelection(state, move) };
  switch (name) {
    case 'q':
      return quit(state);
    case 'escape':
      if (state.scrolled) return { state: { ...state, scrolled: undefined } };
      return state.picker && !state.filter ? quit(state) : { state: withFilter(state, '') };
    case '?':
      return { state: { ...state, mode: { kind: 'help' } } };
    case '/':
      return { state: { ...state, mode: { kind: 'filter', draft: { before: state.filter, after: '' } } } };
    case 'pageup':
      return { state: scroll(state, seen.above) };
    case 'pagedown':
      return { state: scroll(state, -seen.page) };
  }
  const agent = selectedAgent(state);
  return agent ? onAgent(state, agent, name, seen) : { state };
}

function onAgent(state: State, agent: Agent, key: string, { request }: Seen): Outcome {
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
    case 'y':
    case 'n':
      if (request?.sessionId !== agent.sessionId) return refuse(state, `No request of ${labelOf(agent)} is on screen.`);
      if (key === 'y' && !request.whole) return refuse(state, tooLong(labelOf(agent)));
      return { state, action: { type: key === 'y' ? 'approve' : 'deny', agent, approval: request.approval } };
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
  switch (key.name) {
    case 'escape':
      return { state: withFilter({ ...state, mode: LIST }, '') };
    case 'enter': {
      const agent = state.picker ? selectedAgent(state) : undefined;
      return { state: { ...state, mode: LIST }, action: agent && { type: 'attach', agent } };
    }
    case 'up':
    case 'down':
      return { state: moveSelection(state, key.name === 'up' ? -1 : 1) };
    default: {
      const next = edited(draft, key);
      return { state: withFilter({ ...state, mode: { kind: 'filter', draft: next } }, textOf(next).trim()) };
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
  return { state: { ...state, notice: { text, failed: true } } };
}

function tooLong(label: string): string {
  return `The request does not fit here. Read it with "nexus show ${label}", then run "nexus approve ${label}".`;
}

function quit(state: State): Outcome {
  return { state, action: { type: 'quit' } };
}
