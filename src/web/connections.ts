import type { Server } from 'node:http';
import type { Socket } from 'node:net';

/**
 * Past the limit, the oldest connection that is not being answered gives way. Node's own limit turns the newest away,
 * so whoever held enough silent ones would shut the owner out.
 */
export function limitConnections(server: Server, most: number): void {
  /** How many answers each has under way, oldest first. */
  const open = new Map<Socket, { answers: number }>();
  server.on('connection', (socket) => {
    open.set(socket, { answers: 0 });
    socket.on('close', () => open.delete(socket));
    if (open.size <= most) return;
    const [oldest = socket] = [...open].find(([, { answers }]) => answers === 0) ?? [];
    open.delete(oldest.destroy());
  });
  server.on('request', ({ socket }, response) => {
    const use = open.get(socket) ?? { answers: 0 };
    use.answers++;
    response.on('close', () => use.answers--);
  });
}
