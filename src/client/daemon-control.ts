import type { DaemonStatus } from '../protocol/daemon-api.js';
import { connect, connectIfRunning, type Caller, type Connection } from './connection.js';

/** It starts none. */
export async function daemonStatus(caller: Caller): Promise<DaemonStatus> {
  return statusOf(await connectIfRunning(caller));
}

export async function ensureDaemon(caller: Caller): Promise<DaemonStatus> {
  return statusOf(await connect(caller));
}

/** Resolves once it has gone. Its agents keep running. */
export async function stopDaemon(caller: Caller): Promise<DaemonStatus> {
  const connection = await connectIfRunning(caller);
  connection?.peer.notify('shutdown', {});
  await connection?.peer.closed;
  return statusOf(undefined);
}

function statusOf(connection: Connection | undefined): DaemonStatus {
  connection?.socket.destroy();
  return {
    running: Boolean(connection),
    pid: connection?.daemon.pid ?? null,
    version: connection?.daemon.version ?? null,
  };
}
