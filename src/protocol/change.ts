// Changing an agent that is there: what is asked, and what is stored while that is under way.
import * as z from 'zod';
import { jsonObject } from './agent.js';
import { keeping } from './keeping.js';
import { requestShape } from './launch-schemas.js';

/** An agent stays on its machine, and these happen once, at its launch. */
const { on, initialPrompt, worktree, base, ...changeable } = requestShape();

const change = z.object({
  agent: z.string(),
  /** The client picks it, so that a repeat joins the first. */
  mark: z.string().regex(/^m_[a-z0-9]{1,26}$/),
  ...changeable,
  argv: z.array(z.string()).optional(),
  unsetEnv: z.array(z.string()).default([]),
  terminal: z.object({ columns: z.number(), rows: z.number() }).optional(),
});

export const changeRequests = {
  set: change.extend({
    /** The request is a whole entry of its team file, so what it leaves out goes back to the default. */
    entry: z.object({ fingerprint: z.string(), harness: z.string(), hasWorktree: z.boolean() }).optional(),
  }),
  handoff: change.extend({ harness: z.string() }),
};

export const storedChange = keeping({
  mark: z.string(),
  at: z.string(),
  /** What is to be done next. */
  step: z.enum(['end', 'try', 'settle', 'undo', 'restore', 'none']),
  /** The keys of the descriptor that change: as they are to be, and from `try` on as they were. */
  to: jsonObject,
  from: jsonObject.default({}),
  /** For the record. */
  summary: z.string(),
  was: z.enum(['running', 'down', 'stopped']),
  /** Why it is undone. */
  failure: z.string().optional(),
});

export type StoredChange = z.infer<typeof storedChange>;

export function isChanging({ change }: { change?: StoredChange }): boolean {
  return change !== undefined && change.step !== 'none';
}

export function isHandoff({ to }: StoredChange): boolean {
  return to.harness !== undefined;
}
