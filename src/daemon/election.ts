import { linkSync, readdirSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { makePrivateDirectory, socketDirectory } from '../install/home.js';
import { codeOf, NexusError } from '../protocol/errors.js';
import { daemonSocket, latestGeneration } from '../transport/daemon-address.js';
import { dial, listen } from '../transport/sockets.js';

const MOST_ROUNDS = 100;

/**
 * Becomes the one daemon of a home and returns its socket's path, or finds that there is one already.
 * Removing a stale socket and listening again lets several racers win. A hard link to the next number
 * can be made only once, and the highest number is never removed.
 */
export async function standForElection(
  home: string,
  onConnection: (socket: Socket) => void,
): Promise<string | undefined> {
  const directory = makePrivateDirectory(join(home, 'run'));
  const candidate = join(socketDirectory(home), `candidate.${process.pid}`);
  const server = await listen(candidate, onConnection);
  try {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const latest = latestGeneration(home);
      if (await isListening(daemonSocket(home, latest))) return void server.close();
      const own = daemonSocket(home, latest + 1);
      // A candidate that slept may have taken a number that was already passed and removed.
      if (!tryLink(candidate, own) || latestGeneration(home) !== latest + 1) continue;
      const older = readdirSync(directory).filter((name) => Number(/^daemon\.(\d+)$/.exec(name)?.[1]) <= latest);
      for (const name of older) rmSync(join(directory, name), { force: true });
      return own;
    }
    throw new NexusError('daemon_unreachable', `Other daemons keep starting and ending in ${home}. Try again.`);
  } finally {
    rmSync(candidate, { force: true });
  }
}

async function isListening(path: string): Promise<boolean> {
  try {
    return Boolean((await dial(path))?.destroy());
  } catch (error) {
    // The backlog of a daemon that is frozen fills up, and one that is dying resets.
    if (codeOf(error) === 'ECONNRESET') return false;
    if (codeOf(error) === 'EAGAIN') return true;
    throw error;
  }
}

function tryLink(existing: string, name: string): boolean {
  try {
    linkSync(existing, name);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}
