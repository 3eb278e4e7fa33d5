import { Readable } from 'node:stream';
import type { ItemOf, Method, Params, Results } from '../protocol/daemon-api.js';
import { isDisconnect, NexusError } from '../protocol/errors.js';
import { RULES } from '../protocol/request-rules.js';
import { deferred, unlessAborted } from '../system/deferred.js';
import { connect, type Caller, type Connection } from './connection.js';
import { SilentDaemon } from './watchdog.js';

const SLOW_MS = 10_000;
/** A daemon that dies this often in a row, each time this soon after the request, is dying of it. */
const MOST_LOSSES = 20;
const SOON_SECONDS = 1;

/** Parameters, or a way to make them that is told of a repeat after a lost daemon, and of the last item so far. */
type Asking<M extends Method> = Params<M> | ((again: boolean, last?: ItemOf<M>) => Params<M>);

interface Following<M extends Method> {
  signal?: AbortSignal;
  onItem?: (item: ItemOf<M>, connection: Connection) => void;
  /** Takes the items that say how it is getting on. */
  onProgress?: (text: string) => void;
}

/** Typed requests to the daemon. They outlast its restart wherever their rule says that asking again is safe. */
export class Calls {
  #shared?: Promise<Connection>;
  #pending = 0;

  constructor(readonly caller: Caller) {}

  /** Over a shared connection, which does not keep the process alive while it is unused. */
  call<M extends Method>(method: M, asking: Asking<M>): Promise<Results[M]> {
    const { onNotice } = this.caller;
    let slow: NodeJS.Timeout | undefined;
    return persist(method, async (again) => {
      const connection = await this.#connection();
      this.#pending++;
      connection.socket.ref();
      const answer = request(connection, method, typeof asking === 'function' ? asking(again) : asking);
      slow ??= onNotice && setTimeout(onNotice, SLOW_MS, 'Still at it. "nexus members" shows how it goes.');
      return answer.finally(() => --this.#pending === 0 && connection.socket.unref());
    }).finally(() => clearTimeout(slow));
  }

  /** Over a connection of its own, for a request that streams or may be given up. */
  follow<M extends Method>(
    method: M,
    asking: Asking<M>,
    { signal, onItem, onProgress }: Following<M>,
  ): Promise<Results[M]> {
    let last: ItemOf<M> | undefined;
    return persist(method, async (again) => {
      signal?.throwIfAborted();
      const connection = await connect(this.caller);
      const failed = deferred<never>();
      connection.peer.handle('item', (item) => {
        try {
          last = item as ItemOf<M>;
          onItem?.(last, connection);
          if (onProgress && 'notice' in (item as object)) onProgress((item as { notice: string }).notice);
        } catch (error) {
          failed.reject(error);
        }
      });
      const answered = request(connection, method, typeof asking === 'function' ? asking(again, last) : asking);
      return unlessAborted(Promise.race([failed.promise, answered]), signal).finally(() => connection.socket.destroy());
    });
  }

  /** A request's items, at the reader's pace. Leaving the loop, or aborting, ends the request. */
  async *stream<M extends Method>(method: M, asking: Asking<M>, signal?: AbortSignal): AsyncGenerator<ItemOf<M>> {
    const left = new AbortController();
    let source: Connection | undefined;
    const items = new Readable({ objectMode: true, highWaterMark: 256, read: () => void source?.socket.resume() });
    const onItem = (item: ItemOf<M>, connection: Connection): void => {
      source = connection;
      if (!items.push(item)) connection.socket.pause();
    };
    const ended = this.follow(method, asking, {
      signal: signal ? AbortSignal.any([signal, left.signal]) : left.signal,
      onItem,
    });
    void Promise.allSettled([ended]).then(() => items.push(null));
    try {
      yield* items as AsyncIterable<ItemOf<M>>;
      if (!signal?.aborted) await ended;
    } finally {
      left.abort();
    }
  }

  /** A request's items, all at once. */
  async collect<M extends Method>(method: M, params: Params<M>): Promise<ItemOf<M>[]> {
    let items: ItemOf<M>[] = [];
    const afresh = (): Params<M> => ((items = []), params);
    await this.follow(method, afresh, { onItem: (item) => items.push(item) });
    return items;
  }

  #connection(): Promise<Connection> {
    const forget = (): void => (this.#shared = undefined);
    if (!this.#shared) {
      this.#shared = connect(this.caller);
      this.#shared.then(({ peer }) => peer.closed).then(forget, forget);
    }
    return this.#shared;
  }
}

async function request({ peer, watch }: Connection, method: Method, params: unknown): Promise<unknown> {
  try {
    return await watch(peer.request(method, params));
  } catch (error) {
    if (!(error instanceof SilentDaemon) || RULES[method].does === 'look') throw error;
    throw new NexusError(error.code, `${error.message} It had this request, so check whether that took effect.`);
  }
}

async function persist<M extends Method>(method: M, ask: (again: boolean) => Promise<unknown>): Promise<Results[M]> {
  for (let again = false, losses = 0; losses < MOST_LOSSES; again = true) {
    // Unlike `performance`, this loads no module.
    const began = process.uptime();
    try {
      return (await ask(again)) as Results[M];
    } catch (error) {
      if (!isDisconnect(error)) throw error;
      if (!RULES[method].retry) break;
      losses = process.uptime() - began < SOON_SECONDS ? losses + 1 : 0;
    }
  }
  throw new NexusError(
    'disconnected',
    'The daemon ended before it answered. Check whether this took effect before you try again.',
  );
}
