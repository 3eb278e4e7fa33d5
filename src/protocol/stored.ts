// What the daemon keeps on disk. Every release opens the data of all earlier ones, so new fields need defaults.
import * as z from 'zod';
import { agentMode, backendId, environment, jsonObject, permissions, processId } from './agent.js';
import { storedChange } from './change.js';
import { TURN_OUTCOMES } from './choices.js';
import { facts } from './host-api.js';
import { keeping } from './keeping.js';
import { worktreeSetup } from './launch-schemas.js';
import { failure, messageState, timing } from './message.js';
import { lastTurn } from './turn.js';

export const FORMAT = 1;

/** A sender or recipient: a session id, `human` or `nexus`, with its name at the time. */
const party = keeping({ id: z.string(), label: z.string() });

/** The TUI whose place an adopted agent takes, and the processes of its job. `isAsked`: to end, or it is about to be. */
const predecessor = keeping({ tui: processId, processes: z.array(processId), isAsked: z.boolean() });

const worktreeSteps = keeping({ copy: worktreeSetup.shape.copy, setup: worktreeSetup.shape.setup });

/** What is left to do of a launch whose harness has not been ready yet. */
const unfinishedLaunch = keeping({
  initialPrompt: z.string().nullable(),
  /** Null once the worktree is ready, or if there is none. */
  worktree: worktreeSteps.nullable(),
  /** The step that the worktree has got to, and may be halfway through. At `plan`, nothing is the launch's to undo. */
  reached: z.enum(['plan', 'checkout', 'copy', 'setup']),
  /** The set-up command, which may outlive a daemon. */
  process: processId.nullable(),
  /** The checkout whose uncommitted work a fork's worktree takes. */
  carries: z.string().optional(),
  replaces: predecessor.optional(),
});

export const storedWorktree = keeping({
  path: z.string(),
  branch: z.string(),
  /** The checkout that it was made from, and that repository's git directory. */
  repository: z.string(),
  common: z.string().nullable().default(null),
  ownBranch: z.boolean(),
  /** The ref or commit that it counts as ahead of. */
  base: z.string().nullable().default(null),
  /** The commit that a new branch starts at, and the remote branch that it tracks. */
  start: z.string().nullable().default(null),
  upstream: z.string().nullable().default(null),
  port: z.number().nullable().default(null),
  teardown: z.string().default(''),
  /** How it was made ready, which a fork's worktree repeats. */
  steps: worktreeSteps.optional(),
  /** Files have been copied into it from the checkout. */
  hasCopies: z.boolean().default(false),
  /** It was there before this agent, so undoing the launch must not discard it. */
  inherited: z.boolean().default(false),
});

/** All that is kept of the launching shell. */
const launchingShell = {
  /** PATH, SHELL and the harness's configuration variables. */
  shellEnv: environment,
  /** The names of all its variables. Null if the first release launched it. */
  shellNames: z.array(z.string()).nullable().default(null),
};

/** A worktree that has outlived its agent. It is `ready` from the end of its set-up to the start of its teardown. */
export const keptWorktree = keeping({ worktree: storedWorktree, ready: z.boolean(), ...launchingShell });

