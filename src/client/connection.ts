import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { currentBuild, distPath } from '../install/build.js';
import type { Results } from '../protocol/daemon-api.js';
import { codeOf, isDisconnect, messageOf, NexusError } from '../protocol/errors.js';
import { ownDirectory, ownProcess } from '../system/own-process.js';
import { dialDaemon } from '../transport/daemon-address.js';
import { linePeer, type Peer } from '../transport/rpc.js';
import { SilentDaemon, whileAlive } from './watchdog.js';

const MOST_TRIES = 20;

export interface Caller {
  home: string;
  /** The daemon tells who is calling from this, and from the process. */
  env: NodeJS.ProcessEnv;
  as?: 'web';
  /** Set for a process that may have outlived its build, and must not take the daemon back to it. */
  pinned?: boolean;
  /** A fault in the settings, or a machine that an answer leaves out. */
  onWarning?: (warning: string) => void;
  /** Why an answer is taking long. */
  onNotice?: (text: string) => void;
}

export interface Connection {
  socket: Socket;
  peer: Peer;
  daemon: Results['hello'];
  /** Fails if the daemon falls silent before the promise settles. */
  watch<T>(this: void, promise: Promise<T>): Promise<T>;
}

/** Connects to the daemon, which is started first if there is none, or replaced if this build supersedes it. */
export async function connect(caller: Caller): Promise<Connection> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const connection = await connectIfRunning(caller, { supersede: !caller.pinned });
    if (connection) return connection;
    const { startDaemon } = await import('./start-daemon.js');
    await startDaemon(caller);
  }
  throw new NexusError('daemon_unreachable', 'The daemon keeps ending as it starts. See why with "nexus daemon run".');
}

export async function connectIfRunning(caller: Caller, { supersede = false } = {}): Promise<Connection | undefined> {
  const { home, env, onNotice } = caller;
  const socket = await dialDaemon(home).catch(explainRefusal);
  if (!socket) return undefined;
  const peer = linePeer(socket, socket);
  peer.handle('warning', (text) => caller.onWarning?.(String(text)));
  const watch: Connection['watch'] = (promise) => whileAlive({ home, socket, peer, onNotice }, promise);
  const { id, at } = currentBuild();
  const build = supersede ? { id, at, path: distPath() } : undefined;
  try {
    const inode = statSync(home, { throwIfNoEntry: false })?.ino;
    const hello = {
      token: env.NEXUS_TOKEN || undefined,
      as: caller.as,
      env,
      cwd: ownDirectory(),
      inode,
      process: ownProcess(),
      build,
    };
    const daemon = (await watch(peer.request('hello', hello))) as Results['hello'];
    if (daemon.leaving) return void (await watch(peer.closed));
    if (daemon.warning) caller.onWarning?.(`some settings are not in force.\n${daemon.warning}`);
    return { socket, peer, daemon, watch };
  } catch (error) {
    socket.destroy();
    if (isDisconnect(error)) return undefined;
    throw error;
  }
}

function explainRefusal(error: unknown): undefined {
  // A daemon that dies during the connect resets it.
  if (codeOf(error) === 'ECONNRESET') return undefined;
  if (codeOf(error) === 'EAGAIN') throw new SilentDaemon('The daemon has stopped taking connections.');
  const why =
    codeOf(error) === 'EPERM' || codeOf(error) === 'EACCES'
      ? "This shell may not open the daemon's socket, as happens in a harness's sandbox. Use the nexus MCP tools (dm, reply), or allow network access in the sandbox's settings."
      : `The daemon does not take connections (${messageOf(error)}). Check NEXUS_HOME, or run "nexus doctor".`;
  throw new NexusError('daemon_unreachable', why);
}
