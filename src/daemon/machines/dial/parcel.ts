// This very package as one piece, for `--install`. entry/unpack.ts opens it.
import { readdir, readFile, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { existsSync } from 'node:fs';
import { distPath } from '../../../install/build.js';
import type { PackedFile } from '../../../install/copy.js';
import { NexusError } from '../../../protocol/errors.js';
import type { Unpacking } from './script.js';

const OWN = ['package.json', 'oclif.manifest.json', 'bin', 'dist', 'docs', 'examples', 'schemas'];
/** What the bundles leave out. node-pty comes built for each system and CPU that Nexus runs on. */
const DEPENDENCIES: Record<string, string[]> = {
  'node-pty': ['package.json', 'LICENSE', 'lib', 'prebuilds'],
  '@xterm/headless': ['package.json', 'lib-headless'],
  '@xterm/addon-serialize': ['package.json', 'LICENSE', 'lib'],
  '@xterm/addon-unicode11': ['package.json', 'LICENSE', 'lib'],
};
const UNUSED = /\.map$|\/win32-/;
const PIECE_BYTES = 64 * 1024;

export interface Parcel {
  unpacking: Unpacking;
  data: Buffer;
}

export async function packSelf(): Promise<Parcel> {
  const parts = await Promise.all([
    ...OWN.map((part) => filesOf(distPath('..'), part, '')),
    ...Object.entries(DEPENDENCIES).flatMap(([name, wanted]) =>
      wanted.map(async (part) => filesOf(folderOf(name), part, join('node_modules', name))),
    ),
  ]);
  const data = await promisify(gzip)(JSON.stringify(parts.flat()));
  return { data, unpacking: { program: await readFile(distPath('unpack.cjs'), 'utf8'), bytes: data.length } };
}

/** Piece by piece, so that a slow network can be told from a dead one. */
export function sendParcel(data: Buffer, output: Writable, onProgress: () => void, from = 0): void {
  output.write(data.subarray(from, from + PIECE_BYTES), (error) => {
    if (error || from + PIECE_BYTES >= data.length) return;
    onProgress();
    sendParcel(data, output, onProgress, from + PIECE_BYTES);
  });
}

function folderOf(dependency: string): string {
  const places = createRequire(distPath('daemon.cjs')).resolve.paths(dependency) ?? [];
  const folder = places.map((place) => join(place, dependency)).find((each) => existsSync(each));
  if (folder) return folder;
  throw new NexusError('not_possible', `This install of Nexus lacks ${dependency}. Install Nexus here again.`);
}

async function filesOf(root: string, part: string, under: string): Promise<PackedFile[]> {
  const path = join(root, part);
  if (UNUSED.test(`/${part}`) || !existsSync(path)) return [];
  const stats = await stat(path);
  if (stats.isFile()) {
    // npm does not keep the mode of node-pty's helper for macOS.
    const isProgram = (stats.mode & 0o100) !== 0 || part.endsWith('/spawn-helper');
    return [{ path: join(under, part), isProgram, base64: await readFile(path, 'base64') }];
  }
  const inside = (await readdir(path)).map((name) => filesOf(root, join(part, name), under));
  return (await Promise.all(inside)).flat();
}
