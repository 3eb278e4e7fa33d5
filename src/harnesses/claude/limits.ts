import type { ProviderLimit } from '../../protocol/agent.js';

const LIMIT_KINDS = ['rate_limit', 'billing_error'];

/** The limit that one of Claude's typed error kinds stands for, if any. */
export function limitOf(errorKind: string | undefined, resetsAtSeconds?: number): ProviderLimit | undefined {
  if (!LIMIT_KINDS.includes(errorKind ?? '')) return undefined;
  const reset = new Date((resetsAtSeconds ?? NaN) * 1000);
  return { resetsAt: Number.isNaN(reset.getTime()) ? null : reset.toISOString() };
}
