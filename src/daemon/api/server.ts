import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTick } from 'node:timers/promises';
import { requests, type Method } from '../../protocol/daemon-api.js';
import { toNexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { RULES } from '../../protocol/request-rules.js';
import { linePeer, type Peer } from '../../transport/rpc.js';
import { serve } from '../../transport/serve.js';
import { admit } from '../callers/admit.js';
import { identify, type Caller } from '../callers/identify.js';
import type { Daemon } from '../daemon.js';
import { agentHandlers } from './agents.js';
import { answerHandlers } from './answer.js';
import { isPresent, type Call, type Connection, type Handlers } from './call.js';
import { controlHandlers } from './control.js';
import { deadLetterHandlers } from './dead-letters.js';
import { eventHandlers } from './events.js';
import { launchHandlers } from './launch.js';
import { listenHandlers } from './listen.js';
import { messageHandlers } from './messages.js';
import { recordHandlers } from './record.js';
import { sendHandlers } from './send.js';
import { serviceHandlers } from './service.js';
import { taskHandlers } from './tasks.js';
import { usageHandlers } from './usage.js';
import { waitHandlers } from './wait.js';
import { worktreeHandlers } from './worktrees.js';

const ITEMS_A_TICK = 500;

const HANDLERS: Handlers<Method> = {
  ...serviceHandlers,
  ...launchHandlers,
  ...agentHandlers,
  ...waitHandlers,
  ...controlHandlers,
  ...answerHandlers,
  ...worktreeHandlers,
  ...taskHandlers,
  ...sendHandlers,
  ...listenHandlers,
  ...messageHandlers,
  ...deadLetterHandlers,
  ...recordHandlers,
  ...usageHandlers,
  ...eventHandlers,
};

/** Answers one client's requests. Those that come before the daemon has loaded wait for it. */
export function serveClient(socket: Socket, serving: Promise<Daemon>): void {
  // A request that came as a notification has no answer to fail in. Its fault is reported below, if it is ours.
  const peer = linePeer(socket, socket, () => {});
  const gone = new AbortController();
  const connection: Connection = { env: {}, signal: gone.signal };
  void peer.closed.then(() => gone.abort(null));

  serve(peer, requests, async (method, request) => {
    const daemon = await serving;
    try {
      const by = callerOf(method, connection, daemon);
      admit(by, RULES[method], daemon.settings);
      if (isPresent({ by, connection }) && RULES[method].does !== 'look') {
        daemon.caps.personActed();
        // Someone who cancels a held task, or stops its adder, has not asked for the rest to start.
        if (RULES[method].does !== 'stop') daemon.tasks.hiring.personActed();
      }
      return await HANDLERS[method](
        request as never,
        { daemon, connection, by, ...streams(peer, socket, gone.signal) } as never,
      );
    } catch (error) {
      const isBug = !gone.signal.aborted && !socket.destroyed && toNexusError(error).code === 'internal';
      if (isBug) daemon.faults.report(`The request "${method}" failed`, error);
      throw error;
    }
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
