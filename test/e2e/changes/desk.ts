import { join } from 'node:path';
import { ACP_AGENT, STAND_IN_MANIFEST } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';

/** Adds the harness `heir`, which follows this script whatever it is told, since a brief quotes directives. */
export function installHeir(world: World, script = '[[say taken over]]') {
  const env = `env = { STAND_IN_SCRIPT = ${JSON.stringify(world.write('heir-script', script))} }`;
  world.write(join(world.nexusHome, 'harnesses/heir.toml'), `${STAND_IN_MANIFEST}${env}\n`);
}

/** Adds the harness `picky`: the stand-in, unless its last argument is `--bad`. */
export function installPicky(world: World) {
  const check = 'case "$*" in *--bad) echo "No such flag: --bad" >&2; exit 2;; esac';
  const program = world.program('picky', `${check}\nexec '${process.execPath}' '${ACP_AGENT}' "$@"`);
  world.write(join(world.nexusHome, 'harnesses/picky.toml'), `[command]\nprogram = ${JSON.stringify(program)}\n`);
}

export async function harnessesIn(world: World) {
  return (await world.agentProcesses()).filter(({ args }) => args.includes(ACP_AGENT));
}
