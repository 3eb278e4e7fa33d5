import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { runtimeSocket } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import type { RunningPlace } from '../../protocol/place.js';
import { dial } from '../../transport/sockets.js';

const OPEN_MS = 10_000;
const REDIAL_MS = 20;

export function viewerSocket({ home, runtimeId }: RunningPlace): string {
  return runtimeSocket(home, runtimeId, 'view');
}

export async function dialTerminal(running: RunningPlace): Promise<Socket> {
  const { home, runtimeId, label } = running;
  // A host that has just started takes a moment to open its terminal.
  for (let waited = 0; waited < OPEN_MS; waited += REDIAL_MS) {
    const socket = await dial(viewerSocket(running));
    if (socket) return socket;
    const host = await dial(runtimeSocket(home, runtimeId, 'host'));
    if (!host) throw new NexusError('not_possible', `${label} has just ended. Run "nexus show ${label}" to see why.`);
    host.destroy();
    await delay(REDIAL_MS);
  }
  throw new NexusError(
    'not_possible',
    `The Nexus process of ${label} opens no terminal. Replace it with "nexus restart ${label}".`,
  );
}
