import { isOlder } from '../../system/programs.js';
import { presentManifest } from './manifest-file.js';
import type { Recipe } from './recipes.js';
import { readStamp } from './stamp.js';

/** Whether the user's manifest of this id, which was tested with that version, is behind the one that Nexus ships. */
export function isOutdated(home: string, ours: Recipe, tested: string | null): boolean {
  const text = presentManifest(home, ours.id)?.text ?? '';
  if (tested && ours.version && tested !== ours.version) return isOlder(tested, ours.version);
  const origin = readStamp(text)?.origin;
  if (origin) return origin !== ours.origin;
  // One made by hand counts if it runs the same program, as the examples of earlier releases did.
  return !tested && ours.programs.some((program) => text.includes(`program = "${program}"`));
}
