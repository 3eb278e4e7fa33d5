import { NexusError } from '../protocol/errors.js';
import { isOlder, programVersion, type Environment } from '../system/programs.js';
import type { Harness } from './harness.js';

/** Undefined if it does not say. A build from source calls itself 0.0.0, which says nothing of its age. */
export async function installedVersion(
  { oldestVersion, readVersion = programVersion }: Harness,
  program: string,
  env: Environment,
): Promise<string | undefined> {
  const version = oldestVersion && (await readVersion(program, env));
  return version && !version.startsWith('0.0.0') ? version : undefined;
}

/** The harness with the bridges that serve this version of its program. */
export function atVersion(harness: Harness, version: string | null | undefined): Harness {
  const { next } = harness;
  return next && version && parseInt(version) >= parseInt(next.oldestVersion) ? { ...harness, ...next } : harness;
}

/** The harness once for each of its generations. */
export function generationsOf(harness: Harness): Harness[] {
  return harness.next ? [harness, { ...harness, ...harness.next }] : [harness];
}

/** The oldest version that works, if this one is older. */
export function versionNeeded(harness: Harness, version: string | undefined): string | undefined {
  const { oldestVersion } = atVersion(harness, version);
  return version && oldestVersion && isOlder(version, oldestVersion) ? oldestVersion : undefined;
}

/** Asks the program for its version, and refuses one that is too old. */
export async function checkedVersion(harness: Harness, program: string, env: Environment): Promise<string | undefined> {
  const version = await installedVersion(harness, program, env);
  const needed = versionNeeded(harness, version);
  if (!needed) return version;
  throw new NexusError(
    'launch_failed',
    `${program} is ${harness.extends ?? harness.id} ${version}, and Nexus needs ${needed} or later. Update it, then try again.`,
  );
}
