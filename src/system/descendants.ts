import type { ProcessEntry } from './processes.js';

/** The pids of a process's children, their children and so on. */
export function descendants(root: number, all: ProcessEntry[]): number[] {
  const family = new Set([root]);
  for (const member of family) for (const { pid, parent } of all) if (parent === member) family.add(pid);
  return [...family].slice(1);
}
