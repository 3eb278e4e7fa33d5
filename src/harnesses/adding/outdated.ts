import { readFileSync } from 'node:fs';
import { isOlder } from '../../system/programs.js';
import { shippedManifests } from '../manifests/shipped.js';
import { presentManifest } from './manifest-file.js';
import { shippedRecipe } from './recipes.js';
import { readStamp } from './stamp.js';

/** Whether the user's manifest of this id, which was tested with that version, is behind the one that Nexus ships. */
export function isOutdated(home: string, id: string, tested: string | null): boolean {
  const { file } = shippedManifests().find((each) => each.id === id) ?? {};
  const present = presentManifest(home, id);
  if (!file || !present) return false;
  const ours = shippedRecipe(id, readFileSync(file, 'utf8'));
  if (tested && ours.version && tested !== ours.version) return isOlder(tested, ours.version);
  const origin = readStamp(present.text)?.origin;
  return origin !== undefined && origin !== ours.origin;
}
