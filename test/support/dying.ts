import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as Api from '../../src/client/index.js';
import { installCopy } from './install-copy.js';
import type { World } from './world.js';

/** A client whose daemons die as dies-at-write.cjs says, once a number is written to `trigger`. Use no other client. */
export async function dyingClient(world: World) {
  const trigger = join(world.root, 'dies-at-write');
  const dying = readFileSync(join(import.meta.dirname, 'dies-at-write.cjs'), 'utf8');
  const { root, preload } = installCopy(world);
  preload(`process.env.DIES_AT_WRITE = ${JSON.stringify(trigger)}; ${dying}`);
  const { Nexus } = (await import(join(root, 'dist/client.js'))) as typeof Api;
  return { nexus: new Nexus({ env: world.env }), trigger };
}
