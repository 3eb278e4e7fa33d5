import type { BridgeEvent } from '../harnesses/bridge.js';
import { findFamily, type SharedTest } from '../system/family.js';
import { isSame, type ProcessId } from '../system/processes.js';

/** Tells what an agent's work has left running from what its harness needs for itself. */
export class Strays {
  #own?: ProcessId[];

  constructor(private readonly family: { roots: () => ProcessId[]; marker: string; isShared: SharedTest }) {}

  follow({ type }: BridgeEvent): void {
    if (type === 'tool_start') this.#own ??= this.#find();
  }

  get any(): boolean {
    return this.#own !== undefined && this.#find().some((each) => !this.#own?.some((own) => isSame(each, own)));
  }

  #find(): ProcessId[] {
    const { roots, marker, isShared } = this.family;
    return findFamily(roots(), marker, isShared);
  }
}
