// The file that `harness add` writes, and the one that may be there already.
import { lstatSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { listManifestFiles } from '../../store/manifests.js';

export interface Present {
  file: string;
  /** Empty for what is no file, such as a broken link. */
  text: string;
}

export function presentManifest(home: string, id: string): Present | undefined {
  const { file } = listManifestFiles(paths.manifests(home)).find((each) => each.id === id) ?? {};
  if (!file) return undefined;
  return { file, text: statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '' };
}

/** The old one is moved aside, so if it is a link, what that leads to stays as it is. */
export function saveManifest(
  home: string,
  id: string,
  text: string,
  old: Present | undefined,
): { file: string; backup: string | null } {
  const directory = makePrivateDirectory(paths.manifests(home));
  const [file, partial] = [join(directory, `${id}.toml`), join(directory, `.${id}.${process.pid}`)];
  const backup = old ? unusedName(`${old.file}.bak`) : null;
  try {
    writeFileSync(partial, text, { mode: 0o600, flush: true });
    if (old && backup) renameSync(old.file, backup);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
  return { file, backup };
}

function unusedName(path: string, number = 1): string {
  const name = number === 1 ? path : `${path}.${number}`;
  return lstatSync(name, { throwIfNoEntry: false }) ? unusedName(path, number + 1) : name;
}
