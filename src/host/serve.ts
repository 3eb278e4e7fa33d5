import type { Socket } from 'node:net';
import { PROTOCOL_VERSION } from '../install/build.js';
import { hostRequests, type HostMethod, type HostParams } from '../protocol/host-api.js';
import { linePeer } from '../transport/rpc.js';
import { serve } from '../transport/serve.js';
import type { Host } from './host.js';

type Handlers = { [M in HostMethod]: (host: Host, params: HostParams<M>) => unknown };

/** Answers a daemon that has dialled this host. */
export function serveDaemon(socket: Socket, starting: Promise<Host>): void {
  const peer = linePeer(socket, socket);
  const handlers: Handlers = {
    hello(host, { protocol }) {
      if (protocol !== PROTOCOL_VERSION) return { protocol: PROTOCOL_VERSION };
      return { protocol, report: host.reporter.link(peer, socket), shellEnv: host.runtime.spec.shellEnv };
    },
    deliver: (host, params) => host.deliver(params),
    cut: (host, params) => host.cut(params),
    answer: (host, params) => host.answer(params),
    clearLimit({ tracker, reporter }) {
      tracker.learn({ limit: null });
      tracker.needs.retry();
      reporter.flush();
    },
    notice({ tracker, reporter }, notice) {
      tracker.recorder.add({ kind: 'notice', ...notice });
      reporter.flush();
    },
    sleep: (host) => host.sleep(),
    hasDraft: (host) => host.hasDraft(),
    watch({ reporter }, { on }) {
      reporter.flush();
      reporter.watched = on;
    },
    forget: ({ tracker }, { attempts }) => tracker.ledger.forget(attempts),
  };
  serve(peer, hostRequests, async (method, params) => handlers[method](await starting, params as never));
}
