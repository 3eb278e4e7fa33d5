import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { runtimeSocket } from '../install/home.js';
import { newId } from '../protocol/ids.js';
import { deferred } from '../system/deferred.js';
import { listen } from './sockets.js';

/** A socket for one connection of raw bytes. It goes once that has come, or when the signal aborts. */
export async function awaitConnection(
  home: string,
  signal: AbortSignal,
): Promise<{ path: string; socket: Promise<Socket> }> {
  const path = runtimeSocket(home, newId('r'), 'link');
  const came = deferred<Socket>();
  const server = await listen(path, (socket) => {
    came.resolve(socket);
    close();
  });
  const close = (): void => {
    signal.removeEventListener('abort', close);
    server.close();
    rmSync(path, { force: true });
    came.reject(signal.reason);
  };
  signal.addEventListener('abort', close);
  if (signal.aborted) close();
  return { path, socket: came.promise };
}
