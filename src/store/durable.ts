import { closeSync, fdatasyncSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Replaces a file so that a crash at any point leaves either the old content or all of the new. */
export function replaceFile(path: string, pieces: Iterable<string>): void {
  const partial = `${path}.partial`;
  try {
    withFile(partial, 'w', (fd) => {
      for (const piece of pieces) writeFileSync(fd, piece);
      fdatasyncSync(fd);
    });
    renameSync(partial, path);
  } catch (error) {
    // Left there, it would keep a full disk full.
    rmSync(partial, { force: true });
    throw error;
  }
  syncDirectory(dirname(path));
}

/** Makes the creation or renaming of a directory's entries survive a power cut. */
export function syncDirectory(path: string): void {
  withFile(path, 'r', fsyncSync);
}

function withFile(path: string, flags: string, use: (fd: number) => void): void {
  const fd = openSync(path, flags, 0o600);
  try {
    use(fd);
  } finally {
    closeSync(fd);
  }
}
