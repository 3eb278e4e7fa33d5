import { setTimeout as delay } from 'node:timers/promises';
import { isAlive, listProcesses, pidsWithVariable, signal, type ProcessEntry, type ProcessId } from './processes.js';

const GRACE_MS = 3000;
const CHECK_MS = 10;

/**
 * Ends the given processes and all that they started, and returns once they are gone.
 * Harnesses run tools in sessions of their own, so both the process tree and an inherited marker are followed.
 */
export async function sweep(roots: ProcessId[], marker: string): Promise<void> {
  let found = findFamily(roots, marker);
  const deadline = performance.now() + GRACE_MS;
  while (found.length > 0) {
    const polite = performance.now() < deadline;
    for (const { pid } of found) {
      signal(pid, polite ? 'SIGTERM' : 'SIGKILL');
      signal(pid, 'SIGCONT');
    }
    // Only a parent is told of an exit, so the others have to be looked at.
    do await delay(CHECK_MS);
    while (found.some(isAlive) && performance.now() < deadline);
    found = findFamily(found, marker);
  }
}

function findFamily(roots: ProcessId[], marker: string): ProcessEntry[] {
  const marked = new Set(pidsWithVariable(marker));
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const isRoot = ({ pid, started }: ProcessId): boolean =>
    marked.has(pid) || roots.some((root) => root.pid === pid && root.started === started);
  const family = new Set(all.filter(isRoot));
  for (const member of family) {
    for (const entry of all) if (entry.parent === member.pid || entry.group === member.pid) family.add(entry);
  }
  return [...family];
}
