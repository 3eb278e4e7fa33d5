import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory, paths } from '../install/home.js';

/** A fresh path at which to set aside what could not be read. Nexus never deletes these. */
export function damagedPath(home: string, name: string): string {
  return join(makePrivateDirectory(paths.damaged(home)), `${new Date().toISOString().replaceAll(':', '')}-${name}`);
}

export function listDamaged(home: string): string[] {
  const directory = paths.damaged(home);
  return existsSync(directory) ? readdirSync(directory).map((name) => join(directory, name)) : [];
}
