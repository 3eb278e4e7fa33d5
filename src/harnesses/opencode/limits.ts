import type { TurnEnd } from '../bridge.js';
import { isAbort, type Failure, type Retry } from './events.js';

export const LIMIT_STATUSES = [402, 429, 529];
/** OpenCode's own back-off stays under this. A longer wait is the provider's `retry-after`. */
const LONGEST_BACKOFF_MS = 90_000;

/** A retry has no status code, so it counts as a limit by its wait. Undefined means that the turn goes on. */
export function endOfRetry({ message, next, action }: Retry, now: number): TurnEnd | undefined {
  const isFarOff = next - now > LONGEST_BACKOFF_MS;
  if (!isFarOff && !action) return undefined;
  return { outcome: 'failed', error: message, limit: { resetsAt: isFarOff ? isoTime(next) : null } };
}

export function endOfFailure(failure: Failure, now: number): TurnEnd {
  if (isAbort(failure)) return { outcome: 'interrupted' };
  const { name, data } = failure;
  const error = data.message ?? name;
  // OpenCode drops the models of a provider that it has no login for.
  if (error.startsWith('Model not found:'))
    return { outcome: 'failed', error: `${error} If the name is wrong, pick another model.`, login: true };
  if (data.statusCode === 401 || name === 'ProviderAuthError') return { outcome: 'failed', error, login: true };
  if (!LIMIT_STATUSES.includes(data.statusCode ?? 0)) return { outcome: 'failed', error };
  const seconds = data.responseHeaders?.['retry-after'];
  return { outcome: 'failed', error, limit: { resetsAt: seconds ? isoTime(now + seconds * 1000) : null } };
}

/** Null for a time that is out of range. */
export function isoTime(ms: number): string | null {
  return new Date(ms).toJSON();
}
