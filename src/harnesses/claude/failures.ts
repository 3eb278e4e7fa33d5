import type { TurnEnd } from '../bridge.js';

const LIMIT_KINDS = ['rate_limit', 'billing_error'];
const LOGIN_KINDS = ['authentication_failed', 'oauth_org_not_allowed'];

/** What one of Claude's typed error kinds means for the mail that follows. */
export function causeOf(errorKind = '', resetsAtSeconds = NaN): Pick<TurnEnd, 'limit' | 'login'> {
  if (LOGIN_KINDS.includes(errorKind)) return { login: true };
  if (!LIMIT_KINDS.includes(errorKind)) return {};
  const reset = new Date(resetsAtSeconds * 1000);
  return { limit: { resetsAt: Number.isNaN(reset.getTime()) ? null : reset.toISOString() } };
}