export const descriptor = keeping({
  format: z.literal(FORMAT),
  sessionId: z.string(),
  name: z.string().nullable(),
  createdAt: z.string(),
  project: z.string().nullable(),
  role: z.string().nullable(),
  /** An id from the catalog. If that is a profile's, `extends` is its built-in harness. */
  harness: z.string(),
  extends: z.string().nullable().default(null),
  mode: agentMode,
  backend: backendId.nullable(),
  place: jsonObject,
  cwd: z.string(),
  argv: z.array(z.string()),
  ...launchingShell,
  /** Those of the names that its latest revival did not find. */
  missingVariables: z.array(z.string()).default([]),
  /** What was passed with --env. */
  env: environment,
  permissions,
  /** Names, session ids and `human`; null lets all write. */
  acceptFrom: z.array(z.string()).nullable(),
  /** The launch options that have no key of their own here. */
  options: jsonObject.default({}),
  worktree: storedWorktree.nullable(),
  launchedBy: party.nullable().default(null),
  /** The session ids of the agents that it descends from, eldest first. They may have been removed since. */
  ancestors: z.array(z.string()).default([]),
  /** The agent that it is a fork of, and the directory which that was in. */
  forkedFrom: party.extend({ cwd: z.string() }).optional(),
  launch: unfinishedLaunch.nullable().default(null),
  /** Its latest `set` or handoff, which may still be under way. */
  change: storedChange.optional(),
  /** The arguments that it had under other harnesses, for a handoff back. */
  argvUnder: z.record(z.string(), z.array(z.string())).optional(),
  /** The team file that launched it, and a hash of its entry at the time. */
  team: keeping({ file: z.string(), entry: z.string() }).nullable(),
  /** A program that joined by itself, and takes its mail with `listen`. */
  registered: z.boolean(),
  token: z.string().nullable(),
  paused: z.boolean(),
  /** Stopped on purpose: mail that is already queued does not revive it. */
  stopped: z.boolean(),
  /** It ended because it was idle, and its pane waits for it. */
  asleep: z.boolean().default(false),
  /** Its work waits for a provider's limit to lift. `turn` was cut, after that many `tries`. With no `at`, Nexus has given up. */
  limitWait: keeping({
    turn: z.number(),
    tries: z.number(),
    at: z.string().nullable(),
    /** The harness that it is to be handed to then, and the mark of that change. */
    heir: keeping({ harness: z.string(), mark: z.string() }).optional(),
  })
    .nullable()
    .default(null),
  /** The turn that was cut at a budget, until its work has been taken up again. */
  budgetCut: z.number().nullable().default(null),
  facts,
  /** It may be a moment behind. The host, or its notes, have the latest. */
  lastTurn: lastTurn.nullable().default(null),
  /** The host that may still be running. */
  runtime: keeping({ id: z.string(), host: processId, build: z.string(), node: z.string().optional() }).nullable(),
  /** The home that last started it. In any other, this descriptor is a copy, or has moved. */
  home: z.string().nullable().default(null),
  /** The host that ran for it under that other home, when this one first saw it. */
  twin: processId.nullable().default(null),
  ended: keeping({ at: z.string(), why: z.string() }).nullable(),
  /** It went down with the machine, in that turn if any. This outlasts a revival, until a restore has told of it. */
  lost: keeping({ cutTurn: z.number().nullable() }).nullable().default(null),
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
  missingVariables: z.array(z.string()).optional(),
  turn: z.number().optional(),
  deliveredAt: z.string().optional(),
  outcome: z.enum(TURN_OUTCOMES).optional(),
  error: failure.optional(),
  continuedBy: z.string().optional(),
  repeat: z.boolean().optional(),
  /** It is work that was cut and is taken up again. It has a turn to itself, which mail from before then does not cut. */
  resumedAt: z.string().optional(),
  purged: z.boolean().optional(),
  /** A dead letter that the user and its sender have yet to hear of. */
  untold: z.boolean().optional(),
  /** Timed mail that is not due yet, and so in no queue. */
  scheduled: z.boolean().optional(),
  /** Its recipient has been stopped since before it was written. */
  liftsStop: z.boolean().optional(),
  /** It is for another machine, and may have left this one. */
  offered: z.boolean().optional(),
  /** The id of the machine that is known to have this attempt. Its progress here then mirrors that there. */
  crossedTo: z.string().optional(),
  /** That machine has yet to say whether it could cancel it. */
  cancelling: z.boolean().optional(),
});

const letter = z.object({
  from: party,
  to: party,
  body: z.string(),
  timing,
  key: z.string().optional(),
  awaited: z.boolean(),
  /** It waits for a recipient that is offline, and does not revive it. */
  quiet: z.boolean().optional(),
  /** When it joined the queue. For timed mail that is its due time, and `writtenAt` is when it was taken in. */
  acceptedAt: z.string(),
  writtenAt: z.string().optional(),
  /** The id of the machine that handed it over. */
  via: z.string().optional(),
});

export const storedMessage = progress.extend({ letter });

export type Descriptor = z.infer<typeof descriptor>;
export type StoredWorktree = z.infer<typeof storedWorktree>;
export type KeptWorktree = z.infer<typeof keptWorktree>;
export type UnfinishedLaunch = z.infer<typeof unfinishedLaunch>;
export type Predecessor = z.infer<typeof predecessor>;
export type Party = z.infer<typeof party>;
export type Progress = z.infer<typeof progress>;
export type StoredMessage = z.infer<typeof storedMessage>;
