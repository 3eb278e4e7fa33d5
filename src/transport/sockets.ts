import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { codeOf } from '../protocol/errors.js';

/** Connects to a Unix socket. Undefined means that nobody listens there. */
export async function dial(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ECONNREFUSED') return undefined;
    throw error;
  }
}

/** Listens on a Unix socket that only this user can open. */
export async function listen(path: string, onConnection: (socket: Socket) => void): Promise<Server> {
  rmSync(path, { force: true });
  const server = createServer(onConnection).listen(path);
  await once(server, 'listening');
  chmodSync(path, 0o600);
  return server;
}
