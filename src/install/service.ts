// The files by which systemd or launchd starts a home's daemon, and its web page, at login.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Service, ServiceManager } from '../protocol/service.js';
import { realPath } from '../system/paths.js';

const STAMP = 'Written by "nexus daemon install":';

export type ServiceJob = 'daemon' | 'web';

/** What a service runs. */
export interface ServiceChoices {
  node: string;
  nexus: string;
  restore: boolean;
}

export interface ServiceFile {
  manager: ServiceManager;
  /** The unit's name, or the agent's label. */
  name: string;
  file: string;
}

/** Each home has a name of its own. NEXUS_PORTABLE forces the route that macOS takes. */
export function serviceFile(home: string, env: NodeJS.ProcessEnv, job: ServiceJob = 'daemon'): ServiceFile {
  // An import would load it for every command.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const id = createHash('sha256').update(realPath(home)).digest('hex').slice(0, 8);
  const { HOME = homedir(), XDG_CONFIG_HOME = '' } = env;
  if (process.platform === 'darwin' || env.NEXUS_PORTABLE) {
    const name = `nexus.${job}.${id}`;
    return { manager: 'launchd', name, file: join(HOME, 'Library', 'LaunchAgents', `${name}.plist`) };
  }
  const name = job === 'daemon' ? `nexus-${id}.service` : `nexus-${job}-${id}.service`;
  const configuration = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(HOME, '.config');
  return { manager: 'systemd', name, file: join(configuration, 'systemd', 'user', name) };
}

/** Undefined unless the file is there, and is Nexus's own. */
export function findService(
  home: string,
  env: NodeJS.ProcessEnv,
  job: ServiceJob = 'daemon',
): (ServiceFile & ServiceChoices) | undefined {
  const service = serviceFile(home, env, job);
  const query = readIfAble(service.file).split(`${STAMP} `)[1]?.split(/\s/)[0];
  if (!query) return undefined;
  const { node = '', nexus = '', restore } = Object.fromEntries(new URLSearchParams(query));
  return { ...service, node, nexus, restore: restore === 'true' };
}

/** What is installed, as callers are told of it. */
export function describeService(home: string, env: NodeJS.ProcessEnv): Service | undefined {
  const found = findService(home, env);
  if (!found) return undefined;
  const { manager, name, file, restore } = found;
  const web = findService(home, env, 'web');
  return { manager, name, file, restore, ...(web && { web: { name: web.name, file: web.file } }) };
}

/** A comment that marks the file as ours. One in XML may not have two hyphens in a row. */
export function stampOf({ node, nexus, restore }: ServiceChoices): string {
  return `${STAMP} ${new URLSearchParams({ node, nexus, restore: String(restore) }).toString().replaceAll('-', '%2D')}`;
}

function readIfAble(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
