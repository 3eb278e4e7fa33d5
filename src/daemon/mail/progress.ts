// How a host's word moves a message on. Hosts repeat themselves after a daemon restart, so old news changes nothing.
import type { Handover } from '../../protocol/host-api.js';
import type { Progress } from '../../protocol/stored.js';
import { isOpen } from '../../store/replay.js';

export function progressAfter(
  message: Progress,
  { id, attempt, state, resumed, ...receipt }: Handover,
): Partial<Progress> | undefined {
  const goesOn = resumed && (state === 'delivered' || state === 'done');
  if (goesOn && awaitsRetry(message, attempt))
    return { attempt, state, error: undefined, outcome: undefined, ...receipt };
  if (attempt !== message.attempt || !isOpen(message) || state === message.state) return undefined;
  if (state === 'returned') return { state: 'queued', attempt: attempt + 1, turn: undefined, deliveredAt: undefined };
  return state === 'sending' && message.state === 'delivered' ? undefined : { state, ...receipt };
}

/** A limit made this attempt a dead letter. If that was requeued and has not gone out, it would run twice. */
function awaitsRetry({ state, error, purged, ...message }: Progress, attempt: number): boolean {
  if (state === 'queued') return message.attempt === attempt + 1;
  return message.attempt === attempt && error?.code === 'provider_limit' && !purged;
}

/** For a message that is out, when its host has no note of it. */
export function progressUnnoted({ state }: Progress): Partial<Progress> | undefined {
  if (state === 'queued') return undefined;
  // A host notes each message before it hands it over, so this one never reached the harness.
  if (state === 'sending') return { state: 'queued' };
  return { state: 'failed', error: { code: 'outcome_unknown', message: 'The notes on its turn were lost.' } };
}

/** For a message that its host had taken, and had not seen to its end when it died. */
export function progressOrphaned({ state }: Progress, why: string): Partial<Progress> | undefined {
  if (state === 'queued') return undefined;
  const error =
    state === 'sending'
      ? ({ code: 'outcome_unknown', message: `The harness had not confirmed it. ${why}` } as const)
      : ({ code: 'harness_exited', message: why } as const);
  return { state: 'failed', error };
}
