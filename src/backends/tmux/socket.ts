import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { makePrivateDirectory } from '../../install/home.js';
import { commandLine } from '../../system/process-details.js';
import { isAlive, signal } from '../../system/processes.js';
import type { StoredPane } from './place.js';

const RETURN_MS = 2000;
const CHECK_MS = 20;

/** A cleaner of /tmp may delete the socket of a living server. At SIGUSR1, tmux makes it again. */
export async function restoreSocket(at: Pick<StoredPane, 'socket' | 'server'> | undefined): Promise<void> {
  if (!at?.server || existsSync(at.socket) || !isAlive(at.server)) return;
  // The signal would end any other program.
  if (!/^(\S*\/)?tmux\b/.test(commandLine(at.server.pid))) return;
  makePrivateDirectory(dirname(at.socket));
  signal(at.server.pid, 'SIGUSR1');
  for (let waited = 0; waited < RETURN_MS && !existsSync(at.socket); waited += CHECK_MS) await delay(CHECK_MS);
}
