// Unpacks a download by what it is, since its URL may say nothing.
import { createReadStream, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { execa } from 'execa';
import type { ReadEntry } from 'tar';
import { DOWNLOAD_LIMITS } from '../../protocol/adding.js';
import type { Environment } from '../../system/programs.js';
import { Members } from './members.js';
import { findOnPath } from './on-path.js';

type Pieces = AsyncIterable<Buffer>;

/** ELF, Mach-O in its two forms, and a script. */
const PROGRAM = /^(7f454c46|c[ef]faedfe|cafebabe|2321)/;
const GZIP = '1f8b';
/** What Node cannot decompress, by how it starts. */
const TOOLS = { '425a68': 'bzip2', fd377a585a00: 'xz', '28b52ffd': 'zstd' };

/** A download that is a program and no archive becomes `program`. */
export async function unpack(
  file: string,
  root: string,
  program: string,
  { env, signal }: { env: Environment; signal?: AbortSignal },
): Promise<void> {
  const start = (await buffer(createReadStream(file, { end: 7 }))).toString('hex');
  if (PROGRAM.test(start)) {
    mkdirSync(dirname(join(root, program)), { recursive: true, mode: 0o700 });
    return renameSync(file, join(root, program));
  }
  const { unpackedBytes, smallBytes, ratio } = DOWNLOAD_LIMITS;
  const members = new Members(root, Math.min(unpackedBytes, Math.max(smallBytes, ratio * statSync(file).size)));
  try {
    if (start.startsWith('504b')) await unzip(file, members, signal);
    else await untar(decompress(file, start, env), members, signal);
    members.finish();
  } finally {
    members.close();
  }
}

async function* decompress(file: string, start: string, env: Environment): Pieces {
  const [, tool] = Object.entries(TOOLS).find(([magic]) => start.startsWith(magic)) ?? [];
  if (!tool) {
    const raw = createReadStream(file);
    // The reader gets any error. With `compose`, one at the very end can go uncaught.
    yield* (start.startsWith(GZIP) ? pipeline(raw, createGunzip(), () => {}) : raw) as Pieces;
    return;
  }
  const program = findOnPath(tool, env);
  if (!program) throw new Error(`it takes ${tool} to unpack, which is not on PATH`);
  const child = execa(program, ['-dc'], { inputFile: file, buffer: false, stderr: 'ignore', reject: false });
  try {
    yield* child.stdout as Pieces;
    if ((await child).failed) throw new Error(`${tool} finds it damaged`);
  } finally {
    child.kill();
  }
}

async function untar(pieces: Pieces, members: Members, signal?: AbortSignal): Promise<void> {
  const { Parser } = await import('tar');
  // The parser calls back from within `write`, so what a member throws comes out there.
  const parser = new Parser({ strict: true, zstd: false, onReadEntry: (entry) => takeTarEntry(entry, members) });
  parser.on('error', ({ message }: Error) => {
    throw new Error(`it is no whole tar or zip archive, and no program (${message})`);
  });
  let [size, start, ended] = [0, '', false];
  // The parser would keep all that follows the last member.
  parser.on('eof', () => (ended = true));
  for await (const piece of pieces) {
    signal?.throwIfAborted();
    // Padding is in no member's size.
    members.checkSize((size += piece.length));
    if (start.length < 4) start += piece.toString('hex', 0, 2);
    // It would also undo a second gzip, out of sight of that count.
    if (start.startsWith(GZIP)) throw new Error('it is compressed twice');
    if (!ended) parser.write(piece);
  }
  parser.end();
}

function takeTarEntry(entry: ReadEntry, members: Members): void {
  const { type, path, size, mode = 0, linkpath = '' } = entry;
  if (type === 'Directory') members.directory(path);
  else if (type === 'SymbolicLink') members.symbolicLink(path, linkpath);
  else if (type === 'Link') members.hardLink(path, linkpath);
  else if (type === 'File' || type === 'OldFile' || type === 'ContiguousFile') {
    members.file(path, size, mode);
    entry.on('data', (piece) => members.write(piece));
  } else throw new Error(`its member ${JSON.stringify(path.slice(0, 200))} is no file, directory or link`);
  entry.resume();
}

/** The library fails a member that holds more than it declares. */
async function unzip(file: string, members: Members, signal?: AbortSignal): Promise<void> {
  const { openPromise } = await import('yauzl');
  const zip = await openPromise(file);
  for await (const entry of zip.eachEntry()) {
    const { fileName, uncompressedSize, externalFileAttributes } = entry;
    const mode = externalFileAttributes >>> 16;
    const read = (): Promise<Readable> => zip.openReadStreamPromise(entry);
    if (fileName.endsWith('/')) members.directory(fileName);
    else if ((mode & 0o170000) === 0o120000 && uncompressedSize < 4096)
      members.symbolicLink(fileName, await text(await read()));
    else {
      members.file(fileName, uncompressedSize, mode);
      for await (const piece of (await read()) as Pieces) {
        signal?.throwIfAborted();
        members.write(piece);
      }
    }
  }
}
