import { readFileSync } from 'node:fs';

/** How a process names itself to another. In a sandbox its pid is not the one that others see, but its start is. */
export interface ProcessClaim {
  pid: number;
  /** Clock ticks from boot to its start. Only Linux has them. */
  ticks?: string;
}

export function ownProcess(): ProcessClaim {
  try {
    const stat = readFileSync('/proc/self/stat', 'utf8');
    return { pid: Number.parseInt(stat), ticks: stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19] };
  } catch {
    return { pid: process.pid };
  }
}

/** Undefined if it has been deleted. */
export function ownDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}
