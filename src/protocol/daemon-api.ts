// Every request that a daemon answers, with its result and the items that it streams before that.
// Each also needs a line in request-rules.ts.
import * as z from 'zod';
import { adoptionRequests, type Adoptable } from './adoption.js';
import { changeRequests } from './change.js';
import { forkRequests } from './fork.js';
import { environment, type Agent, type BackendId, type Removed, type Retried, type Waited } from './agent.js';
import { AGENT_STATES, TASK_STATES } from './choices.js';
import type { Alerted, NexusEvent } from './events.js';
import type { RuntimeSpec } from './host-api.js';
import { label, launchCall, requestShape } from './launch-schemas.js';
import type { ForegroundRun, Machine } from './machine.js';
import { messageState, timing, type Message } from './message.js';
import type { RunningPlace } from './place.js';
import { postingRequests, type PostingItems, type PostingResults } from './posting.js';
import type { CallerKind } from './principal.js';
import { answer, reply, type Answered } from './request.js';
import type { Restored } from './restore.js';
import type { Row } from './row.js';
import type { Service } from './service.js';
import type { Checkout, Diff, Task, TaskBoard } from './task.js';
import { Size, ViewInput, type ViewItem } from './terminal.js';
import type { AgentUsage, TimedUsage } from './usage-report.js';
import { webRequests, type WebResults } from './web.js';
import type { Pruned, Worktree } from './worktree.js';
import type { HarnessInfo } from './harness-info.js';

const nothing = z.object({});
const oneAgent = z.object({ agent: z.string() });
/** Refused unless that is still the number of the agent's last ended turn, which is 0 before any. */
const atTurn = oneAgent.extend({ lastTurn: z.int().optional() });
const oneMessage = z.object({ id: z.string() });
const oneTask = z.object({ id: z.string() });
const oneMachine = z.object({ name: z.string() });
const group = z.object({ project: z.string().optional(), role: z.string().optional() });
const deadLetters = z.object({ ids: z.union([z.array(z.string()), z.literal('all')]) });
const key = label.min(1, 'It is empty, so give it some text or leave it out').optional();
const force = z.boolean().default(false);
/** In epoch milliseconds. */
const since = z.number().optional();

const { budget, dailyBudget } = requestShape();

const launch = z.object({
  ...requestShape(),
  cwd: z.string(),
  harness: z.string(),
  argv: z.array(z.string()).default([]),
  team: z.object({ file: z.string(), entry: z.string() }).optional(),
  ...launchCall,
});

