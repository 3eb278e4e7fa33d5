// What the daemon keeps on disk. Every release opens the data of all earlier ones, so new fields need defaults.
import * as z from 'zod';
import { agentMode, backendId, environment, jsonObject, permissions, processId } from './agent.js';
import { facts } from './host-api.js';
import { keeping } from './keeping.js';
import { worktreeSetup } from './launch-schemas.js';
import { failure, messageState, timing } from './message.js';

export const FORMAT = 1;

/** A sender or recipient: a session id, `human` or `nexus`, with its name at the time. */
const party = keeping({ id: z.string(), label: z.string() });

/** What is left to do of a launch whose harness has not been ready yet. */
const unfinishedLaunch = keeping({
  initialPrompt: z.string().nullable(),
  /** Null once the worktree is ready, or if there is none. */
  worktree: keeping(worktreeSetup.shape).nullable(),
  /** The step that the worktree has got to, and may be halfway through. At `plan`, nothing is the launch's to undo. */
  reached: z.enum(['plan', 'checkout', 'copy', 'setup']),
  /** The set-up command, which may outlive a daemon. */
  process: processId.nullable(),
});

export const descriptor = keeping({
  format: z.literal(FORMAT),
  sessionId: z.string(),
  name: z.string().nullable(),
  createdAt: z.string(),
  project: z.string().nullable(),
  role: z.string().nullable(),
  harness: z.string(),
  mode: agentMode,
  backend: backendId.nullable(),
  place: jsonObject,
  cwd: z.string(),
  argv: z.array(z.string()),
  /** All that is kept of the launching shell: PATH and the harness's configuration variables. */
  shellEnv: environment,
  /** What was passed with --env. */
  env: environment,
  permissions,
  /** Names, session ids and `human`; null lets all write. */
  acceptFrom: z.array(z.string()).nullable(),
  /** The launch options that have no key of their own here. */
  options: jsonObject.default({}),
  worktree: keeping({
    path: z.string(),
    branch: z.string(),
    repository: z.string(),
    ownBranch: z.boolean(),
  }).nullable(),
  launchedBy: party.nullable().default(null),
  /** The session ids of the agents that it descends from, eldest first. They may have been removed since. */
  ancestors: z.array(z.string()).default([]),
  launch: unfinishedLaunch.nullable().default(null),
  /** The team file that launched it, and a hash of its entry at the time. */
  team: keeping({ file: z.string(), entry: z.string() }).nullable(),
  /** A program that joined by itself, and takes its mail with `listen`. */
  registered: z.boolean(),
  token: z.string().nullable(),
  paused: z.boolean(),
  /** Stopped on purpose: mail that is already queued does not revive it. */
  stopped: z.boolean(),
  facts,
  /** The host that may still be running. */
  runtime: keeping({ id: z.string(), host: processId, build: z.string() }).nullable(),
  ended: keeping({ at: z.string(), why: z.string() }).nullable(),
  /** Processes of its earlier runs that could not be ended. While the host or the harness itself lives, none other starts. */
  survivors: z.array(processId.extend({ isAgent: z.boolean() })).default([]),
});

/** The part of a message that changes. */
export const progress = z.object({
  id: z.string(),
  /** Its place in the order of acceptance; a requeue gives it a new one. */
  seq: z.number(),
  state: messageState,
  attempt: z.number(),
  /** How many agent messages in a row led to this one. */
  hop: z.number(),
  contextLost: z.boolean().optional(),
  turn: z.number().optional(),
  deliveredAt: z.string().optional(),
  error: failure.optional(),
  continuedBy: z.string().optional(),
  repeat: z.boolean().optional(),
  purged: z.boolean().optional(),
});

const letter = z.object({
  from: party,
  to: party,
  body: z.string(),
  timing,
  key: z.string().optional(),
  awaited: z.boolean(),
  acceptedAt: z.string(),
});

export const storedMessage = progress.extend({ letter });

export type Descriptor = z.infer<typeof descriptor>;
export type UnfinishedLaunch = z.infer<typeof unfinishedLaunch>;
export type Party = z.infer<typeof party>;
export type Progress = z.infer<typeof progress>;
export type StoredMessage = z.infer<typeof storedMessage>;
