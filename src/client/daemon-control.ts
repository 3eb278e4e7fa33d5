import { describeService } from '../install/service.js';
import type { DaemonStatus } from '../protocol/daemon-api.js';
import { NexusError } from '../protocol/errors.js';
import { callOffComebacks } from '../store/comeback.js';
import { connect, connectIfRunning, type Caller, type Connection } from './connection.js';
import { SilentDaemon } from './watchdog.js';

const KILL_MS = 5000;

/** It starts none. */
export async function daemonStatus(caller: Caller): Promise<DaemonStatus> {
  return statusOf(caller, await connectIfRunning(caller));
}

export async function ensureDaemon(caller: Caller): Promise<DaemonStatus> {
  return statusOf(caller, await connect(caller));
}

/** Resolves once it has gone. Its agents keep running. */
export async function stopDaemon(caller: Caller): Promise<DaemonStatus & { wasRunning: boolean }> {
  let wasRunning = true;
  // First, since a guard may be about to replace a daemon that has died, or one that is killed below.
  callOffComebacks(caller.home);
  try {
    const connection = await connectIfRunning(caller);
    wasRunning = connection !== undefined;
    connection?.peer.notify('shutdown', {});
    await connection?.watch(connection.peer.closed);
    if (connection) await outlast(caller, connection.daemon.pid);
  } catch (error) {
    if (!(error instanceof SilentDaemon)) throw error;
    await killDaemon(caller);
  }
  return { ...statusOf(caller, undefined), wasRunning };
}

/** A process closes its sockets a moment before it ends. */
async function outlast({ home }: Caller, pid: number): Promise<void> {
  const { findDaemonProcess } = await import('../store/daemon-process.js');
  const { hasEnded } = await import('../system/sweep.js');
  const daemon = findDaemonProcess(home);
  if (daemon?.pid === pid) await hasEnded(daemon, KILL_MS);
}

/** All that it has accepted is on disk, so this loses nothing. */
async function killDaemon({ home, onNotice }: Caller): Promise<void> {
  const { findDaemonProcess } = await import('../store/daemon-process.js');
  const { signal } = await import('../system/processes.js');
  const { hasEnded } = await import('../system/sweep.js');
  const daemon = findDaemonProcess(home);
  if (daemon) {
    onNotice?.(`The daemon (process ${daemon.pid}) does not answer, so it is killed.`);
    signal(daemon.pid, 'SIGKILL');
    // One that was only slow may have raised its flag again.
    if (await hasEnded(daemon, KILL_MS)) return callOffComebacks(home);
  }
  const which = daemon ? `Process ${daemon.pid}` : `The process "run.cjs daemon ${home}"`;
  throw new NexusError(
    'daemon_unreachable',
    `The daemon does not answer, and could not be ended. ${which} has to go: use kill -9.`,
  );
}

function statusOf({ home, env }: Caller, connection: Connection | undefined): DaemonStatus {
  connection?.socket.destroy();
  return {
    running: Boolean(connection),
    pid: connection?.daemon.pid ?? null,
    version: connection?.daemon.version ?? null,
    service: describeService(home, env),
  };
}
