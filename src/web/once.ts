import { LRUCache } from 'lru-cache';
import { NexusError } from '../protocol/errors.js';
import { Turns } from '../system/turns.js';
import type { Receipt } from './wire.js';

/**
 * Gives the repeat of an action the receipt of the first. It forgets at a restart, and forgets what failed. By then
 * the daemon's own keys, or the request, commit or turn that the action names, stop a second effect.
 */
export class Once {
  readonly #done = new LRUCache<string, { asked: string; receipt: Promise<Receipt> }>({
    max: 2000,
    maxSize: 16 * 1024 * 1024,
    sizeCalculation: ({ asked }) => asked.length,
  });

  /** By what is asked. The same under another key, as from a second tab, is judged by what the first has left. */
  readonly #turns = new Turns();

  run(key: string, asked: string, act: () => Promise<Receipt>): Promise<Receipt> {
    const earlier = this.#done.get(key);
    if (earlier && earlier.asked !== asked)
      throw new NexusError('bad_usage', 'That Idempotency-Key was used for another action. Give each its own.');
    if (earlier) return earlier.receipt;
    const receipt = this.#turns.take(asked, act);
    this.#done.set(key, { asked, receipt });
    receipt.catch(() => this.#done.delete(key));
    return receipt;
  }
}
