import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTick } from 'node:timers/promises';
import { requests, type Method } from '../../protocol/daemon-api.js';
import { NexusError, toNexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { linePeer, type Peer } from '../../transport/rpc.js';
import { serve } from '../../transport/serve.js';
import type { Daemon } from '../daemon.js';
import { identityHandlers } from './agents.js';
import type { Call, Connection, Handlers } from './call.js';
import { controlHandlers } from './control.js';
import { deadLetterHandlers } from './dead-letters.js';
import { launchHandlers } from './launch.js';
import { messageHandlers } from './messages.js';
import { recordHandlers } from './record.js';
import { sendHandlers } from './send.js';
import { serviceHandlers } from './service.js';

const ITEMS_A_TICK = 500;

const HANDLERS: Handlers<Method> = {
  ...serviceHandlers,
  ...launchHandlers,
  ...identityHandlers,
  ...controlHandlers,
  ...sendHandlers,
  ...messageHandlers,
  ...deadLetterHandlers,
  ...recordHandlers,
};

/** Answers one client's requests. Those that come before the daemon has loaded wait for it. */
export function serveClient(socket: Socket, serving: Promise<Daemon>): void {
  const peer = linePeer(socket, socket);
  const gone = new AbortController();
  const connection: Connection = { env: {}, signal: gone.signal };
  void peer.closed.then(() => gone.abort(null));

  serve(peer, requests, async (method, request) => {
    const daemon = await serving;
    const caller: Call<Method>['caller'] = () =>
      connection.token ? daemon.roster.withToken(connection.token) : undefined;
    const call = { daemon, connection, caller, ...streams(peer, socket, gone.signal) };
    try {
      return await HANDLERS[method](request as never, call);
    } catch (error) {
      const isBug = !gone.signal.aborted && toNexusError(error).code === 'internal';
      if (isBug) daemon.log.error(`"${method}" failed: ${error instanceof Error ? error.stack : String(error)}`);
      throw error;
    }
  });
}

function streams(peer: Peer, socket: Socket, signal: AbortSignal): Pick<Call<Method>, 'emit' | 'emitAll'> {
  return {
    emit(item) {
      if (socket.writableLength < LIMITS.backlogBytes) return peer.notify('item', item);
      const { code, message } = new NexusError(
        'over_limit',
        'This reader fell too far behind, and was dropped. Start it again.',
      );
      peer.notify('dropped', { code, message });
      peer.end();
      socket.end();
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
