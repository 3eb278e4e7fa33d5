// The demo's home, which leaves with this process however that ends.
import { symlinkSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { distPath } from '../install/build.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { openScratchHome } from '../install/scratch-home.js';
import type { Environment } from '../system/programs.js';

export interface Scratch {
  home: string;
  /** Of the user's, it has only the PATH. */
  env: Environment;
  remove: () => void;
}

export function openScratch(): Scratch {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => process.exit(128 + constants.signals[name]));
  const { home, remove } = openScratchHome('nexus-demo-');

  const command = `program = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(distPath('demo-agent.cjs'))}]`;
  writeFileSync(join(makePrivateDirectory(paths.manifests(home)), 'scripted.toml'), `[command]\n${command}\n`);
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.com\n');
  // A version manager's own `node` would look for its files in the HOME.
  const bin = makePrivateDirectory(join(home, 'bin'));
  symlinkSync(process.execPath, join(bin, 'node'));
  const PATH = [bin, process.env.PATH].filter(Boolean).join(delimiter);
  return { home, env: { PATH, HOME: home, NEXUS_HOME: home, TMUX_TMPDIR: home, GIT_CONFIG_NOSYSTEM: '1' }, remove };
}
