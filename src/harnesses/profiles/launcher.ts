import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findProgram, isShellScript } from '../../system/programs.js';
import { shellWords } from '../../system/shell-word.js';
import type { BridgeContext } from '../bridge.js';
import { placeOfName } from './argv.js';

/**
 * Gives a bridge one program that stands for the wrapper and its arguments, since an adapter can be given no more.
 * Its variables tell a sandbox where the harness has to write to reach its host.
 */
export function behindLauncher(context: BridgeContext, name: string, args: string[]): BridgeContext {
  const { scratch, program, env, cwd } = context;
  // Under the harness's own name it is another install of that, unless it is a script that may do more.
  const isNamesake = basename(program) === name;
  if (isNamesake && !isShellScript(program)) return context;
  const launcher = join(scratch, 'launcher');
  const places = [`NEXUS_SCRATCH=${scratch}`, `NEXUS_SOCKETS=${dirname(context.socketPath('any'))}`];
  const script = `#!/bin/sh\nexport ${shellWords(places)}\nexec ${shellWords([program, ...args])} "$@"\n`;
  writeFileSync(launcher, script, { mode: 0o700 });
  const wrapped = isNamesake ? undefined : findProgram(args[placeOfName(args, name)] ?? name, env, cwd);
  return { ...context, program: launcher, wrapped: wrapped ?? program };
}
