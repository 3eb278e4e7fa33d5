// Every request that a daemon answers, with its result and the items that it streams before that.
import * as z from 'zod';
import { agentMode, backendId, environment, permissions, type Agent, type BackendId } from './agent.js';
import type { NexusEvent } from './events.js';
import type { RuntimeSpec } from './host-api.js';
import { messageState, timing, type Message } from './message.js';
import type { RunningPlace } from './place.js';
import type { Row } from './row.js';
import { worktreeOverrides } from './settings.js';

const label = z.string().max(200, 'Keep it to 200 characters');
const nothing = z.object({});
const oneAgent = z.object({ agent: z.string() });
const oneMessage = z.object({ id: z.string() });
const group = z.object({ project: z.string().optional(), role: z.string().optional() });
const deadLetters = z.object({ ids: z.union([z.array(z.string()), z.literal('all')]) });
/** In epoch milliseconds. */
const since = z.number().optional();

const launch = z.object({
  harness: z.string(),
  argv: z.array(z.string()).default([]),
  name: z.string().optional(),
  project: label.optional(),
  role: label.optional(),
  cwd: z.string(),
  initialPrompt: z.string().optional(),
  env: environment.default({}),
  /** With no mode, a backend or a placement makes it headed, and so does a `terminal`. */
  mode: agentMode.optional(),
  terminal: z.object({ columns: z.number(), rows: z.number() }).optional(),
  backend: backendId.optional(),
  placement: z.enum(['window', 'split']).optional(),
  worktree: worktreeOverrides.extend({ branch: z.string().optional() }).optional(),
  permissions: permissions.optional(),
  acceptFrom: z.array(z.string()).optional(),
  team: z.object({ file: z.string(), entry: z.string() }).optional(),
});

export const requests = {
  /** First on each connection. */
  hello: z.object({
    token: z.string().optional(),
    env: environment.optional(),
    build: z.object({ id: z.string(), at: z.number(), path: z.string() }).optional(),
  }),
  hostUp: z.object({ runtimeId: z.string(), pid: z.number(), protocol: z.number() }),
  shutdown: nothing,

  launch,
  /** Refuses what `launch` would, and starts nothing. */
  checkLaunch: launch,
  register: z.object({ name: z.string(), harness: z.string().optional() }),
  members: group,
  team: z.object({ file: z.string() }),
  show: oneAgent,
  whoami: nothing,
  rename: oneAgent.extend({ name: z.string() }),
  claimName: z.object({ name: z.string() }),
  /** Revives a headed agent, and says where its terminal is. */
  locate: oneAgent,
  revive: oneAgent,
  resume: oneAgent,
  pause: oneAgent,
  interrupt: oneAgent,
  stop: oneAgent,
  restart: oneAgent,
  remove: oneAgent,
  answer: oneAgent.extend({ id: z.string().optional(), allow: z.boolean() }),
  waitFor: oneAgent.extend({ until: z.enum(['starting', 'idle', 'busy', 'waiting', 'limited', 'offline']).optional() }),

  /** With no `to`, a reply. The client picks the id, so that it can ask `again` after a lost answer. */
  send: z.object({
    id: z.string().regex(/^m_[a-z0-9]{1,32}$/),
    again: z.boolean().default(false),
    to: z.string().optional(),
    body: z.string(),
    timing: timing.optional(),
    key: label.min(1, 'It is empty, so give it some text or leave it out').optional(),
    wait: z.boolean().default(false),
  }),
  broadcast: group.extend({ body: z.string(), timing: timing.optional() }),
  messages: z.object({
    agent: z.string().optional(),
    state: messageState.optional(),
    limit: z.int().min(1).default(50),
  }),
  message: oneMessage,
  cancel: oneMessage,
  inbox: z.object({ limit: z.int().min(1).default(50), follow: z.boolean().default(false) }),
  deadLetters: nothing,
  requeue: deadLetters,
  purge: deadLetters,
  /** A registered program waits for its next batch, and says when it has it. */
  takeMail: nothing,
  confirmMail: nothing,

  log: oneAgent.extend({ turns: z.int().min(1).optional(), follow: z.boolean().default(false) }),
  search: z.object({ text: z.string().min(1), agent: z.string().optional(), project: z.string().optional(), since }),
  usage: z.object({ project: z.string().optional(), since }),
  events: nothing,
  harnesses: z.object({ follow: z.boolean().default(false) }),
};

export interface DaemonStatus {
  running: boolean;
  pid: number | null;
  version: string | null;
}

export interface HarnessInfo {
  id: string;
  source: 'builtin' | 'manifest';
  headed: boolean;
  headless: boolean;
  installed: boolean;
  error: string | null;
}

export interface AgentUsage {
  sessionId: string;
  name: string | null;
  project: string | null;
  turns: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  /** Null unless the harness reports it. */
  costUsd: number | null;
}

export type SearchHit = Row & { sessionId: string; agent: string };

/** What a terminal needs to attach to a running agent. */
export type Attachable = RunningPlace & { backend: BackendId };

export interface Results {
  /** `leaving`: it makes way for the caller's build. `warning`: a fault in the settings. */
  hello: { pid: number; version: string; leaving: boolean; warning: string | null };
  hostUp: RuntimeSpec;
  shutdown: null;
  launch: Agent;
  checkLaunch: null;
  register: Agent & { token: string };
  members: Agent[];
  team: { agent: Agent; entry: string }[];
  show: Agent;
  whoami: Agent | null;
  rename: Agent;
  claimName: Agent;
  locate: Attachable;
  revive: Agent;
  resume: Agent;
  pause: Agent;
  interrupt: Agent;
  stop: Agent;
  restart: Agent;
  /** `worktreeKept` says why its worktree stays. */
  remove: Agent & { worktreeKept: string | null };
  answer: Agent;
  waitFor: Agent;
  send: Message;
  broadcast: Message[];
  messages: null;
  message: Message;
  cancel: Message;
  inbox: null;
  deadLetters: null;
  requeue: Message[];
  purge: Message[];
  takeMail: Message[];
  confirmMail: Message[];
  log: null;
  search: null;
  usage: AgentUsage[];
  events: null;
  harnesses: null;
}

/** A request with items has its connection to itself, and closing that ends it. */
interface Items {
  launch: { notice: string } | { started: Attachable };
  /** The message, once accepted, while the sender waits for the answer. */
  send: Message;
  /** The agent as it is, when the wait has to go on. */
  waitFor: Agent;
  /** Lists stream, since bodies can add up to more than a frame holds. */
  messages: Message;
  deadLetters: Message;
  inbox: Message;
  log: Row;
  search: SearchHit;
  events: NexusEvent;
  harnesses: HarnessInfo[];
}

export type Method = keyof typeof requests;
export type Params<M extends Method> = z.input<(typeof requests)[M]>;
export type Request<M extends Method> = z.output<(typeof requests)[M]>;
export type ItemOf<M extends Method> = M extends keyof Items ? Items[M] : never;
