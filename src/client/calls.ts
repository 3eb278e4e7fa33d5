import { Readable } from 'node:stream';
import type { ItemOf, Method, Params, Results } from '../protocol/daemon-api.js';
import { isDisconnect, NexusError, type ErrorCode } from '../protocol/errors.js';
import { connect, type Caller, type Connection } from './connection.js';

/** Asking these again could do them twice, so the loss of the daemon is reported instead. */
const ONCE_ONLY = new Set<Method>(['launch', 'broadcast', 'remove', 'answer', 'cancel', 'requeue', 'purge', 'search']);

/** Parameters, or a way to make them that is told when the request is a repeat after a lost daemon. */
type Asking<M extends Method> = Params<M> | ((again: boolean) => Params<M>);

interface Following<M extends Method> {
  signal?: AbortSignal;
  onItem?: (item: ItemOf<M>, connection: Connection) => void;
}

/** Typed requests to the daemon. They outlast its restart wherever asking again is safe. */
export class Calls {
  #shared?: Promise<Connection>;
  #pending = 0;

  constructor(readonly caller: Caller) {}

  /** Over a shared connection, which does not keep the process alive while it is unused. */
  call<M extends Method>(method: M, asking: Asking<M>): Promise<Results[M]> {
    return persist(method, asking, async (params) => {
      const { peer, socket } = await this.#connection();
      this.#pending++;
      socket.ref();
      return peer.request(method, params).finally(() => --this.#pending === 0 && socket.unref());
    });
  }

  /** Over a connection of its own, for a request that streams or may be given up. */
  follow<M extends Method>(method: M, asking: Asking<M>, { signal, onItem }: Following<M>): Promise<Results[M]> {
    return persist(method, asking, async (params) => {
      signal?.throwIfAborted();
      const connection = await connect(this.caller);
      const { peer, socket } = connection;
      const dropped = new Promise<never>((_, reject) => {
        peer.handle('dropped', (why) => {
          const { code, message } = why as { code: ErrorCode; message: string };
          reject(new NexusError(code, message));
        });
      });
      peer.handle('item', (item) => onItem?.(item as ItemOf<M>, connection));
      return unlessAborted(Promise.race([dropped, peer.request(method, params)]), signal).finally(() =>
        socket.destroy(),
      );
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
    void ended.catch(() => {}).then(() => items.push(null));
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

async function persist<M extends Method>(
  method: M,
  asking: Asking<M>,
  ask: (params: unknown) => Promise<unknown>,
): Promise<Results[M]> {
  for (let again = false; ; again = true) {
    try {
      return (await ask(typeof asking === 'function' ? asking(again) : asking)) as Results[M];
    } catch (error) {
      if (!isDisconnect(error)) throw error;
      if (!ONCE_ONLY.has(method)) continue;
      throw new NexusError(
        'disconnected',
        'The daemon ended before it answered. Check whether this took effect before you try again.',
      );
    }
  }
}

function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void promise.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
