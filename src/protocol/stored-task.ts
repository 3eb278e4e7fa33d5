// What the daemon keeps of tasks. As in stored.ts, new fields need defaults.
import * as z from 'zod';
import { environment, jsonObject } from './agent.js';
import { TASK_STATES } from './choices.js';
import { keeping } from './keeping.js';

const maybe = <Schema extends z.ZodType>(schema: Schema): z.ZodDefault<z.ZodNullable<Schema>> =>
  schema.nullable().default(null);
const texts = z.array(z.string()).default([]);
const off = z.boolean().default(false);

/** An agent's place on a task, as its author or reviewer. It is stored before the agent exists. */
const seat = keeping({
  /** On another machine, `session id@machine id`. */
  id: z.string(),
  name: z.string(),
  harness: z.string(),
  /** The agent has been seen to exist, so if it is missing now, someone removed it. */
  taken: z.boolean(),
  /** What it was last told, or is about to be: the task itself if `brief`, and then the note. */
  letter: keeping({ id: z.string(), brief: z.boolean(), note: z.string(), sent: z.boolean() }).nullable(),
  reminded: z.boolean(),
  /** How often in a row it had to be started or told again. */
  revivals: z.number(),
  /** Nexus has begun to remove the agent, so a worktree that is left was not kept on purpose. */
  dismissed: z.boolean().optional(),
  /** On another machine: the last report, and the last word of a person to it, that have been taken in. */
  report: z.string().optional(),
  spokenAt: z.string().optional(),
  /** Its record has been brought from there. */
  isRecordKept: z.boolean().optional(),
});

/** The target is about to move `from` one commit `to` another. On the way, this task's `own` comes `onto` its parent. */
const intent = keeping({
  kind: z.enum(['land', 'publish']),
  from: z.string(),
  to: z.string(),
  onto: z.string(),
  own: z.string(),
});

export const storedTask = keeping({
  id: z.string(),
  /** Of the request that added it. */
  mark: z.string(),
  key: maybe(z.string()),
  text: z.string(),
  title: z.string(),
  noCode: off,
  harness: z.string(),
  /** In place of the team file's. */
  ownCheck: maybe(z.string()),
  /** Likewise. */
  budget: maybe(z.union([z.string(), z.number()])),
  on: maybe(z.string()),
  /** The `directory` of its origin. */
  origin: z.string(),
  into: z.string(),
  after: texts,
  /** Those of `after` that a person has said not to wait for. */
  waived: texts,
  addedBy: keeping({ id: z.string(), label: z.string() }),
  addedAt: z.string(),
  /** An agent added it beyond the cap. */
  overCap: off,
  /** It only carries the work of an agent that was there before it, and that stays after it. */
  borrowed: off,

  state: z.enum(TASK_STATES),
  since: z.string(),
  error: maybe(keeping({ code: z.string(), message: z.string() })),
  author: maybe(seat),
  reviewer: maybe(seat),
  /** Its latest author's name. */
  agent: maybe(z.string()),
  /** Where that runs or ran, unless it is here. */
  machine: maybe(keeping({ id: z.string(), name: z.string() })),
  /** Some of its records have come from another machine, which counts their use. */
  wentFar: off,
  /** The author's turn when the task left `working`. Mail in a later one is feedback. */
  turn: z.number().default(0),
  attempts: z.number().default(0),

  branch: maybe(z.string()),
  /** The commit that its own work starts from. */
  base: maybe(z.string()),
  /** Its history has commits that were dropped from the target, so it must not land as a merge. */
  rewritten: off,
  /** A conflict has to be put in its worktree before the author is told. */
  toMerge: off,
  conflicted: texts,
  /** Files whose conflict had no markers, so that nothing shows whether it was resolved. A person has to look. */
  contested: texts,
  conflicts: z.array(keeping({ task: z.string(), files: z.array(z.string()) })).default([]),

  commit: maybe(z.string()),
  summary: maybe(z.string()),
  flagged: texts,
  /** These hold for `commit`, and a new submission clears them. */
  green: off,
  approved: off,
  /** By `land = "auto"`, and so only while that is set. */
  autoApproved: off,
  verdict: maybe(keeping({ harness: z.string(), approved: z.boolean(), text: z.string() })),
  check: maybe(keeping({ command: z.string(), state: z.enum(['passed', 'failed']), output: z.string() })),

  intent: maybe(intent),
  landedAs: maybe(z.string()),
  /** The end of what `publish` wrote, which is where a link to a pull request would be. */
  published: maybe(z.string()),
  /** The id of the mail that the agent who added it is owed. */
  news: maybe(z.string()),
});

/** A directory that tasks are added in: that of a team file, or the top of a checkout. */
export const storedOrigin = keeping({
  directory: z.string(),
  repository: z.string(),
  common: z.string(),
  /** The checkout's HEAD file when a task was last added. */
  head: z.string().default(''),
  /** The home that runs its tasks. In a copy of that, they stand still. */
  home: z.string(),
  /** The team file as last read. It holds while the checkout is on a commit that lacks the file. */
  team: jsonObject,
  shellEnv: environment,
  shellNames: z.array(z.string()).nullable(),
});

export type Seat = z.infer<typeof seat>;
export type StoredTask = z.infer<typeof storedTask>;
export type StoredOrigin = z.infer<typeof storedOrigin>;
