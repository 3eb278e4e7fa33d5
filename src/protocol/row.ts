import * as z from 'zod';
import { jsonObject } from './agent.js';
import { TURN_OUTCOMES } from './choices.js';

/** One turn's use. `inputTokens` leaves out `cachedTokens`, which were read from the provider's cache. */
export const usage = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number().optional(),
  costUsd: z.number().optional(),
});

export const toolCall = z.object({
  id: z.string(),
  tool: z.enum(['shell', 'read', 'edit', 'search', 'fetch', 'task', 'mcp', 'other']),
  /** The vendor's name for the tool. */
  name: z.string(),
  title: z.string(),
  /** Holds `command` for shell, and `path` for read and edit, whenever the harness reveals them. */
  input: jsonObject,
  /** An edit as unified-diff hunks, whenever the harness reveals it. */
  diff: z.string().optional(),
});

export const planEntry = z.object({ text: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) });
export const turnOutcome = z.enum(TURN_OUTCOMES);
export const prose = z.enum(['text', 'thinking']);

const item = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('input'), text: z.string(), from: z.string(), messageId: z.string().optional() }),
  z.object({ kind: prose, text: z.string() }),
  z.object({
    kind: z.literal('notice'),
    text: z.string(),
    /** The agent whose action it records. */
    by: z.string().optional(),
    /** A new conversation was asked for, which is to know nothing from before this. */
    fresh: z.boolean().optional(),
    /** Its conversation could not be reopened, so a new one has taken its place. */
    contextLost: z.boolean().optional(),
    /** How many subagents the turn now waits for. The text before this is not yet its answer. */
    subagents: z.number().optional(),
  }),
  z.object({ kind: z.literal('command'), name: z.string() }),
  z.object({ kind: z.literal('plan'), entries: z.array(planEntry) }),
  toolCall.extend({ kind: z.literal('tool'), status: z.enum(['running', 'completed', 'failed']), output: z.string() }),
  z.object({
    kind: z.literal('turn_end'),
    outcome: turnOutcome,
    usage: usage.optional(),
    /** The turn was had before its conversation came to this agent, and is no part of its use. */
    earlier: z.boolean().optional(),
    error: z.object({ code: z.string(), message: z.string() }).optional(),
  }),
  z.object({ kind: z.literal('delta'), of: prose, text: z.string() }),
]);

/** Deltas and running tools go only to live watchers, and carry the `seq` of the last stored row. */
export const row = z.intersection(z.object({ seq: z.number(), at: z.string(), turn: z.number() }), item);

export type Usage = z.infer<typeof usage>;
export type ToolCall = z.infer<typeof toolCall>;
export type ToolKind = ToolCall['tool'];
export type PlanEntry = z.infer<typeof planEntry>;
export type TurnOutcome = z.infer<typeof turnOutcome>;
export type Prose = z.infer<typeof prose>;
export type Item = z.infer<typeof item>;
export type Row = z.infer<typeof row>;
