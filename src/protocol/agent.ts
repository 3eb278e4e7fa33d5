import * as z from 'zod';
import type { Budget } from './budget.js';
import { AGENT_MODES, BACKEND_IDS, PERMISSIONS, type AGENT_STATES } from './choices.js';
import { keeping } from './keeping.js';
import type { AgentRequest } from './request.js';
import type { LastTurn } from './turn.js';

export const agentMode = z.enum(AGENT_MODES);
export const backendId = z.enum(BACKEND_IDS);
export const permissions = z.enum(PERMISSIONS);
export const environment = z.record(z.string(), z.string());
export const jsonObject = z.record(z.string(), z.unknown());
export const approval = z.object({ id: z.string(), title: z.string() });
export const providerLimit = keeping({
  resetsAt: z.string().nullable(),
  /** The harness goes on by itself at the reset, if it still runs then. */
  continues: z.boolean().optional(),
});
export const processId = keeping({ pid: z.number(), started: z.string() });

export type AgentMode = z.infer<typeof agentMode>;
export type BackendId = z.infer<typeof backendId>;
export type Permissions = z.infer<typeof permissions>;
export type JsonObject = z.infer<typeof jsonObject>;
export type Approval = z.infer<typeof approval>;
export type ProviderLimit = z.infer<typeof providerLimit>;
export type AgentState = (typeof AGENT_STATES)[number];

/** An agent as commands and scripts see it. */
export interface Agent {
  sessionId: string;
  name: string | null;
  /** Null for an agent of this machine. Any other is addressed as `name@machine`. */
  machine: string | null;
  /** False while the link to its machine is down. All else is then as it was at `lastContact`. */
  reachable: boolean;
  lastContact: string | null;
  /** With a `profile`, the harness that this extends. */
  harness: string;
  profile: string | null;
  /** Null until its harness has said. */
  model: string | null;
  mode: AgentMode;
  backend: BackendId | null;
  cwd: string;
  project: string | null;
  role: string | null;
  state: AgentState;
  /** What it is doing, what it waits for, or why it is offline. */
  detail: string | null;
  /** When it entered this state. */
  since: string;
  paused: boolean;
  queued: number;
  /** How many timed messages to it are not due yet, and when the first is. `queued` leaves them out. */
  scheduled: number;
  nextDueAt: string | null;
  /** How many messages to it have failed, and wait for `retry` or a purge. */
  deadLetters: number;
  /** The latest turn that has ended. */
  lastTurn: LastTurn | null;
  /** The harness's process. */
  pid: number | null;
  resumeId: string | null;
  tmux: { socket: string; pane: string } | null;
  /** What it asks of a person, oldest first. */
  requests: AgentRequest[];
  /** Those of the requests that `approve` takes. */
  approvals: Approval[];
  /** When the provider says that its limit lifts. */
  resetsAt: string | null;
  /** With `on_limit = "wait"`, when its work is tried again. */
  retriesAt: string | null;
  /** The caps that it is under. Once one is `reached`, it starts no turn. */
  budgets: Budget[];
  /** Why it is awake, though it has been idle for its `sleep_after`. */
  awakeBecause: string | null;
  /** Input and output tokens over all its turns. */
  tokens: number;
  /** `port` is its NEXUS_PORT. The figures are null until git has given them. */
  worktree: {
    path: string;
    branch: string;
    port: number | null;
    dirtyFiles: number | null;
    ahead: number | null;
  } | null;
  /** `human`, `nexus`, or the agent that launched or registered it. Null if the release that did so kept no note. */
  launchedBy: string | null;
  /** The agent that it began as a fork of. */
  forkedFrom: string | null;
  /** The pids of processes of its last run that could not be ended. */
  leftRunning: number[];
  /** The names of variables that it was launched with, and that its latest revival could not find. */
  missingVariables: string[];
}

/** What became of the worktree of a removed agent. */
export interface Removed {
  /** Why its worktree stays. */
  worktreeKept: string | null;
  /** The git ref that holds whatever only the worktree had. */
  savedAs: string | null;
  /** The work that went with it, in words. All of it is in that ref. */
  discarded: string[];
}

export interface Retried {
  /** The ids of the dead letters that were sent again, in their order. */
  retried: string[];
}

export interface Waited {
  /** Only from a strict wait: why its work is not complete. Null if it is. */
  shortfall?: string | null;
}
