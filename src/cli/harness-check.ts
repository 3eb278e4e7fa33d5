import { basename, resolve } from 'node:path';
import untildify from 'untildify';
import type { Caller } from '../client/connection.js';
import type { AcpAbilities } from '../harnesses/acp/handshake.js';
import { probeAcp } from '../harnesses/acp/probe.js';
import { harnessFromManifest } from '../harnesses/manifests/harness.js';
import { BUILT_IN, builtInHarness } from '../harnesses/registry.js';
import { paths } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import { adviseOnMissing } from '../protocol/manifest.js';
import { listManifestFiles, readManifest } from '../store/manifests.js';
import { findProgram, type Environment } from '../system/programs.js';
import { printable } from '../text/strings.js';
import { didYouMean } from '../text/suggest.js';
import { checkProfile, describeProfile, type ProfileCheck } from './profile-check.js';

type Check = { file: string; program: string } & (AcpAbilities | ProfileCheck);

/** Validates the manifest with that id or path. It shakes hands with its agent, or tries a profile's program. */
export async function checkHarness({ home, env }: Caller, idOrPath: string): Promise<Check> {
  const file = /\/|\.toml$/i.test(idOrPath) ? resolve(untildify(idOrPath)) : manifestOf(home, idOrPath.toLowerCase());
  const manifest = readManifest(file, BUILT_IN);
  const harness = harnessFromManifest(basename(file), manifest);
  const { cwd = process.cwd(), args } = manifest.command;
  const whole = { ...(env as Environment), ...manifest.command.env };
  const program = findProgram(harness.program, whole);
  if (!program)
    throw new NexusError(
      'launch_failed',
      `${file} is valid, but its program "${harness.program}" was not found. ${adviseOnMissing(harness.program)}`,
    );
  const found = harness.extends
    ? checkProfile(home, harness, program, whole)
    : probeAcp({ program, args, cwd, env: whole });
  return { file, program, ...(await found) };
}

export function describeCheck(check: Check): string {
  const { file, program } = check;
  const lines = 'extends' in check ? describeProfile(program, check) : describeAgent(program, check);
  return printable([`${file} is valid.`, ...lines].join('\n'));
}

function describeAgent(program: string, { agent, canResume, canLoad, canFork }: AcpAbilities): string[] {
  return [
    `${agent ?? program} speaks ACP and opened a session.`,
    canResume || canLoad
      ? `It keeps its conversation at a revival, by session/${canResume ? 'resume' : 'load'}.`
      : 'It cannot resume a conversation, so each revival starts afresh.',
    canFork ? 'It can be forked, by session/fork.' : 'It offers no session/fork, so it cannot be forked.',
  ];
}

function manifestOf(home: string, id: string): string {
  if (builtInHarness(id))
    throw new NexusError('bad_usage', `${id} is built in and has no manifest. "nexus doctor" checks it.`);
  const files = listManifestFiles(paths.manifests(home));
  const file = files.find((each) => each.id === id)?.file;
  if (file) return file;
  const hint = didYouMean(
    id,
    files.map((each) => each.id),
  );
  throw new NexusError(
    'no_such_harness',
    `There is no manifest for ${JSON.stringify(id)} in ${paths.manifests(home)}.${hint}`,
  );
}
