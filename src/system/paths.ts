import { realpathSync } from 'node:fs';

/** Whether a path is that directory, or below it. Both are absolute. */
export function isWithin(directory: string, path: string): boolean {
  return path === directory || path.startsWith(directory.endsWith('/') ? directory : `${directory}/`);
}

/** A path with its links followed, or as it is if it leads nowhere. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function isSamePlace(one: string, other: string): boolean {
  return one === other || realPath(one) === realPath(other);
}
