import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import untildify from 'untildify';
import { manifest, type Manifest } from '../protocol/manifest.js';
import { pathFromFile, readTomlFile } from './toml-file.js';

/** A manifest with its paths made absolute. */
export function readManifest(file: string): Manifest {
  const { command, limits } = readTomlFile(file, manifest);
  const program = command.program.includes('/') ? pathFromFile(file, command.program) : command.program;
  // No shell reads the arguments, and people still expect `~/` in them to work.
  const args = command.args.map((arg) => (arg.startsWith('~/') ? untildify(arg) : arg));
  return { command: { ...command, program, args, cwd: command.cwd && pathFromFile(file, command.cwd) }, limits };
}

/** The manifest files of a directory, with the id that each name gives. Editors' swap and lock files are left out. */
export function listManifestFiles(directory: string): { id: string; file: string }[] {
  const names = existsSync(directory) ? readdirSync(directory).sort() : [];
  return names
    .filter((name) => /^[^.#~].*\.toml$/i.test(name))
    .map((name) => ({ id: name.slice(0, -'.toml'.length).toLowerCase(), file: join(directory, name) }));
}
