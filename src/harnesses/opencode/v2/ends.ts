import type { TurnEnd } from '../../bridge.js';
import { isoTime, LIMIT_STATUSES } from '../limits.js';
import type { Failure } from './events.js';

/** The provider's limits, and those of the plans that OpenCode knows, such as `provider.free-limit`. */
const LIMIT = /^provider\.(quota|.*-limit)$/;

export function endOfFailure({ type, message, status, retryAfterMs }: Failure, now: number): TurnEnd {
  const end: TurnEnd = { outcome: 'failed', error: message };
  if (LIMIT.test(type) || LIMIT_STATUSES.includes(status ?? 0)) {
    return { ...end, limit: { resetsAt: retryAfterMs ? isoTime(now + retryAfterMs) : null } };
  }
  return type === 'provider.auth' ? { ...end, login: true } : end;
}
