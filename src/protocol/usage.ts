import type { Usage } from './row.js';

/** A figure that neither has stays absent. */
export function addUsage(one: Usage | undefined, other: Usage | undefined): Usage | undefined {
  if (!one || !other) return one ?? other;
  const sum = (key: 'cachedTokens' | 'costUsd'): Partial<Usage> =>
    (one[key] ?? other[key]) === undefined ? {} : { [key]: (one[key] ?? 0) + (other[key] ?? 0) };
  return {
    inputTokens: one.inputTokens + other.inputTokens,
    outputTokens: one.outputTokens + other.outputTokens,
    ...sum('cachedTokens'),
    ...sum('costUsd'),
  };
}
