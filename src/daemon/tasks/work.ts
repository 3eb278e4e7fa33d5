// An author's files, on whichever machine they are. Each commit that is named here is in the user's own repository.
import { withMarkers } from '../landing/fitness.js';
import type { Bounds, Workplace } from '../landing/workplace.js';
import { pinWork, type Pinnable, type Pinned } from './pins.js';

/** The files in conflict, and those of them that have markers. */
export interface Merged {
  files: string[];
  marked: string[];
}

export interface Work {
  /** A commit of the files as they are. Undefined if there are none. */
  snapshot(): Promise<string | undefined>;
  /** Makes a submission of them. Throws if there is nothing fit to land. */
  pin(): Promise<Pinned>;
  /** Begins a merge of `onto`, which stands for that tip of the target, and leaves it open. */
  merge(onto: string, tip: string): Promise<Merged>;
}

export function workIn(workplace: Workplace, task: Pinnable): Work {
  return {
    snapshot: () => workplace.snapshot(),
    pin: () => pinWork(workplace, task),
    merge: (onto) => beginMerge(workplace, onto, task),
  };
}

export async function beginMerge(workplace: Workplace, onto: string, bounds: Bounds): Promise<Merged> {
  const files = await workplace.startMerge(onto, bounds);
  return { files, marked: await withMarkers(workplace.git, files) };
}
