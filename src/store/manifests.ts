import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import untildify from 'untildify';
import { manifest, type Manifest } from '../protocol/manifest.js';
import { fillIn } from '../protocol/placeholders.js';
import { mapValues } from '../system/environment.js';
import type { Environment } from '../system/programs.js';
import { didYouMean } from '../text/suggest.js';
import { pathFromFile, readTomlFile } from './toml-file.js';

/** A manifest with its paths made absolute. It may extend one of `builtIn`. */
export function readManifest(file: string, builtIn: readonly { id: string }[]): Manifest {
  const ids = builtIn.map(({ id }) => id);
  const schema = manifest.check(({ value, issues }) => {
    const message = value.extends !== undefined && faultOfBase(file, value.extends.toLowerCase(), ids);
    if (message) issues.push({ code: 'custom', path: ['extends'], input: value.extends, message });
  });
  const { extends: base, command, tools, headed, ...rest } = readTomlFile(file, schema);
  const { program, args, harness_args, cwd, env } = command;
  // A plain manifest's program may be ssh or docker, where "$HOME" and a variable's "~" are another home.
  const inArgument = (text: string): string => (base || text.startsWith('~') ? withHome(text) : text);
  const inVariable = (text: string): string => (base ? withHome(text) : text);
  const asProgram = (name?: string): string | undefined =>
    name?.includes('/') ? pathFromFile(file, withHome(name)) : name;
  const inTemplate = (text: string): string => fillIn(inArgument(text), { here: dirname(file) });
  const templates = <Table extends { args: string[]; env: Environment }>(table: Table): Table => ({
    ...table,
    args: table.args.map(inTemplate),
    env: mapValues(table.env, inTemplate),
  });
  const [side, ...sideArgs] = headed?.side.map(inTemplate) ?? [];
  return {
    ...rest,
    extends: base?.toLowerCase(),
    command: {
      ...command,
      program: asProgram(program),
      args: args.map(inArgument),
      harness_args: harness_args?.map(withHome),
      cwd: cwd && pathFromFile(file, withHome(cwd)),
      env: mapValues(env, inVariable),
    },
    tools: tools && templates(tools),
    headed: headed && {
      ...templates(headed),
      program: asProgram(headed.program && inTemplate(headed.program)),
      side: side === undefined ? [] : [side.startsWith('.') ? pathFromFile(file, side) : side, ...sideArgs],
    },
  };
}

/** No shell reads a manifest, and people still expect the home directory to work in it. */
function withHome(text: string): string {
  return text.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => untildify('~'));
}

function faultOfBase(file: string, base: string, ids: string[]): string | undefined {
  if (ids.includes(base)) return undefined;
  const choices = `Give one of ${ids.join(', ')}`;
  const other = listManifestFiles(dirname(file)).find(({ id }) => id === base);
  if (!other) return `${JSON.stringify(base)} is no built-in harness.${didYouMean(base, ids)} ${choices}`;
  return basename(other.file) === basename(file)
    ? `a profile cannot extend itself. ${choices}`
    : `${base} is a manifest, and only a built-in harness can be extended. ${choices}, and copy the rest from ${other.file}`;
}

/** The manifest files of a directory, with the id that each name gives. Editors' swap and lock files are left out. */
export function listManifestFiles(directory: string): { id: string; file: string }[] {
  const names = existsSync(directory) ? readdirSync(directory).sort() : [];
  return names
    .filter((name) => /^[^.#~].*\.toml$/i.test(name))
    .map((name) => ({ id: name.slice(0, -'.toml'.length).toLowerCase(), file: join(directory, name) }));
}