export const requests = {
  /** First on each connection. Without it, the caller is unknown. */
  hello: z.object({
    token: z.string().optional(),
    /** A person's client gives up all but what the web page needs. */
    as: z.literal('web').optional(),
    env: environment.optional(),
    cwd: z.string().optional(),
    /** Of the home that the caller means. */
    inode: z.number().optional(),
    process: z.object({ pid: z.int(), ticks: z.string().optional() }).optional(),
    build: z.object({ id: z.string(), at: z.number(), path: z.string() }).optional(),
  }),
  hostUp: z.object({ runtimeId: z.string(), pid: z.number(), protocol: z.number() }),
  ping: nothing,
  shutdown: nothing,
  /** The service that starts it at login has been installed or removed. */
  serviceChanged: nothing,
  /** The latest faults of this daemon and its hosts. */
  faults: nothing,
  /** What has moved or gone from under agents. */
  troubles: nothing,
  testAlert: nothing,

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
  /** Streams a headed agent's terminal, for a viewer on another machine. The viewer picks the `id`. */
  view: oneAgent.extend({ id: label, size: Size, revive: z.boolean() }),
  /** `count` is how many inputs that view has had before. */
  viewInput: oneAgent.extend({ id: label, count: z.int().min(0), input: ViewInput }),
  revive: oneAgent,
  restore: z.object({ dryRun: z.boolean().default(false) }),
  /** It also changes these options. */
  resume: oneAgent.extend({ budget, dailyBudget }),
  /** A resume, with its dead letters put before its queued mail. */
  retry: atTurn,
  /** With `turn`, only if that is still its last. */
  markSeen: oneAgent.extend({ turn: z.int().optional() }),
  pause: oneAgent,
  interrupt: atTurn,
  stop: oneAgent,
  /** `fresh` starts a new conversation. */
  restart: oneAgent.extend({ fresh: z.boolean().default(false) }),
  ...changeRequests,
  ...forkRequests,
  ...adoptionRequests,
  remove: oneAgent.extend({ force }),
  /** With `replies` it answers a question, and without them it approves or denies. */
  answer: oneAgent.extend({
    id: z.string().optional(),
    ...answer.omit({ answers: true }).shape,
    replies: z.array(reply).optional(),
  }),
  waitFor: oneAgent.extend({
    until: z.enum(AGENT_STATES).optional(),
    strict: z.boolean().default(false),
    /** A strict wait also gives the answer of the last turn, if that is later than this one. */
    answerAfter: z.number().optional(),
  }),
  worktrees: nothing,
  /** With no names, all that have no agent. */
  prune: z.object({ names: z.array(z.string()).default([]), force }),

  /** The client picks the `mark`, so that a repeat finds the first. */
  addTask: z.object({
    mark: z.string().regex(/^m_[a-z0-9]{1,32}$/),
    text: z.string(),
    cwd: z.string(),
    after: z.array(z.string()).default([]),
    harness: z.string().optional(),
    on: z.string().optional(),
    check: z.string().optional(),
    noCode: z.boolean().default(false),
    budget,
    key,
  }),
  tasks: z.object({ all: z.boolean().default(false), state: z.enum(TASK_STATES).optional() }),
  board: z.object({ follow: z.boolean().default(false) }),
  checkouts: nothing,
  task: oneTask,
  cancelTask: oneTask,
  retryTask: oneTask.extend({ harness: z.string().optional(), budget }),
  /** With no ids, all that are open, and those `watched` before a daemon was lost. */
  waitTasks: z.object({ ids: z.array(z.string()).default([]), watched: z.array(z.string()).default([]) }),
  /** An author submits or gives up, and a reviewer approves or objects. */
  reportTask: z.object({ ok: z.boolean(), text: z.string() }),
  /** By task or agent. With `queued`, an earlier request has approved them, and this one only waits. */
  land: z.object({
    names: z.array(z.string()).min(1),
    commit: z.string().optional(),
    queued: z.boolean().default(false),
  }),
  diff: z.object({ name: z.string(), stat: z.boolean().default(false) }),
  ...postingRequests,

  /** With `measure`, it gives each link a moment to come up, and times its round trip. */
  machines: z.object({ measure: z.boolean().default(false) }),
  /** With `foreground`, the caller runs the command at its terminal, where that may ask for a password. */
  addMachine: oneMachine.extend({
    destination: z.string().optional(),
    command: z.array(z.string()).optional(),
    /** The name by which its agents are to know this machine. */
    as: z.string().optional(),
    install: z.boolean().default(false),
    foreground: z.boolean().default(false),
  }),
  connectMachine: oneMachine.extend({ install: z.boolean().default(false), foreground: z.boolean().default(false) }),
  removeMachine: oneMachine.extend({ force }),
  /** From the process that a machine runs here when it dials. That then joins its pipe to the socket in the answer. */
  acceptLink: nothing,
  ...webRequests,

  /** With no `to`, a reply. The client picks the id, so that it can ask `again` after a lost answer. */
  send: z.object({
    id: z.string().regex(/^m_[a-z0-9]{1,32}$/),
    again: z.boolean().default(false),
    to: z.string().optional(),
    body: z.string(),
    timing: timing.optional(),
    key,
    wait: z.boolean().default(false),
    /** In epoch milliseconds: it is held until then. */
    at: z.number().optional(),
    /** If it fails it is no dead letter, since its recipient is about to be removed. */
    disposable: z.boolean().default(false),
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
  unread: nothing,
  markRead: z.object({ ids: z.array(z.string().max(64)).max(1000) }),
  /** For a dialler: what was written here to the person after that place in the journal, and from now on. */
  inboxAfter: z.object({ seq: z.int() }),
  deadLetters: nothing,
  requeue: deadLetters,
  purge: deadLetters,
  /** A registered program waits for its next batch, and says when it has it. */
  takeMail: nothing,
  confirmMail: nothing,

  log: oneAgent.extend({
    turns: z.int().min(1).optional(),
    follow: z.boolean().default(false),
    /** Leaves the last turn unseen. */
    peek: z.boolean().default(false),
  }),
  search: z.object({ text: z.string().min(1), agent: z.string().optional(), project: z.string().optional(), since }),
  usage: z.object({ project: z.string().optional(), since }),
  usageByTime: z.object({ project: z.string().optional(), since }),
  /** `after` is the cursor of the last event that the reader has. */
  events: z.object({ after: z.string().optional() }),
  latestCursor: nothing,
  harnesses: z.object({ follow: z.boolean().default(false) }),
};

export interface DaemonStatus {
  running: boolean;
  pid: number | null;
  version: string | null;
  /** Only if it is installed. */
  service?: Service;
}

export interface Trouble {
  /** Empty if it concerns none, and then `about` says what. */
  agent: string;
  about?: string;
  why: string;
  cure: string;
}

export type SearchHit = Row & { sessionId: string; agent: string };

/** What a terminal needs to attach to a running agent. */
export type Attachable = RunningPlace & { backend: BackendId };

export interface Results extends PostingResults, WebResults {
  /** `leaving`: it is ending, perhaps for the caller's build. `warning`: a fault in the settings. */
  hello: { pid: number; version: string; leaving: boolean; warning: string | null; you: CallerKind };
  ping: null;
  faults: { at: string; text: string }[];
  troubles: Trouble[];
  testAlert: Alerted;
  hostUp: RuntimeSpec;
  shutdown: null;
  serviceChanged: null;
  launch: Agent;
  checkLaunch: null;
  register: Agent & { token: string };
  members: Agent[];
  /** `launching`: another command is at its launch. */
  team: { agent: Agent; entry: string; launching: boolean }[];
  show: Agent;
  whoami: Agent | null;
  rename: Agent;
  claimName: Agent;
  locate: Attachable;
  /** If it still runs, another view will show it. */
  view: { running: boolean };
  viewInput: null;
  revive: Agent;
  restore: Restored[];
  resume: Agent;
  retry: Agent & Retried;
  markSeen: Agent;
  pause: Agent;
  interrupt: Agent;
  stop: Agent;
  restart: Agent;
  set: Agent;
  handoff: Agent;
  fork: Agent;
  adopt: Agent;
  adoptable: Adoptable[];
  remove: Agent & Removed;
  answer: Agent & Answered;
  waitFor: Agent & Waited & { answer?: string };
  worktrees: Worktree[];
  prune: Pruned[];
  addTask: Task;
  tasks: null;
  board: null;
  checkouts: Checkout[];
  task: Task & { text: string };
  cancelTask: Task;
  retryTask: Task;
  waitTasks: Task[];
  reportTask: Task;
  land: Task[];
  diff: Diff;
  machines: Machine[];
  addMachine: Machine;
  connectMachine: Machine;
  removeMachine: Machine;
  acceptLink: { socket: string };
  send: Message;
  broadcast: Message[];
  messages: null;
  message: Message;
  cancel: Message;
  inbox: null;
  unread: null;
  markRead: null;
  inboxAfter: null;
  deadLetters: null;
  requeue: Message[];
  purge: Message[];
  takeMail: Message[];
  confirmMail: Message[];
  log: null;
  search: null;
  usage: AgentUsage[];
  usageByTime: null;
  events: null;
  latestCursor: string;
  harnesses: null;
}

/** A request with items has its connection to itself, and closing that ends it. */
interface Items extends PostingItems {
  /** The first comes only once the launch is saved. */
  launch: { notice: string } | { started: Attachable };
  /** The slow steps of a launch that had been cut short. */
  resume: { notice: string };
  retry: { notice: string };
  restart: { notice: string };
  set: { notice: string };
  handoff: { notice: string };
  fork: { notice: string } | { started: Attachable };
  adopt: { notice: string };
  revive: { notice: string };
  restore: { notice: string };
  /** How a teardown is getting on. */
  remove: { notice: string };
  prune: { notice: string };
  addMachine: { notice: string } | { run: ForegroundRun };
  connectMachine: { notice: string } | { run: ForegroundRun };
  tasks: Task;
  board: TaskBoard;
  /** Once, when the wait has to go on. */
  waitTasks: { watched: string[] };
  land: { queued: string[] } | { task: Task };
  /** The message, once accepted and again when timed mail is due, while the sender waits for the answer. */
  send: Message;
  /** The agent as it is, when the wait has to go on. */
  waitFor: Agent;
  /** Lists stream, since bodies can add up to more than a frame holds. */
  messages: Message;
  deadLetters: Message;
  inbox: Message;
  unread: Message;
  inboxAfter: { id: string; seq: number; from: string; fromId: string; body: string };
  view: ViewItem;
  log: Row;
  search: SearchHit;
  usageByTime: TimedUsage;
  events: NexusEvent;
  harnesses: HarnessInfo[];
}

export type Method = keyof typeof requests;
export type Params<M extends Method> = z.input<(typeof requests)[M]>;
export type Request<M extends Method> = z.output<(typeof requests)[M]>;
// As a conditional type, this takes the compiler minutes and gigabytes wherever the method is generic.
export type ItemOf<M extends Method> = (Items & Record<Exclude<Method, keyof Items>, never>)[M];
