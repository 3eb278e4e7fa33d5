import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import untildify from 'untildify';
import { machineOf, onMachine } from '../../client/far-launch.js';
import { splitAddress } from '../../protocol/address.js';
import type { Params } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import { launchOptions } from '../../protocol/launch-options.js';
import { inScope, scopeOf } from '../../protocol/scopes.js';
import { TEAM_FILE_NAME, teamFile, type TeamFile } from '../../protocol/team.js';
import { nearestTeamFile } from '../../store/team-file.js';
import { readTomlFile } from '../../store/toml-file.js';
import { toLaunch } from '../../protocol/launch-choices.js';
import { fingerprint, firstFingerprint } from './fingerprint.js';

export interface TeamEntry {
  launch: Params<'launch'> & { name: string };
  /** Whether an agent with this fingerprint was launched from the entry as it now stands. */
  matches: (fingerprint: string) => boolean;
}

/** The real path of the given team file, of the given directory's nexus.toml, or of the nearest one. */
export function teamFilePath(given: string | undefined): string {
  if (given !== undefined) {
    const named = resolve(untildify(given));
    // Only a directory has a final dot.
    const path = existsSync(`${named}/.`) ? join(named, TEAM_FILE_NAME) : named;
    if (existsSync(path)) return realpathSync(path);
    throw new NexusError('bad_file', `The team file ${path} does not exist.`);
  }
  const nearest = nearestTeamFile(process.cwd());
  if (nearest) return realpathSync(nearest);
  throw new NexusError(
    'bad_file',
    `There is no ${TEAM_FILE_NAME} in this directory or above it. Write one, or name a team file.`,
  );
}

/** The launch that each entry of a team file stands for. */
export function readTeam(file: string): TeamEntry[] {
  const team = readTomlFile(file, teamFile);
  const written = Object.entries(team.agents).map(([name, entry]) => launchOf(file, team, name.toLowerCase(), entry));
  const entries = withScope(team.scope, written);
  const twin = entries.map(({ launch }) => launch.name).find((name, index, names) => names.indexOf(name) !== index);
  if (twin)
    throw new NexusError(
      'bad_file',
      `${file}: Two agents are called "${twin}", since letter case does not count. Rename one.`,
    );
  if (entries.length === 0) throw new NexusError('bad_file', `${file}: It has no agent. Add an [agents.NAME] table.`);
  return entries;
}

/** It comes after the fingerprints, since a new scope takes only a rename. A sender that is in the file is that one. */
function withScope(scope: string | undefined, entries: TeamEntry[]): TeamEntry[] {
  const names = entries.map(({ launch }) => inScope(scope, launch.name));
  return entries.map(({ launch, ...entry }) => {
    const name = inScope(scope, launch.name);
    const acceptFrom = launch.acceptFrom?.map((sender) => {
      const own = inScope(scopeOf(name), sender.trim().toLowerCase());
      return names.includes(splitAddress(own).name) ? own : sender;
    });
    return { ...entry, launch: { ...launch, name, acceptFrom } };
  });
}

function launchOf(
  file: string,
  { agents, work, ...top }: TeamFile,
  name: string,
  entry: TeamFile['agents'][string],
): TeamEntry {
  const own: Record<string, unknown> = entry;
  for (const { switches = {} } of launchOptions()) {
    const [one, other] = Object.keys(switches).filter((flag) => own[flag]);
    if (other) throw new NexusError('bad_file', `${file}: ${name} has both "${one}" and "${other}". Drop one.`);
  }
  // A table at the top says how worktrees are made, not who gets one. An agent's `false` turns a default off.
  const setup = typeof top.worktree === 'object' ? top.worktree : undefined;
  const off = Object.entries(own).filter(([, value]) => value === false);
  const defaults: Record<string, unknown> = { ...top, worktree: top.worktree === true, ...Object.fromEntries(off) };
  const directory = (): string => dirname(file);
  const choices = mergeLaunch(
    toLaunch(defaults, directory),
    toLaunch({ ...own, worktree: own.worktree || undefined }, directory),
  );
  const on = machineOf(choices);
  const local = {
    ...mergeLaunch({ worktree: choices.worktree && setup }, choices),
    // At the top of the file, it is for those that have a worktree.
    base: choices.worktree || own.base ? choices.base : undefined,
    name,
    on,
    cwd: choices.cwd ?? directory(),
    harness: entry.harness.toLowerCase(),
    argv: entry.args ?? [],
  };
  const launch =
    on === undefined ? local : onMachine(local, (own.cwd ?? defaults.cwd) as string | undefined, directory);
  const fingerprints = [fingerprint(launch), firstFingerprint(launch, (own.tmux ?? defaults.tmux) === true)] as const;
  return {
    launch: { ...launch, team: { file, entry: fingerprints[0] } },
    // The first release knew no other machine.
    matches: (stored) => fingerprints.slice(0, on === undefined ? 2 : 1).includes(stored),
  };
}
