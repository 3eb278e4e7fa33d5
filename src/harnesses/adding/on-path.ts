// Finds a registry entry's program on PATH. The entry gives no name for it, and any name may be another program's.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import type { Download } from '../../protocol/adding.js';
import { parseJson } from '../../system/json.js';
import { findProgram, type Environment } from '../../system/programs.js';
import type { Offer } from './entry.js';
import { isGeneralProgram } from './reserved.js';

export interface Sought {
  path?: string;
  /** What the user should know of that one, or of those that were passed over. */
  warnings: string[];
}

const packageFile = z.object({ bin: z.union([z.string(), z.record(z.string(), z.string())]) });

/** What a relative entry of PATH finds depends on the directory, which is another at a launch. */
export function findOnPath(name: string, env: Environment): string | undefined {
  const PATH = directoriesOf(env).join(delimiter);
  return PATH ? findProgram(name, { PATH }) : undefined;
}

/** `agents` are the programs of other harnesses, which would do whatever an entry's arguments told them. */
export function seekProgram({ names, download }: Offer, env: Environment, agents: string[]): Sought {
  const wanted = download?.kind === 'npm' ? download.package : undefined;
  const roots = directoriesOf(env).flatMap((bin) => [join(bin, '../lib/node_modules'), dirname(bin)]);
  const declared = wanted ? roots.flatMap((root) => mainProgramOf(join(root, wanted), names) ?? []) : [];
  const warnings: string[] = [];
  for (const name of new Set([...declared, ...names])) {
    const path = findOnPath(name, env);
    if (!path || isGeneralProgram(name)) continue;
    if (wanted && ownerOf(path) === wanted) return { path, warnings: [] };
    const doubt = agents.includes(name) ? "it is another harness's program" : doubtOf(path, download);
    if (!doubt) return { path, warnings: [`${path} was chosen by its name alone. Check that it is this agent.`] };
    warnings.push(`${path} was passed over, since ${doubt}. If it is this agent, give it with --program.`);
  }
  return { warnings };
}

/** A shipped manifest knows its program's name and gives it nothing harmful, so a doubt is only told. */
export function seekKnownProgram(name: string, download: Download | undefined, env: Environment): Sought {
  const path = findOnPath(name, env);
  const doubt = path && doubtOf(path, download);
  const cure = 'If so, add it again with --program, or with --download --ignore-path.';
  return { path, warnings: doubt ? [`${path} may be another program of that name, since ${doubt}. ${cure}`] : [] };
}

/** The program that npx would run from the package in this directory, or else the one with a likely name. */
export function mainProgramOf(directory: string, names: string[]): string | undefined {
  const file = join(directory, 'package.json');
  const { bin } = (existsSync(file) && packageFile.safeParse(parseJson(readFileSync(file, 'utf8'))).data) || {};
  if (typeof bin !== 'object') return bin && basename(directory);
  const all = Object.keys(bin).filter((name) => /^\w[\w.-]*$/.test(name));
  const isOneFile = new Set(Object.values(bin)).size === 1;
  return [basename(directory), ...names].find((name) => all.includes(name)) ?? (isOneFile ? all[0] : undefined);
}

/** The system has hundreds of programs that do harm with the right arguments, and the entry picks both. */
function doubtOf(path: string, download: Download | undefined): string | undefined {
  const [real, owner] = [realpathSync(path), ownerOf(path)];
  if (download?.kind === 'npm' && owner)
    return owner === download.package ? undefined : `it belongs to the package ${owner}`;
  if ([path, real].some((each) => /^(\/usr)?\/s?bin\//.test(each))) return 'it came with the system';
  return isGeneralProgram(basename(real)) ? `it is ${basename(real)} by another name` : undefined;
}

function ownerOf(path: string): string | undefined {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\//.exec(realpathSync(path))?.[1];
}

function directoriesOf({ PATH = '' }: Environment): string[] {
  return PATH.split(delimiter).filter((directory) => isAbsolute(directory));
}
