// The streams that have to carry on, without repeats, after a daemon restart.
import { isDisconnect } from '../protocol/errors.js';
import type { Message } from '../protocol/message.js';
import type { Row } from '../protocol/row.js';
import { isLiveOnly } from '../protocol/row-text.js';
import type { Calls } from './calls.js';
import { connect, type Caller } from './connection.js';
import type { LogOptions, StreamOptions } from './options.js';

export async function* readLog(
  calls: Calls,
  agent: string,
  { turns, follow, peek, signal }: LogOptions,
): AsyncGenerator<Row> {
  let lastSeq = 0;
  for await (const row of calls.stream(
    'log',
    (again) => ({ agent, follow, peek: again || peek, turns: lastSeq > 0 ? undefined : turns }),
    signal,
  )) {
    if (isLiveOnly(row)) yield row;
    else if (row.seq > lastSeq) {
      lastSeq = row.seq;
      yield row;
    }
  }
}

export async function* readInbox(
  calls: Calls,
  { limit, follow, signal }: StreamOptions & { limit?: number },
): AsyncGenerator<Message> {
  const shown = new Set<string>();
  for await (const message of calls.stream('inbox', { limit, follow }, signal)) {
    if (!shown.has(message.id)) yield message;
    shown.add(message.id);
  }
}

/** A batch counts as delivered once `handle` has returned. With `once`, it stops after the first. */
export async function takeMail(
  caller: Caller,
  handle: (batch: Message[]) => void | Promise<void>,
  { once = false, signal }: { once?: boolean; signal?: AbortSignal },
): Promise<void> {
  while (!signal?.aborted) {
    const { peer, socket, watch } = await connect(caller);
    const leave = (): void => void socket.destroy();
    let handled = false;
    signal?.addEventListener('abort', leave);
    try {
      while (!signal?.aborted && !(once && handled)) {
        await handle((await watch(peer.request('takeMail', {}))) as Message[]);
        handled = true;
        await watch(peer.request('confirmMail', {}));
      }
    } catch (error) {
      if (!isDisconnect(error)) throw error;
    } finally {
      signal?.removeEventListener('abort', leave);
      leave();
    }
    if (once && handled) return;
  }
}
