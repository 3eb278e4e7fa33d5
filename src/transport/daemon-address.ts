import { readdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { socketDirectory } from '../install/home.js';
import { codeOf } from '../protocol/errors.js';
import { dial } from './sockets.js';

/** Each daemon of a home listens at the next number. Only the highest can be alive. */
export function daemonSocket(home: string, generation: number): string {
  return join(socketDirectory(home), `daemon.${generation}`);
}

/** 0 before the first daemon. */
export function latestGeneration(home: string): number {
  try {
    const names = readdirSync(join(home, 'run'));
    return Math.max(0, ...names.map((name) => Number(/^daemon\.(\d+)$/.exec(name)?.[1] ?? 0)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return 0;
    throw error;
  }
}

export async function dialDaemon(home: string): Promise<Socket | undefined> {
  const generation = latestGeneration(home);
  return generation === 0 ? undefined : dial(daemonSocket(home, generation));
}
