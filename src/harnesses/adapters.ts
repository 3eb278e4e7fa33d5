import { join } from 'node:path';
import { paths } from '../install/home.js';
import { findProgram, type Environment } from '../system/programs.js';
import type { Adapter } from './harness.js';

/** Where `nexus harness setup` installs a harness's adapter. */
export function adapterDirectory(home: string, harnessId: string): string {
  return join(paths.adapters(home), harnessId);
}

/** One on PATH is used as it is. */
export function findAdapter(
  home: string,
  harnessId: string,
  { program }: Adapter,
  env: Environment,
): string | undefined {
  return (
    findProgram(program, env) ??
    findProgram(program, { PATH: join(adapterDirectory(home, harnessId), 'node_modules/.bin') })
  );
}
