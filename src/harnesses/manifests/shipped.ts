import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { distPath } from '../../install/build.js';

/** The tested manifests, which the build collects from `src/harnesses/<id>/manifest.toml`. */
export function shippedManifests(directory = distPath('manifests')): { id: string; file: string }[] {
  return readdirSync(directory)
    .sort()
    .map((name) => ({ id: basename(name, '.toml'), file: join(directory, name) }));
}
