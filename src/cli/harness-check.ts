import { resolve } from 'node:path';
import untildify from 'untildify';
import type { Caller } from '../client/connection.js';
import type { AcpAbilities } from '../harnesses/acp/handshake.js';
import { probeAcp } from '../harnesses/acp/probe.js';
import { BUILT_IN, builtInHarness } from '../harnesses/registry.js';
import { paths } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import { adviseOnMissing } from '../protocol/manifest.js';
import { listManifestFiles, readManifest } from '../store/manifests.js';
import { findProgram, type Environment } from '../system/programs.js';
import { printable } from '../text/strings.js';
import { didYouMean } from '../text/suggest.js';

type Check = AcpAbilities & { file: string; program: string };

/** Validates the manifest with that id or path, and shakes hands with its agent. */
export async function checkHarness({ home, env }: Caller, idOrPath: string): Promise<Check> {
  const file = /\/|\.toml$/i.test(idOrPath) ? resolve(untildify(idOrPath)) : manifestOf(home, idOrPath.toLowerCase());
  const { command } = readManifest(file, BUILT_IN);
  const { cwd = process.cwd(), args } = command;
  const whole = { ...(env as Environment), ...command.env };
  const program = findProgram(command.program ?? '', whole);
  if (!program)
    throw new NexusError(
      'launch_failed',
      `${file} is valid, but its program "${command.program}" was not found. ${adviseOnMissing(command.program ?? '')}`,
    );
  return { file, program, ...(await probeAcp({ program, args, cwd, env: whole })) };
}

export function describeCheck({ file, program, agent, canResume, canLoad }: Check): string {
  const continuity =
    canResume || canLoad
      ? `It keeps its conversation at a revival, by session/${canResume ? 'resume' : 'load'}.`
      : 'It cannot resume a conversation, so each revival starts afresh.';
  return printable(`${file} is valid.\n${agent ?? program} speaks ACP and opened a session.\n${continuity}`);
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
