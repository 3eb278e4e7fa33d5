// A host outlives an upgrade, and its harness may load our hooks, plugins and MCP server at any time.
// So they are run from a copy under NEXUS_HOME, one for each build.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { currentBuild, distPath } from '../../install/build.js';
import { makePrivateDirectory, paths } from '../../install/home.js';

/** The directory of this build's copy, which is made at its first use. */
export function pinBuild(home: string): string {
  const pinned = join(paths.builds(home), currentBuild().id);
  if (existsSync(pinned)) return pinned;
  const source = distPath('runtime');
  const partial = `${pinned}.partial`;
  for (const entry of readdirSync(source, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    const copy = join(partial, relative(source, file));
    makePrivateDirectory(dirname(copy));
    writeFileSync(copy, readFileSync(file), { mode: statSync(file).mode & 0o700, flush: true });
  }
  renameSync(partial, pinned);
  return pinned;
}

/** Deletes the copies and code caches of builds that nothing runs any more. */
export function pruneBuilds(home: string, inUse: string[]): void {
  const kept = [currentBuild().id, ...inUse];
  for (const directory of [paths.builds(home), join(home, 'cache')].filter(existsSync)) {
    const stale = readdirSync(directory).filter((name) => !kept.some((id) => name.startsWith(id)));
    for (const name of stale) rmSync(join(directory, name), { recursive: true, force: true });
  }
}
