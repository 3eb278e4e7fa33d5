// `<NEXUS_HOME>/programs/`: a directory for each download. A Python environment cannot be moved, so each is made in
// its final place, and is whole once it has its receipt.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { makePrivateDirectory, paths } from '../../install/home.js';
import type { Download } from '../../protocol/adding.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { replaceFile } from '../../store/durable.js';
import { parseJson } from '../../system/json.js';
import { identify } from '../../system/processes.js';
import { describeDownload, specOf } from '../../text/downloads.js';
import { install, type Installing } from './installers.js';

export interface Downloaded {
  directory: string;
  /** One for each of the download's `programs`. */
  paths: string[];
}

const RECEIPT = 'nexus-receipt.json';
const receipt = z.object({ download: z.unknown(), paths: z.array(z.string()) });

export function findDownloaded(home: string, download: Download): Downloaded | undefined {
  return directoriesOf(home)
    .flatMap((directory) => {
      const file = join(directory, RECEIPT);
      const found = existsSync(file) && receipt.safeParse(parseJson(readFileSync(file, 'utf8'))).data;
      if (!found || !isDeepStrictEqual(found.download, download)) return [];
      return { directory, paths: found.paths.map((path) => join(directory, path)) };
    })
    .find((found) => found.paths.every((path) => existsSync(path)));
}

export async function fetchDownload(
  home: string,
  id: string,
  download: Download,
  how: Installing,
): Promise<Downloaded> {
  for (const directory of directoriesOf(home).filter(isAbandoned)) discard(directory);
  const directory = mkdtempSync(join(makePrivateDirectory(paths.programs(home)), `${id}.${process.pid}.`));
  how.onProgress?.(`Downloading ${describeDownload(download)}…`);
  try {
    const found = await install(download, directory, how);
    how.signal?.throwIfAborted();
    replaceFile(join(directory, RECEIPT), [JSON.stringify({ download, paths: found })]);
    return { directory, paths: found.map((path) => join(directory, path)) };
  } catch (error) {
    discard(directory);
    how.signal?.throwIfAborted();
    const why = messageOf(error).replace(/[^\n]$/, '$&. ');
    const what = download.kind === 'archive' ? download.url : specOf(download);
    throw new NexusError('not_possible', `Cannot install ${what}: ${why}Nothing was added.`);
  }
}

export function discard(directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
}

/** Left by a command that was killed. */
function isAbandoned(directory: string): boolean {
  const pid = /\.(\d+)\.\w{6}$/.exec(directory)?.[1];
  return pid !== undefined && !existsSync(join(directory, RECEIPT)) && !identify(Number(pid));
}

function directoriesOf(home: string): string[] {
  const root = paths.programs(home);
  return (existsSync(root) ? readdirSync(root).sort() : []).map((name) => join(root, name));
}
