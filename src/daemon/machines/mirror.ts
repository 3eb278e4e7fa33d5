// How another machine's word moves on a message that was sent there. Its own journal has the true progress.
import type { Receipt } from '../../protocol/link-api.js';
import type { Progress } from '../../protocol/stored.js';
import { isOpen } from '../../store/replay.js';
import { ourAdvice, ourTime, type Terms } from './terms.js';

/** A line of the journal replaces all progress, so what the receipt leaves out has to be cleared. */
const CLEARED = {
  turn: undefined,
  deliveredAt: undefined,
  outcome: undefined,
  error: undefined,
  continuedBy: undefined,
};

export function progressAfterReceipt(
  message: Progress,
  receipt: Receipt,
  from: Terms & { id: string },
): Partial<Progress> | undefined {
  const hasCrossed = message.crossedTo === from.id;
  if (!message.offered || message.state === 'done' || message.state === 'cancelled') return undefined;
  switch (receipt.is) {
    case 'later':
      return undefined;
    case 'refused': {
      if (hasCrossed || !isOpen(message) || receipt.attempt !== message.attempt) return undefined;
      const error = { ...receipt.error, message: `On ${from.name}: ${receipt.error.message}` };
      return message.cancelling ? cancelled() : { state: 'failed', error, offered: undefined };
    }
    case 'unknown': {
      if (message.cancelling && !hasCrossed) return cancelled();
      const error = { code: 'outcome_unknown', message: `${from.name} took it, and no longer knows of it.` } as const;
      return hasCrossed && isOpen(message)
        ? { state: 'failed', error, crossedTo: undefined, cancelling: undefined }
        : undefined;
    }
    case 'here': {
      // Until the offer is answered, news may be of an attempt from before a requeue.
      if (!hasCrossed && receipt.took !== message.attempt) return undefined;
      const { state, error, deliveredAt, purged = message.purged } = receipt.progress;
      return {
        ...CLEARED,
        ...receipt.progress,
        crossedTo: from.id,
        deliveredAt: ourTime(from, deliveredAt),
        error: error && { ...error, message: ourAdvice(from, error.message) },
        purged,
        ...(state !== 'queued' && { scheduled: undefined, cancelling: undefined }),
      };
    }
  }
}

function cancelled(): Partial<Progress> {
  return { state: 'cancelled', cancelling: undefined };
}
