// What flags, or the keys of a team file, say about a launch.
import { resolve } from 'node:path';
import untildify from 'untildify';
import { NexusError } from './errors.js';
import { launchOptions, type LaunchChoices, type LaunchOption } from './launch-options.js';

/** `given` is by flag name, and has passed oclif or the file's schema. Paths in it start at `directory`. */
export function toLaunch(given: Record<string, unknown>, directory: () => string): LaunchChoices {
  const choices = launchOptions().map((option) => {
    const switched = Object.entries(option.switches ?? {}).find(([flag]) => given[flag] === true);
    const value = given[option.flag];
    return [option.key, switched?.[1].value ?? (value === undefined ? undefined : read(option, value, directory))];
  });
  return Object.fromEntries(choices) as LaunchChoices;
}

function read({ type }: LaunchOption, value: unknown, directory: () => string): unknown {
  switch (type) {
    case 'path': {
      const path = untildify(value as string);
      return path.startsWith('/') ? resolve(path) : resolve(directory(), path);
    }
    case 'list':
      return typeof value === 'string' ? value.split(',') : value;
    case 'variables':
      return Array.isArray(value) ? Object.fromEntries((value as string[]).map(readAssignment)) : value;
    case 'worktree':
      return value === false ? undefined : { branch: typeof value === 'string' ? value || undefined : undefined };
    default:
      return value;
  }
}

function readAssignment(assignment: string): [string, string] {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!name) throw new NexusError('bad_usage', `--env takes NAME=VALUE, not ${JSON.stringify(assignment)}.`);
  return [name, value];
}
