// What `harness add` knows of an agent, from a shipped manifest or from the registry.
import { readFileSync } from 'node:fs';
import { stringify } from 'smol-toml';
import { parse } from 'toml';
import type { AddedHarness, Download } from '../../protocol/adding.js';
import { manifest as schema, type Manifest } from '../../protocol/manifest.js';
import { splitPackage } from '../../protocol/packages.js';
import type { Environment } from '../../system/programs.js';
import { shippedManifests } from '../manifests/shipped.js';
import { BUILT_IN } from '../registry.js';
import type { Entry, Offer } from './entry.js';
import { seekKnownProgram, seekProgram, type Sought } from './on-path.js';
import { fingerprint } from './stamp.js';

export interface Recipe extends Pick<
  AddedHarness,
  'id' | 'name' | 'tested' | 'version' | 'headed' | 'headless' | 'args' | 'env'
> {
  source: 'shipped' | 'registry';
  registryIds: string[];
  /** For its stamp. */
  origin: string;
  /** The names of its programs, the main one first. */
  programs: string[];
  downloads: Download[];
  seek(program: string, env: Environment): Sought;
  /** Its manifest. `chosen` says what to run in place of a program's name. */
  write(chosen: Map<string, string>): string;
}

export const FROM_REGISTRY = 'registry';

export function shippedRecipes(): Recipe[] {
  return shippedManifests().map(({ id, file }) => shippedRecipe(id, readFileSync(file, 'utf8')));
}

export function shippedRecipe(id: string, text: string): Recipe {
  const manifest = schema.parse(parse(text));
  const { about, tested = null, command, headed } = manifest;
  const downloads = (about?.packages ?? []).map(({ npm, pypi, programs }): Download => {
    const { name, version = tested ?? '' } = splitPackage(npm ?? pypi ?? '');
    return { kind: npm ? 'npm' : 'pypi', package: name, version, programs };
  });
  const programs = [command.program, headed?.program, ...downloads.flatMap((each) => each.programs)];
  return {
    id,
    name: about?.name ?? id,
    source: 'shipped',
    tested: tested !== null,
    version: tested,
    headed: headed !== undefined,
    headless: command.program !== undefined,
    args: command.args,
    env: command.env,
    registryIds: about?.registry_ids ?? [],
    origin: fingerprint(text),
    programs: [...new Set(programs.filter((name) => name !== undefined))],
    downloads,
    seek: (program, env) =>
      seekKnownProgram(
        program,
        downloads.find((each) => each.programs.includes(program)),
        env,
      ),
    write: (chosen) => (chosen.size === 0 ? text : withPrograms(text, manifest, chosen)),
  };
}

/** Of the comments, only those at the top survive this. */
function withPrograms(text: string, { about }: Manifest, chosen: Map<string, string>): string {
  type Table = { program?: string; env?: Environment } | undefined;
  const tables = parse(text) as { command?: Table; headed?: Table };
  for (const table of [tables.command, tables.headed])
    if (table?.program) table.program = chosen.get(table.program) ?? table.program;
  for (const [variable, program] of Object.entries(about?.program_variables ?? {})) {
    const path = chosen.get(program);
    if (path) tables.command = { ...tables.command, env: { ...tables.command?.env, [variable]: path } };
  }
  return `${/^(#.*\n)*/.exec(text)?.[0]}\n${stringify(tables)}`;
}

export function registryRecipe({ id, name, version }: Entry, offer: Offer, shipped: Recipe[]): Recipe {
  const { args, env, download, names } = offer;
  const program = download?.programs[0] ?? names[0] ?? id;
  const heading = `# Untested: made from the ACP registry's entry ${id}, version ${version}.\n# Try it with: nexus harness check ${id}`;
  return {
    id,
    name,
    source: 'registry',
    tested: false,
    version,
    headed: false,
    headless: true,
    args,
    env,
    registryIds: [id],
    origin: FROM_REGISTRY,
    programs: [program],
    downloads: download ? [download] : [],
    seek: (_, shell) => seekProgram(offer, shell, agentPrograms(shipped)),
    write(chosen) {
      const command = { program: chosen.get(program) ?? program, args, ...(Object.keys(env).length > 0 && { env }) };
      return `${heading}\n\n${stringify({ command })}`;
    },
  };
}

export function agentPrograms(shipped: Recipe[]): string[] {
  return [...BUILT_IN.map(({ program }) => program), ...shipped.flatMap(({ id, programs }) => [id, ...programs])];
}
