import pLimit, { type LimitFunction } from 'p-limit';

/** Runs one thing at a time for each key. */
export class Turns<Key = string> {
  readonly #limits = new Map<Key, LimitFunction>();

  get isAnyTaken(): boolean {
    return this.#limits.size > 0;
  }

  isTaken(key: Key): boolean {
    return this.#limits.has(key);
  }

  take<T>(key: Key, run: () => Promise<T> | T): Promise<T> {
    const limit = this.#limits.get(key) ?? pLimit(1);
    this.#limits.set(key, limit);
    return limit(async () => {
      try {
        return await run();
      } finally {
        if (limit.pendingCount === 0) this.#limits.delete(key);
      }
    });
  }
}
