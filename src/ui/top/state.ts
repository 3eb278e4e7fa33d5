import type { Agent } from '../../protocol/agent.js';
import type { Machine } from '../../protocol/machine.js';
import type { Message, Timing } from '../../protocol/message.js';
import type { AgentRequest, Reply } from '../../protocol/request.js';
import type { Row } from '../../protocol/row.js';
import type { Draft } from './draft.js';
import { byUrgency, matching, ofProject } from './roster.js';
import { EMPTY_BOARD, type Board, type Confirming, type Writing } from './tasks/state.js';

export interface Composing {
  kind: 'message';
  to: Agent;
  draft: Draft;
  timing: Timing;
}

/** The line for the answer to a question, or for the reason for a denial. */
export interface Responding {
  kind: 'answer' | 'reason';
  to: Agent;
  request: AgentRequest;
  draft: Draft;
}

/** How far the user has got with one request: the first line on screen, and their replies to its first questions. */
export interface Reading {
  id: string;
  top: number;
  replies: Reply[];
}

/** What the keys mean just now. */
export type Mode =
  | { kind: 'list' }
  | { kind: 'help' }
  | { kind: 'filter'; draft: Draft }
  | { kind: 'stop'; agent: Agent }
  | Composing
  | Responding
  | Writing
  | Confirming;

/** How the last action went, or what an agent has just told the user. */
export interface Notice {
  text: string;
  failed?: boolean;
  /** The message whose progress this follows. */
  messageId?: string;
}

export interface State {
  /** Set when Enter is to attach and leave. */
  picker: boolean;
  /** The only one whose agents and tasks are listed. */
  project?: string;
  view: 'agents' | 'tasks';
  board: Board;
  /** Most urgent first. */
  agents: Agent[];
  machines: Machine[];
  filter: string;
  /** A session id, so that the selection stays on its agent when the order changes. */
  selected?: string;
  /** The end of the selected agent's record. */
  record: Row[];
  /** While the user reads back: the record as it was when they began, and how far up they are. */
  scrolled?: { record: Row[]; lines: number };
  reading?: Reading;
  /** What Nexus has left in the inbox, until the user hides it. */
  notes: Message[];
  mode: Mode;
  notice?: Notice;
}

export function initialState(picker: boolean, project?: string): State {
  return {
    picker,
    project,
    view: 'agents',
    board: EMPTY_BOARD,
    agents: [],
    machines: [],
    filter: '',
    record: [],
    notes: [],
    mode: { kind: 'list' },
  };
}

export function listed({ agents, filter }: State): Agent[] {
  return matching(agents, filter);
}

export function selectedAgent({ agents, selected }: State): Agent | undefined {
  return agents.find(({ sessionId }) => sessionId === selected);
}

export function readingOf({ reading }: State, { id }: AgentRequest): Reading {
  return reading?.id === id ? reading : { id, top: 0, replies: [] };
}

export function withAgents(state: State, agents: Agent[]): State {
  return keepSelection({ ...state, agents: byUrgency(ofProject(agents, state.project)) }, positionIn(state));
}

export function withRefusal(state: State, text: string): State {
  return { ...state, notice: { text, failed: true } };
}

export function withFilter(state: State, filter: string): State {
  return keepSelection({ ...state, filter }, 0);
}

export function withSelected(state: State, selected: string | undefined): State {
  return selected === state.selected ? state : { ...state, selected, record: [], scrolled: undefined };
}

export function moveSelection(state: State, by: number): State {
  return selectAt(state, positionIn(state) + by);
}

/** The selected agent's place in the list, or -1. */
export function positionIn(state: State): number {
  return listed(state).findIndex(({ sessionId }) => sessionId === state.selected);
}

function keepSelection(state: State, otherwise: number): State {
  return positionIn(state) === -1 ? selectAt(state, otherwise) : state;
}

function selectAt(state: State, position: number): State {
  const agents = listed(state);
  return withSelected(state, agents[Math.max(0, Math.min(position, agents.length - 1))]?.sessionId);
}
