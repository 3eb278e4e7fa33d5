// The copy of Nexus that `machine add --install` puts on another machine. It is no part of any NEXUS_HOME.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord } from '../system/shell-word.js';

/** Under the user's home. It holds `package/`, and `bin/nexus` to run that. */
export const COPY_FOLDER = '.local/share/nexus';

export interface PackedFile {
  path: string;
  isProgram: boolean;
  base64: string;
}

/** The directory with the `nexus` of this package, if the package is such a copy. */
export function commandsOfCopy(root: string): string | undefined {
  const bin = join(root, '..', 'bin');
  return existsSync(join(root, '.copied')) ? bin : undefined;
}

/** The earlier copy stays until this one is whole. */
export function putInPlace(folder: string, files: PackedFile[]): void {
  const [root, work] = [join(folder, 'package'), join(folder, `partial.${process.pid}`)];
  const write = (path: string, content: string | Buffer, isProgram = false): void => {
    mkdirSync(dirname(join(work, path)), { recursive: true });
    writeFileSync(join(work, path), content, { mode: isProgram ? 0o755 : 0o644 });
  };
  mkdirSync(join(folder, 'bin'), { recursive: true });
  for (const name of readdirSync(folder).filter(isAbandoned)) rmSync(join(folder, name), { recursive: true });
  try {
    for (const { path, base64, isProgram } of files) write(join('new', path), Buffer.from(base64, 'base64'), isProgram);
    write('new/.copied', '');
    write('nexus', launcher(root), true);
    if (existsSync(root)) renameSync(root, join(work, 'old'));
    renameSync(join(work, 'new'), root);
    renameSync(join(work, 'nexus'), join(folder, 'bin', 'nexus'));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

function launcher(root: string): string {
  return `#!/bin/sh
node=${shellWord(process.execPath)}
[ -x "$node" ] || node=node
exec "$node" ${shellWord(join(root, 'bin', 'nexus.cjs'))} "$@"
`;
}

function isAbandoned(name: string): boolean {
  const pid = Number(/^partial\.(\d+)$/.exec(name)?.[1]);
  if (!pid) return false;
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}
