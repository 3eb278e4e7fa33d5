// Daemon requests that a dialler makes here, with their items sent at its pace.
import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { NexusError } from '../../protocol/errors.js';
import type { Said } from '../../protocol/link-api.js';
import type { Principal } from '../../protocol/principal.js';
import type { Streams } from '../streams.js';
import { FRAMES_AHEAD } from './calls.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';
import { stamp } from './stamp.js';

/** Small enough that mail does not wait long behind a record. */
const FRAME_LENGTH = 64 * 1024;
const ITEMS_A_TICK = 500;

export type Run = (
  request: { method: string; params: unknown },
  caller: { by: Principal; present: boolean; signal: AbortSignal } & Streams,
) => Promise<unknown>;

/** `beforeAnswer` sends what the dialler has to have heard by the time that it has the answer. */
export function serveCalls(
  link: Link,
  dialler: () => FarMachine | undefined,
  run: Run,
  beforeAnswer: () => void,
): { call(said: Said<'call'>): Promise<unknown>; more(said: Said<'more'>): void } {
  const flows = new Map<number, Flow>();
  return {
    call: ({ channel, by: { kind, present, ...sender }, ...request }) =>
      link.answer(channel, async (signal) => {
        const machine = dialler();
        const who = machine && stamp(sender, machine, true);
        if (!who) throw new NexusError('forbidden', 'This link has not been greeted.');
        const flow = new Flow((items) => link.tell('items', { channel, items }), signal);
        flows.set(channel, flow);
        try {
          const streams = { emit: (item: unknown) => flow.emit(item), emitAll: flow.emitAll.bind(flow) };
          return await run(request, { by: { ...who, kind }, present, signal, ...streams });
        } finally {
          await flow.sent().finally(() => flows.delete(channel));
          beforeAnswer();
        }
      }),
    more: ({ channel }) => flows.get(channel)?.more(),
  };
}

class Flow {
  readonly #frames: { items: unknown[]; length: number }[] = [];
  readonly #news = new EventEmitter().setMaxListeners(0);
  #credit = FRAMES_AHEAD;
  #isDue = false;

  constructor(
    private readonly send: (items: unknown[]) => void,
    private readonly signal: AbortSignal,
  ) {}

  /** It is left out for a dialler that has stopped reading. */
  emit(item: unknown): void {
    if (this.#frames.length <= FRAMES_AHEAD) this.#add(item);
  }

  async emitAll(items: Iterable<unknown>): Promise<void> {
    let sinceRest = 0;
    for (const item of items) {
      if (item !== undefined) this.#add(item);
      if (this.#frames.length > 1) await this.sent();
      else if (++sinceRest % ITEMS_A_TICK === 0) await nextTick(undefined, { signal: this.signal });
    }
  }

  more(): void {
    this.#credit++;
    this.#flush();
  }

  async sent(): Promise<void> {
    for (this.#flush(); this.#frames.length > 0;) await once(this.#news, 'sent', { signal: this.signal });
  }

  #add(item: unknown): void {
    const [last, { length }] = [this.#frames.at(-1), JSON.stringify(item)];
    if (!last || last.length > FRAME_LENGTH) this.#frames.push({ items: [item], length });
    else last.length += last.items.push(item) && length;
    if (!this.#isDue) setImmediate(() => ((this.#isDue = false), this.#flush()));
    this.#isDue = true;
  }

  #flush(): void {
    for (const { items } of this.#frames.splice(0, this.#credit)) {
      this.#credit--;
      this.send(items);
    }
    this.#news.emit('sent');
  }
}
