// What the daemon keeps on disk. Every release opens the data of all earlier ones, so new fields need defaults.
import * as z from 'zod';
import { agentMode, backendId, environment, jsonObject, permissions, processId } from './agent.js';
import { facts } from './host-api.js';
import { failure, messageState, timing } from './message.js';

export const FORMAT = 1;

export const descriptor = z.object({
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
  worktree: z
    .object({ path: z.string(), branch: z.string(), repository: z.string(), ownBranch: z.boolean() })
    .nullable(),
  /** The team file that launched it, and a hash of its entry at the time. */
  team: z.object({ file: z.string(), entry: z.string() }).nullable(),
  /** A program that joined by itself, and takes its mail with `listen`. */
  registered: z.boolean(),
  token: z.string().nullable(),
  paused: z.boolean(),
  /** Stopped on purpose: mail that is already queued does not revive it. */
  stopped: z.boolean(),
  facts,
  /** The host that may still be running. */
  runtime: z.object({ id: z.string(), host: processId, build: z.string() }).nullable(),
  ended: z.object({ at: z.string(), why: z.string() }).nullable(),
});

/** A sender or recipient: a session id, `human` or `nexus`, with its name at the time. */
const party = z.object({ id: z.string(), label: z.string() });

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
export type Party = z.infer<typeof party>;
export type Progress = z.infer<typeof progress>;
export type StoredMessage = z.infer<typeof storedMessage>;
