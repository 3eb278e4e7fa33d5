// The server that Codex keeps in the background for every TUI that is started by hand.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import { dial } from '../../transport/sockets.js';
import { overSocket, type AppServer } from './app-server.js';

const ANSWER_MS = 15_000;

export function codexHome({ env, cwd }: { env: Environment; cwd: string }): string {
  return resolve(cwd, env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex'));
}

/** Undefined if none runs, or if it does not answer. */
export async function withSharedServer<T>(
  place: { env: Environment; cwd: string },
  use: (server: AppServer) => Promise<T>,
): Promise<T | undefined> {
  const home = codexHome(place);
  const socket = await dial(join(home, 'app-server-control', 'app-server-control.sock')).catch(() => undefined);
  if (!socket) return undefined;
  const ask = async (): Promise<T> => {
    const server = await overSocket(socket, () => socket.destroy());
    await server.initialize();
    return use(server);
  };
  try {
    return await within(
      ANSWER_MS,
      ask().catch(() => undefined),
    );
  } finally {
    socket.destroy();
  }
}

/**
 * It keeps a thread, and so its lock, for a while after the last client has left. This has it let go at once, unless a
 * client is still there. False if it does not have the thread.
 */
export async function releaseThread(place: { env: Environment; cwd: string }, threadId: string): Promise<boolean> {
  const released = await withSharedServer(place, async (server) => {
    if (!(await loadedThreads(server)).includes(threadId)) return false;
    await server.request('thread/resume', { threadId, excludeTurns: true, config: { thread_unload_delay_secs: 0 } });
    await server.request('thread/unsubscribe', { threadId });
    return true;
  });
  return released === true;
}

export async function loadedThreads(server: AppServer): Promise<string[]> {
  return z.object({ data: z.array(z.string()) }).parse(await server.request('thread/loaded/list', {})).data;
}
