import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TEAM_FILE_NAME, teamScope } from '../protocol/team.js';
import { readTomlFile } from './toml-file.js';

/** In this directory or above it. */
export function nearestTeamFile(directory: string): string | undefined {
  const file = join(directory, TEAM_FILE_NAME);
  if (existsSync(file)) return file;
  return directory === dirname(directory) ? undefined : nearestTeamFile(dirname(directory));
}

/** That of the nearest team file. It throws if that cannot be read, but not for a fault in another key. */
export function scopeAt(directory: string): string | undefined {
  const file = nearestTeamFile(directory);
  return file && readTomlFile(file, teamScope).scope;
}
