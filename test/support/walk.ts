// Tests look at directories that live processes write to, so a file may go between its listing and its reading.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';

/** All that is under a directory, by relative path. The directory itself must exist. */
export function walk(root: string, under = ''): { path: string; stats: Stats }[] {
  return readdirSync(join(root, under)).flatMap((name) =>
    unlessGone(() => {
      const path = join(under, name);
      const stats = lstatSync(join(root, path));
      return [{ path, stats }, ...(stats.isDirectory() ? walk(root, path) : [])];
    }),
  );
}

export function unlessGone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}
