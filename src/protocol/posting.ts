// A posting: a task's author that one machine has put on another. The task stays with the first, which makes all calls.
import * as z from 'zod';
import { bareName, farAgent, farText, messageId, sessionId } from './far-views.js';
import { keeping } from './keeping.js';
import { requestShape } from './launch-schemas.js';
import { LIMITS } from './limits.js';

/** How much of a pack one request or item carries. */
export const CHUNK_BYTES = 128 * 1024;

/** How an agent stands to its work, by its harness's own events. */
export const CONDITIONS = [
  'absent',
  /** It is in a turn, or mail will start one. */
  'busy',
  'waiting',
  'limited',
  'reset',
  'budget',
  'paused',
  'stopped',
  'job',
  /** The task has reached its own budget. */
  'spent',
  /** A person cut its turn, and has said no more. */
  'interrupted',
  /** Its turn died with it, or it never read its last letter. */
  'cut',
  /** Its turn came to an end, and nothing will start another. */
  'ended',
] as const;

/** Nothing else may reach git as the name of a commit. */
const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const commits = z.array(commitId);
const amount = z.number().min(0);
const chunk = z.base64().max(2 * CHUNK_BYTES);
const farFiles = z.array(farText).max(100_000);

const { onLimit, sleepAfter, budget, dailyBudget, ...launchOptions } = requestShape();
/** What holds the author while nobody watches. */
const terms = z.object({
  onLimit,
  sleepAfter,
  budget,
  dailyBudget,
  /** Its project's budget for the day, once all machines together have reached that. */
  spentDay: farAgent.shape.budgets.element.optional(),
});

/** The author's latest word on its task. */
const report = keeping({
  id: messageId,
  ok: z.boolean(),
  text: z.string().max(LIMITS.summaryBytes),
  commit: commitId.nullable(),
  turn: amount,
  at: z.string().max(40),
});

/** The repository that a machine keeps for one of another's: a folder, and a name within it. */
const store = keeping({ key: z.string().regex(/^[0-9a-f]{16}$/), name: z.string().regex(/^\w[\w.-]{0,63}$/) });

const brief = {
  id: sessionId,
  /** The name by which this machine knows the one that has the task. */
  owner: z.string(),
  store,
  task: keeping({ id: z.string().regex(/^t_\d+$/), title: z.string(), noCode: z.boolean(), into: z.string() }),
  branch: z.string(),
  /** The commit that its own work starts from, and the files that must be rid of conflict markers. */
  base: commitId.nullable(),
  conflicted: z.array(z.string()),
  terms,
};

export const storedPosting = keeping({
  ...brief,
  letter: keeping({ id: z.string(), brief: z.boolean() }).nullable().default(null),
  /** Who wrote its brief. */
  adder: z.string().nullable().default(null),
  report: report.nullable().default(null),
  /** Why its last submission was refused. */
  refusal: z.string().nullable().default(null),
  /** When a person, or the agent that added the task, last spoke to it after its report. */
  spokenAt: z.string().nullable().default(null),
  /** Its machine has this commit of its files, and the worktree may be half deleted. */
  brought: commitId.nullable().default(null),
});

/** All that the rules of tasks need to know of a posting. */
const postingSight = z.object({
  id: sessionId,
  /** Of two from one daemon, the later has the higher. */
  serial: z.number(),
  condition: z.enum(CONDITIONS),
  name: bareName.optional(),
  turn: amount.optional(),
  unread: z.boolean(),
  forgotten: z.boolean(),
  lastTurn: farAgent.shape.lastTurn.unwrap().omit({ seen: true }).nullable(),
  endedWhy: farText.nullable(),
  report: report.nullable(),
  refusal: farText.nullable(),
  spokenAt: z.string().max(40).nullable(),
  spent: z.object({ tokens: amount, costUsd: amount }),
  terms,
});

const onePosting = z.object({ id: sessionId });

export const postingRequests = {
  /** The first item has them all, and each later one those that have changed. */
  postings: z.object({}),
  /** Makes it if need be, and says which commits it has, and at which of them its history ends. */
  openStore: z.object({ store, isSha256: z.boolean(), committer: z.object({ name: z.string(), email: z.string() }) }),
  putPack: z.object({ store, pack: messageId, offset: z.int().min(0), data: chunk }),
  /** Takes in what was put, and moves its copy of the target. History ends at `shallow`, and no more at `deepened`. */
  takePack: z.object({
    store,
    pack: messageId.nullable(),
    shallow: commits,
    deepened: commits.default([]),
    into: z.string(),
    tip: commitId,
  }),
  /** Launches the author at `start`. `within` is its directory, from the top of its worktree. */
  post: z.object({
    ...brief,
    start: commitId,
    within: z.string(),
    launch: z.object({
      ...launchOptions,
      name: z.string(),
      harness: z.string(),
      argv: z.array(z.string()),
      terminal: z.object({ columns: z.number(), rows: z.number() }),
    }),
  }),
  /** A letter from whoever calls. One with a known id is not sent again. */
  tellPosted: onePosting.extend({ letter: z.object({ id: messageId, brief: z.boolean() }), body: z.string() }),
  /** `remove` leaves its worktree. */
  changePosted: onePosting.extend({
    terms: terms.optional(),
    act: z.enum(['stop', 'rest', 'resume', 'remove']).optional(),
  }),
  /** A commit of its files: with `submit` as a submission, and otherwise with no change to its worktree. */
  postedWork: onePosting.extend({ submit: z.boolean() }),
  mergePosted: onePosting.extend({ onto: commitId, tip: commitId }),
  /** Streams a pack of that commit, less what those in `has` hold. */
  packPosted: onePosting.extend({ commit: commitId, has: commits }),
  /** Forgets it. Its worktree goes too, if it holds no more than the commit that has been `brought` back. */
  dropPosted: onePosting.extend({ brought: commitId.nullable() }),
};

export const postingResults = {
  postings: z.null(),
  openStore: z.object({ has: commits.max(1000), shallow: commits.max(100_000).default([]) }),
  putPack: z.null(),
  takePack: z.null(),
  post: postingSight,
  tellPosted: postingSight,
  changePosted: postingSight,
  postedWork: commitId.nullable(),
  mergePosted: z.object({ files: farFiles, marked: farFiles }),
  packPosted: z.null(),
  dropPosted: z.object({ worktreeKept: farText.nullable() }),
};

export const postingItems = { postings: z.array(postingSight).max(10 * LIMITS.agents), packPosted: chunk };

export type PostingResults = { [M in keyof typeof postingResults]: z.infer<(typeof postingResults)[M]> };
export type PostingItems = { [M in keyof typeof postingItems]: z.infer<(typeof postingItems)[M]> };
export type Posting = z.infer<typeof storedPosting>;
export type PostingSight = z.infer<typeof postingSight>;
export type Store = z.infer<typeof store>;
