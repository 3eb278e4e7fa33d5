import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, type World } from './world.js';

/** A copy of the built package that the world's `nexus` runs from then on, and that a test may alter. */
export function installCopy(world: World) {
  const root = world.directory('install');
  for (const name of ['bin', 'dist', 'package.json', 'oclif.manifest.json']) {
    cpSync(join(REPOSITORY, name), join(root, name), { recursive: true });
  }
  symlinkSync(join(REPOSITORY, 'node_modules'), join(root, 'node_modules'));
  world.nexusBin = join(root, 'bin/nexus.cjs');

  /** Replaces a text throughout a bundle. */
  const patch = (bundle: string, from: string | RegExp, to: string) => {
    const file = join(root, 'dist', bundle);
    const code = readFileSync(file, 'utf8');
    const patched = code.replaceAll(from, () => to);
    if (patched === code) throw new Error(`${bundle} no longer holds ${String(from)}`);
    // The first line names the code cache.
    writeFileSync(file, patched.replace(/^\/\/.*/, '$&-patched'));
  };
  /** Runs code in the daemon and in each host before anything else. */
  const preload = (code: string) => {
    const file = join(root, 'bin/run.cjs');
    writeFileSync(file, `{${code}}\n${readFileSync(file, 'utf8')}`);
  };
  return { root, patch, preload };
}
