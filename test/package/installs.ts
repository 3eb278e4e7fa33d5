import { join } from 'node:path';
import { createWorld } from '../support/world.js';

/** A path in what install.sh has made. */
export function installed(...parts: string[]) {
  const { NEXUS_INSTALLS } = process.env;
  if (!NEXUS_INSTALLS) throw new Error('Nothing is installed yet. Run these tests with "npm run test:package".');
  return join(NEXUS_INSTALLS, ...parts);
}

const COMMANDS = { tarball: 'global/bin/nexus', 'git URL': 'local/node_modules/.bin/nexus' };

export const ROUTES = Object.keys(COMMANDS) as (keyof typeof COMMANDS)[];

/** A world for the current test, whose `nexus` is an installed one. */
export function installedWorld(route: keyof typeof COMMANDS) {
  const world = createWorld();
  world.nexusBin = installed(COMMANDS[route]);
  world.program('nexus', `exec '${world.nexusBin}' "$@"`);
  return world;
}
