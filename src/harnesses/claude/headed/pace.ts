// Claude's inbox allows a sender a burst of 30, then one every 2 s. It drops the rest without a word.
const BURST = 25;
const INTERVAL_MS = 2100;

/** Spaces posts out once a burst is used up. */
export class Pace {
  /** When the whole burst will be available again. */
  #restedAt = 0;

  /** Books a post, and returns how long it has to wait. */
  book(now: number): number {
    this.#restedAt = Math.max(this.#restedAt, now) + INTERVAL_MS;
    return Math.max(0, this.#restedAt - now - BURST * INTERVAL_MS);
  }
}
