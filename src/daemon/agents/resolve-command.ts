// What it takes to run an agent, checked afresh at its launch and at each revival.
import { existsSync, statSync } from 'node:fs';
import { findAdapter } from '../../harnesses/adapters.js';
import type { ArgvReading, HarnessMode } from '../../harnesses/harness.js';
import { withProfileArgs } from '../../harnesses/profiles/argv.js';
import { atVersion, checkedVersion } from '../../harnesses/versions.js';
import type { AgentMode } from '../../protocol/agent.js';
import { codeOf, NexusError } from '../../protocol/errors.js';
import type { RuntimeSpec } from '../../protocol/host-api.js';
import { adviseOnMissing } from '../../protocol/manifest.js';
import type { Descriptor } from '../../protocol/stored.js';
import { findProgram, interpreterOf, type Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import type { CatalogEntry } from '../catalog.js';

export type ResolvedCommand = Pick<RuntimeSpec, 'manifest' | 'cwd' | 'shellEnv' | 'env' | 'program' | 'adapter'>;

export function modeOf({ harness }: CatalogEntry, mode: AgentMode, version?: string | null): HarnessMode {
  const found = atVersion(harness, version)[mode];
  if (found) return found;
  const why = mode === 'headed' ? 'has no TUI that Nexus can run. Use --headless' : 'cannot run headless. Use --tui';
  throw new NexusError('bad_usage', `The harness "${harness.id}" ${why}.`);
}

/** The argv that an agent's harness is given, with its profile's arguments, and what that means. */
export function readAgentArgv(
  { harness }: CatalogEntry,
  mode: HarnessMode,
  own: string[],
  revival?: boolean,
): ArgvReading & { argv: string[] } {
  const argv = withProfileArgs(harness, own);
  try {
    return { argv, ...mode.readArgv(argv, revival) };
  } catch (error) {
    if (argv === own || !(error instanceof NexusError)) throw error;
    const added = printable(harness.args?.harness.join(' ') ?? '');
    throw new NexusError(error.code, `${error.message}\nThe profile ${harness.id} adds these arguments: ${added}`);
  }
}

export function resolveCommand(
  home: string,
  entry: CatalogEntry,
  agent: Pick<Descriptor, 'mode' | 'cwd' | 'env'>,
  shellEnv: Environment,
): ResolvedCommand {
  const { harness, manifest } = entry;
  const cwd = manifest?.command.cwd ?? agent.cwd;
  const env = { ...manifest?.command.env, ...agent.env };
  const whole = { ...shellEnv, ...env };
  checkDirectory(cwd);
  const { adapter: needed, program: name = harness.program } = modeOf(entry, agent.mode);
  const program =
    findProgram(name, whole, cwd) ??
    fail(`The program "${name}" was not found, or is not executable. ${adviseOnMissing(name)}`);
  const vendor = harness.extends ?? harness.id;
  const adapter = needed
    ? (findAdapter(home, vendor, needed, whole) ??
      fail(
        `Headless ${harness.id} needs the adapter ${needed.package}. Install it with "nexus harness setup ${vendor}".`,
      ))
    : null;
  return { manifest, cwd, shellEnv, env, program, adapter };
}

export async function checkVersion(
  { harness }: CatalogEntry,
  { program, shellEnv, env }: ResolvedCommand,
): Promise<string | null> {
  return (await checkedVersion(harness, program, { ...shellEnv, ...env })) ?? null;
}

/** The programs that it needs and would not find: its own, and those that they are scripts for. */
export function absentPrograms(
  home: string,
  entry: CatalogEntry,
  agent: Pick<Descriptor, 'mode' | 'cwd' | 'env'>,
  shellEnv: Environment,
): string[] {
  const { harness, manifest } = entry;
  const env = { ...shellEnv, ...manifest?.command.env, ...agent.env };
  const { adapter, program = harness.program } = modeOf(entry, agent.mode);
  const found = new Map([[program, findProgram(program, env, manifest?.command.cwd ?? agent.cwd)]]);
  if (adapter) found.set(adapter.program, findAdapter(home, harness.extends ?? harness.id, adapter, env));
  const interpreters = [...found.values()].flatMap((path) => (path && interpreterOf(path)) ?? []);
  for (const name of [...interpreters, ...(existsSync(process.execPath) ? [] : ['node'])])
    found.set(name, findProgram(name, env));
  return [...found].flatMap(([name, path]) => (path ? [] : name));
}

function checkDirectory(path: string): void {
  try {
    // The final dot fails for a file, and for a directory that may not be entered.
    statSync(`${path}/.`);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT')
      fail(
        `The directory ${path} does not exist. If it has moved, leave a link there. Otherwise create it, or give the agent another with the --cwd of "launch" or "set".`,
      );
    const fault = code === 'ENOTDIR' ? 'is not a directory' : `cannot be entered (${code})`;
    fail(`${path} ${fault}. Fix that, or give the agent another directory with the --cwd of "launch" or "set".`);
  }
}

function fail(message: string): never {
  throw new NexusError('launch_failed', message);
}
