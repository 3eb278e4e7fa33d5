import * as z from 'zod';
import type { Usage } from '../../protocol/row.js';
import { amount } from '../shared/lenient.js';

/** What one request to the model used. `input` leaves out the cache, and `output` the reasoning. */
export const spending = z.object({
  cost: amount,
  tokens: z.object({
    input: amount,
    output: amount,
    reasoning: amount,
    cache: z.object({ read: amount, write: amount }).catch({ read: 0, write: 0 }),
  }),
});

export function usageOf({ tokens, cost }: z.infer<typeof spending>): Usage {
  return {
    inputTokens: tokens.input + tokens.cache.write,
    outputTokens: tokens.output + tokens.reasoning,
    cachedTokens: tokens.cache.read,
    costUsd: cost,
  };
}
