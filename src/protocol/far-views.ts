// Agents, messages and work as another machine tells of them. Nothing in them is trusted before it has passed these.
import * as z from 'zod';
import { printable } from '../system/controls.js';
import { agentMode, approval, backendId, type Agent } from './agent.js';
import { AGENT_STATES, HELD_REASONS, TASK_STATES, TURN_OUTCOMES } from './choices.js';
import { failure, messageState, timing, type Message } from './message.js';
import { agentRequest } from './request.js';
import type { Diff, Task, TaskHold } from './task.js';

export const sessionId = z.string().regex(/^s_[a-z0-9]{1,32}$/);
export const messageId = z.string().regex(/^m_[a-z0-9]{1,32}$/);
/** A name with its scope and no machine, a session id, `human` or `nexus`. */
export const bareName = z.string().regex(/^([a-z][a-z0-9_-]{0,31}\/)?[a-z][a-z0-9_-]{0,33}$/);
export const farText = z.string().transform((text) => printable(text.slice(0, 16_000)));
export const farWord = z.string().transform((text) => printable(text.slice(0, 1024)).replace(/\s/g, ' '));
export const farTime = z.iso.datetime();
const count = z.number();

// A later release may have words that this one lacks.
export const farState = z.enum(AGENT_STATES).catch('busy');
export const farHeld = z.enum(HELD_REASONS).nullable().catch(null);
export const farFailure = z.object({ code: failure.shape.code.catch('harness_error'), message: farText });
export const farOutcome = z.enum(TURN_OUTCOMES);
export const farRequest = agentRequest.extend({ id: farWord });

const spend = z.object({ tokens: count, costUsd: count });

const budgets = z
  .array(
    z.object({
      of: z.enum(['agent', 'task', 'day']),
      name: farWord.nullable(),
      cap: spend.partial(),
      spent: spend,
      reached: z.boolean(),
    }),
  )
  .max(100);

export const farAgent = z.object({
  sessionId,
  name: bareName.nullable(),
  harness: farWord,
  profile: farWord.nullable().default(null),
  model: farWord.nullable().default(null),
  mode: agentMode,
  backend: backendId.nullable().catch(null),
  cwd: farWord,
  project: farWord.nullable(),
  role: farWord.nullable(),
  state: farState,
  detail: farText.nullable(),
  since: farTime,
  paused: z.boolean(),
  queued: count,
  scheduled: count,
  nextDueAt: farTime.nullable(),
  deadLetters: count,
  lastTurn: z
    .object({
      turn: count,
      outcome: farOutcome,
      error: farFailure.nullable(),
      at: farTime,
      summary: farText,
      seen: z.boolean(),
    })
    .nullable(),
  pid: count.nullable(),
  resumeId: farWord.nullable(),
  requests: z.array(farRequest).max(1000),
  approvals: z.array(approval.extend({ id: farWord, title: farText })).max(1000),
  resetsAt: z.iso.datetime({ offset: true }).nullable().catch(null),
  retriesAt: farTime.nullable(),
  budgets,
  awakeBecause: farText.nullable(),
  tokens: count,
  worktree: z
    .object({
      path: farWord,
      branch: farWord,
      port: count.nullable(),
      dirtyFiles: count.nullable(),
      ahead: count.nullable(),
    })
    .nullable(),
  launchedBy: farWord.nullable(),
  forkedFrom: farWord.nullable().default(null),
  leftRunning: z.array(count),
  missingVariables: z.array(farWord),
}) satisfies z.ZodType<FarAgent>;

/** What only this machine can say of a far agent is left out, and so is a tmux server that is not here. */
export type FarAgent = Omit<Agent, 'machine' | 'reachable' | 'lastContact' | 'tmux'>;

export const farMessage = z.object({
  id: messageId,
  from: farWord,
  to: farWord,
  body: z.string(),
  timing,
  state: messageState,
  heldBecause: farHeld,
  outcome: farOutcome.nullable(),
  cutBy: messageId.nullable(),
  error: farFailure.nullable(),
  contextLost: z.boolean(),
  missingVariables: z.array(farWord),
  turn: count.nullable(),
  acceptedAt: farTime,
  dueAt: farTime.nullable(),
  deliveredAt: farTime.nullable(),
}) satisfies z.ZodType<Message>;

const texts = z.array(farWord);
const maybeWord = farWord.nullable();

export const farTask = z.object({
  id: z.string().regex(/^t_\d{1,12}$/),
  title: farWord,
  state: z.enum(TASK_STATES),
  heldBecause: z.custom<TaskHold>((hold) => bareName.safeParse(hold).success).nullable(),
  detail: farText.nullable(),
  agent: maybeWord,
  on: maybeWord.default(null),
  harness: farWord,
  repository: farWord,
  into: farWord,
  project: maybeWord,
  branch: maybeWord,
  commit: maybeWord,
  after: texts,
  attempts: count,
  summary: farText.nullable(),
  landedAs: maybeWord,
  error: z.object({ code: farWord, message: farText }).nullable(),
  check: z.object({ command: farText, state: z.enum(['running', 'passed', 'failed']), output: farText }).nullable(),
  budgets,
  flagged: texts,
  verdict: z.object({ harness: farWord, approved: z.boolean(), text: farText }).nullable(),
  conflicts: z.array(z.object({ task: farWord, files: texts })),
  addedBy: farWord,
  addedAt: farTime,
  since: farTime,
}) satisfies z.ZodType<Omit<Task, 'machine'>>;

export const farDiff = z.object({
  repository: farWord,
  from: farWord,
  to: farWord,
  commit: maybeWord,
  hasLaterWork: z.boolean(),
  files: z.array(z.object({ path: z.string(), added: count.nullable(), removed: count.nullable() })),
  flagged: texts,
  patch: z.string(),
}) satisfies z.ZodType<Omit<Diff, 'machine'>>;
