import { NexusError } from '../protocol/errors.js';
import type { Patience } from './options.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A time limit on a wait. Its signal aborts with a `timeout` error, or when the caller's own signal does. */
export class TimeLimit {
  readonly signal: AbortSignal;
  readonly #limit = new AbortController();
  #timer?: NodeJS.Timeout;

  constructor(private readonly patience: Patience) {
    const { signal } = this.#limit;
    this.signal = patience.signal ? AbortSignal.any([patience.signal, signal]) : signal;
  }

  /** Only the first call counts. `usualMs` holds if the caller set no limit. */
  start(explanation: string | (() => string), usualMs?: number): void {
    const { timeoutMs = usualMs } = this.patience;
    if (timeoutMs === undefined) return;
    const giveUp = (): void =>
      this.#limit.abort(new NexusError('timeout', typeof explanation === 'string' ? explanation : explanation()));
    this.#timer ??= setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS));
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
