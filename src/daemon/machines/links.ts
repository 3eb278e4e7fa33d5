import { setImmediate as nextTick } from 'node:timers/promises';
import type { Daemon } from '../daemon.js';
import type { Carrier } from './carrier.js';
import { BEAT_MS, Link } from './link.js';

/** All open links. One timer beats for them all, so that many cost an idle daemon little more than one. */
export class Links {
  readonly #open = new Set<Link>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly parts: Pick<Daemon, 'log' | 'faults'>) {}

  open(carrier: Carrier, name: string): Link {
    const link: Link = new Link(carrier, name, (error) =>
      this.parts.faults.report(`What ${link.name} sent was not dealt with`, error),
    );
    this.#open.add(link);
    this.#timer ??= setInterval(() => this.#open.forEach((each) => each.beat()), BEAT_MS);
    void link.closed.then(() => {
      this.#open.delete(link);
      if (this.#open.size === 0) this.#timer = void clearInterval(this.#timer);
    });
    return link;
  }

  async closeAll(): Promise<void> {
    for (const link of this.#open) link.close('closed', 'The daemon is stopping.');
    await nextTick();
  }
}
