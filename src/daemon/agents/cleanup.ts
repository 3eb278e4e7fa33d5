// What a dead runtime leaves: processes, sockets, a pane, notes.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { runtimeMarker, type Note } from '../../protocol/host-api.js';
import type { Descriptor } from '../../protocol/stored.js';
import { readNotes, runtimeDirectory } from '../../store/notes.js';
import { isAlive, type ProcessId } from '../../system/processes.js';
import { sweep } from '../../system/sweep.js';

const CHECK_MS = 5;

type Runtime = NonNullable<Descriptor['runtime']>;

/** Whether the process ended in time. It is not our child, so there is no event for that. */
export async function hasEnded(process: ProcessId, withinMs: number): Promise<boolean> {
  for (let waited = 0; isAlive(process); waited += CHECK_MS) {
    if (waited >= withinMs) return false;
    await delay(CHECK_MS);
  }
  return true;
}

/** Ends the host and all that it started, and returns its last notes. */
export async function endProcesses(home: string, sessionId: string, runtime: Runtime): Promise<Note | undefined> {
  const directory = runtimeDirectory(home, sessionId, runtime.id);
  await sweep([runtime.host, ...(readNotes(directory)?.children ?? [])], runtimeMarker(runtime.id));
  return readNotes(directory);
}

export function removeFiles(home: string, sessionId: string, runtime: Runtime): void {
  const sockets = join(home, 'run');
  for (const name of readdirSync(sockets))
    if (name.startsWith(runtime.id)) rmSync(join(sockets, name), { force: true });
  rmSync(runtimeDirectory(home, sessionId, runtime.id), { recursive: true, force: true });
}
