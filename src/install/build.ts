import { join } from 'node:path';

export interface Build {
  version: string;
  /** A hash of the sources. */
  id: string;
  /** When it was built: of two builds, the later one's daemon takes over. */
  at: number;
}

// The bundler fills these in.
declare const NEXUS_BUILD: Build;
declare const NEXUS_DIST: string;
// bin/load.cjs passes this to the bundles that it loads.
declare const NEXUS_LOADER: { saveCodeCache(): void; importFile(url: string): Promise<unknown> };

/** Raised when a daemon can no longer speak to the hosts of earlier builds. */
export const PROTOCOL_VERSION = 1;

export function currentBuild(): Build {
  return NEXUS_BUILD;
}

export function distPath(...parts: string[]): string {
  return join(NEXUS_DIST, ...parts);
}

/** The file that Node runs as the `nexus` command. */
export function nexusScript(): string {
  return distPath('..', 'bin', 'nexus.cjs');
}

/** The command line that runs one of our bundles in a process of its own. */
export function bundleCommand(node: string, bundle: 'daemon' | 'host', home: string): [string, ...string[]] {
  return [node, distPath('..', 'bin', 'run.cjs'), bundle, home];
}

/** The home that a process serves, if its command line is a host's. */
export function homeOfHost(commandLine: string): string | undefined {
  return /\/run\.cjs host (.+) r_[a-z0-9]+$/.exec(commandLine)?.[1];
}

/** Keeps the code compiled so far for the next process of this kind, without waiting for this one to exit. */
export function saveCodeCache(): void {
  NEXUS_LOADER.saveCodeCache();
}

/** Imports an ES module of dist/, which code from the cache cannot do for itself. */
export function importBundle(file: string): Promise<unknown> {
  return NEXUS_LOADER.importFile(process.getBuiltinModule('node:url').pathToFileURL(distPath(file)).href);
}
