// Decides where each of an agent's programs comes from. It changes nothing.
import { resolve } from 'node:path';
import untildify from 'untildify';
import type { AddedProgram } from '../../protocol/adding.js';
import { NexusError } from '../../protocol/errors.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { findDownloaded } from './downloads.js';
import { findOnPath } from './on-path.js';
import type { Recipe } from './recipes.js';

export interface Whereabouts {
  home: string;
  env: Environment;
  /** The user's choice for the main one. */
  program?: string;
  ignorePath?: boolean;
  /** The manifest that is there now. A download that it runs stays in use. */
  inUse?: string;
}

export function locate(recipe: Recipe, where: Whereabouts): { programs: AddedProgram[]; warnings: string[] } {
  const { home, env, program, ignorePath, inUse } = where;
  const warnings: string[] = [];
  const programs = recipe.programs.map((name, index): AddedProgram => {
    if (index === 0 && program !== undefined) return { name, path: given(program, env), from: 'given' };
    const download = recipe.downloads.find(({ programs }) => programs.includes(name));
    const downloaded = download && findDownloaded(home, download)?.paths[download.programs.indexOf(name)];
    if (!ignorePath && !(downloaded && inUse?.includes(downloaded))) {
      const sought = recipe.seek(name, env);
      if (sought.path || !downloaded) warnings.push(...sought.warnings);
      if (sought.path) return { name, path: sought.path, from: 'path' };
    }
    return downloaded ? { name, path: downloaded, from: 'download' } : { name, path: null, from: null };
  });
  return { programs, warnings };
}

function given(program: string, env: Environment): string {
  const path = program.includes('/') ? findProgram(resolve(untildify(program)), env) : findOnPath(program, env);
  if (path) return path;
  throw new NexusError('bad_usage', `The program ${JSON.stringify(program)} was not found, or is not executable.`);
}
