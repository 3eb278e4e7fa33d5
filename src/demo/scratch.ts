// The demo's home, which leaves with this process however that ends.
import { mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { distPath } from '../install/build.js';
import { makePrivateDirectory, paths, socketDirectory } from '../install/home.js';
import { findFamily } from '../system/family.js';
import { signal } from '../system/processes.js';
import type { Environment } from '../system/programs.js';

const KILL_MS = 2000;

export interface Scratch {
  home: string;
  /** Of the user's, it has only the PATH. */
  env: Environment;
  remove: () => void;
}

export function openScratch(): Scratch {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => process.exit(128 + constants.signals[name]));
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'nexus-demo-')));
  // It is synchronous, since a reader that leaves early, as `head` does, also ends this process at once.
  const remove = (): void => {
    process.off('exit', remove);
    killAll(`NEXUS_HOME=${home}`);
    for (const path of [socketDirectory(home), home]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', remove);

  const command = `program = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(distPath('demo-agent.cjs'))}]`;
  writeFileSync(join(makePrivateDirectory(paths.manifests(home)), 'scripted.toml'), `[command]\n${command}\n`);
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.com\n');
  // A version manager's own `node` would look for its files in the HOME.
  const bin = makePrivateDirectory(join(home, 'bin'));
  symlinkSync(process.execPath, join(bin, 'node'));
  const PATH = [bin, process.env.PATH].filter(Boolean).join(delimiter);
  return { home, env: { PATH, HOME: home, NEXUS_HOME: home, TMUX_TMPDIR: home, GIT_CONFIG_NOSYSTEM: '1' }, remove };
}

/** They are stopped first: a host has no marker, and is found only while its daemon lives. */
function killAll(marker: string): void {
  let found = findFamily([], marker);
  for (const { pid } of found) signal(pid, 'SIGSTOP');
  const deadline = performance.now() + KILL_MS;
  do for (const { pid } of (found = findFamily(found, marker))) signal(pid, 'SIGKILL');
  while (found.length > 0 && performance.now() < deadline);
}
