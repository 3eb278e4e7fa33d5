import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { paths } from '../../../src/install/home.js';
import { REPOSITORY, type World } from '../../support/world.js';
import { type Rig, VENDORS } from './rig.js';

export const shippedManifest = (id: string) => join(REPOSITORY, 'src/harnesses', id, 'manifest.toml');

/** Gives the world a shipped manifest, and puts those programs on its PATH with the newer Node that they need. */
export function installManifest(world: World, id: string, ...programs: string[]) {
  world.write(join(paths.manifests(world.nexusHome), `${id}.toml`), readFileSync(shippedManifest(id)));
  const directories = ['runtimes/bin', 'manifests/node_modules/.bin', 'manifests/python/bin'];
  const path = quote([directories.map((directory) => join(VENDORS, directory)).join(':')]);
  for (const program of programs) world.program(program, `PATH=${path}:$PATH exec ${program} "$@"`);
}

/** For a manifest with no `[headed]`. */
export const NO_TUI: Rig['tui'] = { ready: /(?!)/, approval: /(?!)/, approveKeys: [], clear: '' };
