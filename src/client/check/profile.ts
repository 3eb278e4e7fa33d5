import { execa } from 'execa';
import { findAdapter } from '../../harnesses/adapters.js';
import type { Harness, HarnessMode } from '../../harnesses/harness.js';
import { atVersion, checkedVersion } from '../../harnesses/versions.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { ProfileCheck } from '../../protocol/harness-check.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';

const VERSION_MS = 20_000;

/** Does what a launch does before it starts a host. Throws if neither mode would start. */
export async function checkProfile(
  home: string,
  profile: Harness,
  program: string,
  env: Environment,
): Promise<ProfileCheck> {
  const { extends: vendor = profile.id, args: { wrapper = [], harness = [] } = {} } = profile;
  const version = await checkedVersion(profile, program, env);
  if (!version) await checkRuns(program, wrapper, env);

  const faultOf = (mode: HarnessMode | undefined): string | null => {
    try {
      mode?.readArgv(harness);
    } catch (error) {
      return messageOf(error);
    }
    const lacksAdapter = mode?.adapter && !findAdapter(home, vendor, mode.adapter, env);
    return lacksAdapter ? `It needs an adapter. Install that with "nexus harness setup ${vendor}".` : null;
  };
  const { headed, headless } = atVersion(profile, version);
  const faults = { headed: faultOf(headed), headless: faultOf(headless) };
  if (faults.headed && faults.headless) fail(`The profile would start in neither mode. ${faults.headed}`);
  return { extends: vendor, version: version ?? null, wrapperArgs: wrapper, harnessArgs: harness, faults };
}

/** A program that gives no version may be well, or a wrapper that fails. */
async function checkRuns(program: string, args: string[], env: Environment): Promise<void> {
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', timeout: VERSION_MS } as const;
  const { failed, shortMessage, stderr } = await execa(program, [...args, '--version'], options);
  if (failed) fail(printable(`${shortMessage}\n${stderr}`.trim()));
}

function fail(message: string): never {
  throw new NexusError('launch_failed', message);
}
