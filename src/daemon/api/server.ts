import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTick } from 'node:timers/promises';
import { requests, type Method } from '../../protocol/daemon-api.js';
import { LIMITS } from '../../protocol/limits.js';
import { linePeer, type Peer } from '../../transport/rpc.js';
import { serve } from '../../transport/serve.js';
import { identify, type Caller } from '../callers/identify.js';
import type { Daemon } from '../daemon.js';
import type { Call, Connection } from './call.js';
import { handleAcrossMachines } from './handle.js';

const ITEMS_A_TICK = 500;

/** Answers one client's requests. Those that come before the daemon has loaded wait for it. */
export function serveClient(socket: Socket, serving: Promise<Daemon>): void {
  // A request that came as a notification has no answer to fail in. Its fault is reported below, if it is ours.
  const peer = linePeer(socket, socket, () => {});
  const gone = new AbortController();
  const connection: Connection = { env: {}, signal: gone.signal };
  void peer.closed.then(() => gone.abort(null));
  // A write may tell of that first.
  socket.once('error', () => gone.abort(null));

  serve(peer, requests, async (method, request) => {
    const daemon = await serving;
    const [by, warn] = [callerOf(method, connection, daemon), (text: string) => peer.notify('warning', text)];
    return handleAcrossMachines(method, request, {
      daemon,
      connection,
      by,
      warn,
      ...streams(peer, socket, gone.signal),
    });
  });
}

/** It is worked out at each request, since a token may have been replaced meanwhile. */
function callerOf(method: Method, { signs }: Connection, { roster }: Daemon): Caller {
  const caller = identify(signs, roster.descriptors());
  // Registering is how a token that has lapsed is renewed.
  const renews = method === 'register' && caller.kind === 'unknown' && caller.why.code === 'bad_token';
  return renews ? identify({ ...signs, token: undefined }, roster.descriptors()) : caller;
}

function streams(peer: Peer, socket: Socket, signal: AbortSignal): Pick<Call<Method>, 'emit' | 'emitAll'> {
  return {
    emit(item) {
      if (socket.writableLength < LIMITS.backlogBytes) peer.notify('item', item);
    },
    async emitAll(items) {
      let sinceRest = 0;
      for (const item of items) {
        if (item !== undefined) peer.notify('item', item);
        if (socket.writableNeedDrain) await once(socket, 'drain', { signal });
        else if (++sinceRest % ITEMS_A_TICK === 0) await nextTick(undefined, { signal });
      }
    },
  };
}
