import { setTimeout as delay } from 'node:timers/promises';
import { findFamily, type SharedTest } from './family.js';
import { isAlive, signal, type ProcessId } from './processes.js';

const GRACE_MS = 3000;
/** How long a process may outlive SIGKILL: it is another user's, or stuck in the kernel. */
const KILL_MS = 2000;
const CHECK_MS = 10;

/** Ends the given processes and their family, and returns those that could not be ended. */
export async function sweep(roots: ProcessId[], marker: string, isShared?: SharedTest): Promise<ProcessId[]> {
  let found = findFamily(roots, marker, isShared);
  const graceEnds = performance.now() + GRACE_MS;
  let deadline = Infinity;
  while (found.length > 0 && performance.now() < deadline) {
    const polite = performance.now() < graceEnds;
    // It counts from the first SIGKILL, so that a sweep which was itself held up still sends one.
    if (!polite) deadline = Math.min(deadline, performance.now() + KILL_MS);
    for (const { pid } of found) {
      signal(pid, polite ? 'SIGTERM' : 'SIGKILL');
      signal(pid, 'SIGCONT');
    }
    // Only a parent is told of an exit, so the others have to be looked at.
    do await delay(CHECK_MS);
    while (found.some(isAlive) && performance.now() < (polite ? graceEnds : deadline));
    found = findFamily(found, marker, isShared);
  }
  return found.map(({ pid, started }) => ({ pid, started }));
}

/** Whether the process ended in time. It is not our child, so there is no event for that. */
export async function hasEnded(process: ProcessId, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (isAlive(process)) {
    if (performance.now() > deadline) return false;
    await delay(CHECK_MS / 2);
  }
  return true;
}
