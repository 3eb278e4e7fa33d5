// ACP does not settle what the tokens in a prompt's reply count: some agents give the turn's, and some a running total.
import * as z from 'zod';
import type { UsageSpan } from '../../protocol/manifest.js';
import type { Usage } from '../../protocol/row.js';
import { amount, maybe } from '../shared/lenient.js';

/** The size of a context is an estimate. */
const SLACK = 0.9;
/** After so many turns that read as running totals, only a counter that falls speaks against them. */
const CONVINCED = 2;

/** `prompt` is all that the model was sent, what came from the cache included. */
const counts = z.object({ prompt: z.number(), output: z.number(), cached: z.number().optional() });
export type Counts = z.infer<typeof counts>;

/** What a conversation's reports have shown so far. */
export const tally = z.object({
  last: counts.optional(),
  /** What they are proved to span. */
  span: z.enum(['turn', 'process']).optional(),
  /** How many have read as running totals. */
  agreed: z.number(),
  /** The smallest prompt that one request has had, on a turn's average. */
  smallest: z.number().optional(),
});
export type Tally = z.infer<typeof tally>;

/** What could be seen of the turn that a report ends. */
export interface Observed {
  /** Bounds on the number of its model requests. */
  fewest: number;
  most: number;
  /** The size of the context before it, and each size that it then had, where the agent tells them. */
  before?: number;
  sizes: number[];
  /** It was cut or failed, or the context was compacted or cleared, so its size proves nothing. */
  irregular: boolean;
  /** The last report came from another process. */
  revived: boolean;
  /** The conversation had turns that Nexus has no report of. */
  inherited: boolean;
}

const reported = z.object({
  inputTokens: z.number().nonnegative(),
  outputTokens: z.number().nonnegative(),
  totalTokens: maybe(z.number()),
  thoughtTokens: amount,
  cachedReadTokens: maybe(z.number().nonnegative()),
  cachedWriteTokens: amount,
});

/** Agents differ on whether input holds the cache and output the thinking. The total tells. */
export function readCounts(usage: unknown): Counts | undefined {
  const data = usage === undefined ? undefined : reported.safeParse(usage).data;
  if (!data) return undefined;
  const { inputTokens: input, outputTokens: output, totalTokens: total, thoughtTokens: thought } = data;
  const { cachedReadTokens: cached, cachedWriteTokens: written } = data;
  const cache = (cached ?? 0) + written;
  const holdsCache = cache <= input && (total === input + output || total === input + output + thought);
  const prompt = holdsCache ? input : input + cache;
  return { prompt, output: total === prompt + output + thought ? output + thought : output, cached };
}

export function usageOf({ prompt, output, cached }: Counts): Usage {
  return { inputTokens: Math.max(0, prompt - (cached ?? 0)), outputTokens: output, cachedTokens: cached };
}

/** What the turn itself used, and the tally after it. `stated` is a manifest's word. */
export function countTurn(now: Counts, was: Tally, seen: Observed, stated?: UsageSpan): { own: Counts; tally: Tally } {
  if (sum(now) === 0) return { own: now, tally: was };
  const { own, ...learnt } = judge(now, was, seen, stated);
  const average = seen.irregular || own.prompt === 0 ? undefined : own.prompt / seen.most;
  const smallest = average === undefined ? was.smallest : Math.min(average, was.smallest ?? average);
  return { own, tally: { ...was, ...learnt, last: now, smallest } };
}

function judge(now: Counts, was: Tally, seen: Observed, stated?: UsageSpan): { own: Counts } & Partial<Tally> {
  const { last, agreed } = was;
  const span = stated ?? was.span;
  if (span === 'turn' || (span === 'process' && (seen.revived || !last))) return { own: now };
  if (!last) return { own: seen.inherited ? withoutInherited(now, seen) : now };

  const rise = minus(now, last);
  const fell = Math.min(rise.prompt, rise.output, rise.cached ?? 0) < 0;
  if (stated) return { own: fell ? now : rise };
  // A new process, or a cleared conversation, may count from zero again.
  const against = seen.revived
    ? { own: now, ...(agreed > 0 && fell && { span: 'process' as const }) }
    : { own: now, ...(!(seen.irregular && agreed > 0) && { span: 'turn' as const }) };
  if (fell) return against;
  // A total stands still through a turn that reached no model.
  if (sum(rise) === 0) return { own: (agreed > 0 || seen.irregular) && !seen.revived ? rise : now };
  // Each request sends the whole context again.
  const context = Math.min(was.smallest ?? last.prompt, seen.before ?? Infinity) * SLACK;
  if (seen.irregular) return { own: agreed > 0 || rise.prompt >= context ? rise : now };

  const agrees = { own: rise, agreed: agreed + 1 };
  if (agreed >= CONVINCED && !seen.revived) return agrees;
  if (isSumOf(seen.sizes, rise)) return agrees;
  if (isSumOf(seen.sizes, now) || (agreed === 0 && hasNoOutput(rise, last))) return against;
  if (rise.prompt < context / 2 || isBelowContext(rise, last, seen)) return against;
  // A request that did not show, such as one for a title, would explain this too, so it settles nothing.
  if (rise.prompt < seen.fewest * context) return seen.revived ? against : { own: now };
  // Calls that follow each other may have come from one response, or from several.
  return agreed === 0 && rise.prompt < seen.most * context ? { own: now } : agrees;
}

/** An agent that tells the size of its context after each request has told what they add up to. */
function isSumOf(sizes: number[], spent: Counts): boolean {
  const all = sizes.reduce((one, other) => one + other, 0);
  return all > 0 && (all === sum(spent) || all === spent.prompt);
}

/** A turn adds output to a total, unless the agent counts none, or the rise is just the first turn over again. */
function hasNoOutput(rise: Counts, last: Counts): boolean {
  return rise.output === 0 && last.output > 0 && ![last.prompt, sum(last)].includes(rise.prompt);
}

/** The turn's last request alone had the context that it left. Sizes that the last report belies are only guesses. */
function isBelowContext(rise: Counts, last: Counts, { before, sizes }: Observed): boolean {
  return before !== undefined && before * SLACK <= sum(last) && sum(rise) < (sizes.at(-1) ?? 0) * SLACK;
}

/** A first total also holds the turns before a fork or a resume. If it is too large for one turn, the sizes stand in. */
function withoutInherited(now: Counts, { before = 0, sizes, most }: Observed): Counts {
  const limit = most * Math.max(...(sizes.length > 0 ? sizes : [before]));
  if (limit === 0 || sum(now) * SLACK <= limit) return now;
  const share = (tokens: number): number => Math.round((tokens * limit) / sum(now));
  return { prompt: share(now.prompt), output: share(now.output), cached: now.cached && share(now.cached) };
}

function minus(now: Counts, last: Counts): Counts {
  const cached = now.cached === undefined ? undefined : now.cached - (last.cached ?? 0);
  return { prompt: now.prompt - last.prompt, output: now.output - last.output, cached };
}

function sum({ prompt, output }: Counts): number {
  return prompt + output;
}
