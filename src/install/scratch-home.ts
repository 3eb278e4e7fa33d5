// A Nexus home for one command, which leaves with this process.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFamily } from '../system/family.js';
import { signal } from '../system/processes.js';
import { socketDirectory } from './home.js';

const KILL_MS = 2000;

export interface ScratchHome {
  home: string;
  /** Also kills whatever has it as NEXUS_HOME. */
  remove: () => void;
}

export function openScratchHome(prefix: string): ScratchHome {
  const home = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  // It is synchronous, since a reader that leaves early, as `head` does, also ends this process at once.
  const remove = (): void => {
    process.off('exit', remove);
    killAll(`NEXUS_HOME=${home}`);
    for (const path of [socketDirectory(home), home]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', remove);
  return { home, remove };
}

/** They are stopped first: a host has no marker, and is found only while its daemon lives. */
function killAll(marker: string): void {
  let found = findFamily([], marker);
  for (const { pid } of found) signal(pid, 'SIGSTOP');
  const deadline = performance.now() + KILL_MS;
  do for (const { pid } of (found = findFamily(found, marker))) signal(pid, 'SIGKILL');
  while (found.length > 0 && performance.now() < deadline);
}
