// What the server tells the page.
import type { AgentRequest } from '../protocol/request.js';
import type { Row } from '../protocol/row.js';
import type { Standing } from '../protocol/standing.js';
import type { Task } from '../protocol/task.js';

/** A stream that has been silent for much longer than this is lost. */
export const HEARTBEAT_MS = 5000;

/** As much of an agent as the page shows. */
export interface PageAgent {
  id: string;
  label: string;
  machine: string | null;
  harness: string;
  standing: Standing;
  since: number;
  /** What it does or waits for, or else how its last turn ended. */
  detail: string;
  reachable: boolean;
  /** It is out of reach, or only takes mail. */
  isOutOfHand: boolean;
  /** It is at a limit, and goes on by itself. */
  waitsOut: boolean;
  paused: boolean;
  deadLetters: number;
  requests: AgentRequest[];
  /** The number of the last turn that has ended. An interrupt or a retry names it, and so cannot hit a later one. */
  turn: number;
}

export interface PageMail {
  id: string;
  from: string;
  body: string;
  at: number;
}

/** What came of an action. */
export interface Receipt {
  text: string;
  failed?: boolean;
  /** It is accepted, but has not arrived. */
  waits?: boolean;
  /** The message or the task whose progress takes this text's place. */
  message?: string;
  task?: string;
}

export interface Lists {
  agents: PageAgent;
  tasks: Task;
  mail: PageMail;
  /** Of what the person has sent. */
  receipts: Receipt;
}

/** One frame of `/api/events`. An empty one is a heartbeat. */
export interface Update {
  cursor?: string;
  /** The lists that this replaces, and does not just add to. */
  whole?: (keyof Lists)[];
  /** By id. Null removes one. */
  changes?: { [List in keyof Lists]?: Record<string, Lists[List] | null> };
  moreQueued?: number;
}

export interface Turns {
  rows: Row[];
  /** The record has more before these. */
  isCut: boolean;
}
