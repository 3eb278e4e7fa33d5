import type { Relay } from '../../backends/backend.js';
import type { ViewInput } from '../../protocol/terminal.js';
import { deferred, type Deferred } from '../../system/deferred.js';

/** A person on another machine who has an agent's terminal open. */
export class FarViewer {
  /** Input is sent without waiting for the answer to what came before, so it may overtake that. */
  readonly #early = new Map<number, ViewInput>();
  #taken = 0;
  #asked?: Deferred<number | undefined>;

  constructor(
    private readonly relay: Relay,
    private readonly ask: () => void,
  ) {}

  /** `count` is how many came before it. */
  take(count: number, input: ViewInput): void {
    this.#early.set(count, input);
    for (let next; (next = this.#early.get(this.#taken)); this.#early.delete(this.#taken++)) {
      if (next.type !== 'attended') this.relay.send(next);
      else this.#asked = void this.#asked?.resolve(next.idleMs === null ? undefined : Date.now() - next.idleMs);
    }
  }

  /** When they last pressed a key, if the view is before them. Only their own machine knows. */
  lastAttended(): Promise<number | undefined> {
    if (!this.#asked) this.ask();
    return (this.#asked ??= deferred()).promise;
  }
}
