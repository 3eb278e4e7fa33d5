import { createHash } from 'node:crypto';
import { createServer } from 'node:net';
import { codeOf, NexusError } from '../../protocol/errors.js';

/** Below the ports that Linux and macOS hand out by themselves. */
const FIRST_PORT = 20_000;
/** Projects count on from their port for a second server. */
const SPACING = 10;
const SLOTS = 1200;

/** The search starts from the path, so that a worktree which is made again has the same port, and homes seldom meet. */
export async function claimPort(
  path: string,
  isTaken: (port: number) => boolean,
  take: (port: number) => void,
): Promise<void> {
  const first = createHash('sha256').update(path).digest().readUInt32BE();
  for (let tried = 0; tried < SLOTS; tried++) {
    const port = FIRST_PORT + ((first + tried) % SLOTS) * SPACING;
    if (!isTaken(port) && (await isFree(port, '127.0.0.1')) && (await isFree(port, '::1')) && !isTaken(port))
      return take(port);
  }
  throw new NexusError('launch_failed', 'No port is free for its worktree. Remove some with "nexus worktrees prune".');
}

function isFree(port: number, host: string): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer((socket) => socket.destroy());
    probe.once('error', (error) => resolve(codeOf(error) !== 'EADDRINUSE'));
    probe.listen({ port, host }, () => probe.close(() => resolve(true)));
  });
}
