import type { ItemOf, Method, Request, Results } from '../../protocol/daemon-api.js';
import type { Environment } from '../../system/programs.js';
import type { Listener } from '../agents/listener.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';

/** What is known of one client, for as long as it stays connected. */
export interface Connection {
  token?: string;
  env: Environment;
  listener?: Listener;
  /** Aborts when the client goes. */
  signal: AbortSignal;
}

/** What a handler works with. */
export interface Call<M extends Method> {
  daemon: Daemon;
  connection: Connection;
  /** The agent that the token names; undefined for the human. */
  caller: () => Member | undefined;
  /** Streams a live item. A client that falls too far behind is dropped. */
  emit: (item: ItemOf<M>) => void;
  /** Streams stored items at the client's pace, and lets other requests in between. */
  emitAll: (items: Iterable<ItemOf<M> | undefined>) => Promise<void>;
}

export type Handlers<M extends Method> = {
  [Each in M]: (request: Request<Each>, call: Call<Each>) => Results[Each] | Promise<Results[Each]>;
};

/** For a stream that ends only when its client leaves. */
export function untilGone({ signal }: Connection): Promise<null> {
  return new Promise((resolve) =>
    signal.aborted ? resolve(null) : signal.addEventListener('abort', () => resolve(null)),
  );
}
