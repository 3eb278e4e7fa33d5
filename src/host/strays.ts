import type { BridgeEvent } from '../harnesses/bridge.js';
import { findFamily, type SharedTest } from '../system/family.js';
import { startedAfterMs, streamsOf } from '../system/process-habits.js';
import { identify, type ProcessId } from '../system/processes.js';

const ENDS_THE_START: BridgeEvent['type'][] = ['ready', 'turn_start', 'input', 'confirmed'];

/**
 * Tells what an agent's work has left running from what its harness needs for itself, and looks only when asked.
 * What came up with the harness would come up again at a wake. A later process is the harness's only if it still has
 * its parent and serves it, as MCP and language servers do.
 */
export class Strays {
  /** How long the host had run when the harness could first do work. */
  #startMs = Infinity;

  constructor(private readonly family: { roots: () => ProcessId[]; marker: string; isShared: SharedTest }) {}

  follow({ type }: BridgeEvent): void {
    if (ENDS_THE_START.includes(type)) this.#startMs = Math.min(this.#startMs, process.uptime() * 1000);
  }

  get any(): boolean {
    const { roots, marker, isShared } = this.family;
    const family = findFamily(roots(), marker, isShared);
    const pids = new Set(family.map(({ pid }) => pid));
    const host = identify(process.pid);
    return family
      .filter((each) => each.parent !== process.pid && !(host && startedAfterMs(each, host) <= this.#startMs))
      .some(({ pid, parent }) => !pids.has(parent) || !serves(pid, parent));
  }
}

/** A server talks over stdin and stdout, and a wrapper's program shares the wrapper's terminal. A job does neither. */
function serves(pid: number, parent: number): boolean {
  const [input, output] = streamsOf(pid);
  if (input === 'pipe') return output === 'pipe';
  return /^\/dev\/(pts|tty)/.test(input ?? '') && input === streamsOf(parent)[0];
}
