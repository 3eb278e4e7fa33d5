import pLimit, { type LimitFunction } from 'p-limit';

/** Runs one thing at a time for each key. */
export class Turns {
  readonly #limits = new Map<string, LimitFunction>();

  take<T>(key: string, run: () => Promise<T>): Promise<T> {
    const limit = this.#limits.get(key) ?? pLimit(1);
    this.#limits.set(key, limit);
    return limit(() => run().finally(() => limit.pendingCount === 0 && this.#limits.delete(key)));
  }
}
