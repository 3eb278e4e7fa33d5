import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import untildify from 'untildify';
import type { Params } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { teamFile, type TeamFile } from '../../protocol/team.js';
import { pathFromFile, readTomlFile } from '../../store/toml-file.js';

const USUAL_NAME = 'nexus.toml';

export type TeamLaunch = Params<'launch'> & { name: string; team: { file: string; entry: string } };

/** The real path of the given team file, of the given directory's nexus.toml, or of the nearest one. */
export function teamFilePath(given: string | undefined): string {
  if (given !== undefined) {
    const named = resolve(untildify(given));
    // Only a directory has a final dot.
    const path = existsSync(`${named}/.`) ? join(named, USUAL_NAME) : named;
    if (existsSync(path)) return realpathSync(path);
    throw new NexusError('bad_file', `The team file ${path} does not exist.`);
  }
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    if (existsSync(join(directory, USUAL_NAME))) return realpathSync(join(directory, USUAL_NAME));
    if (directory !== dirname(directory)) continue;
    throw new NexusError(
      'bad_file',
      `There is no ${USUAL_NAME} in this directory or above it. Write one, or name a team file.`,
    );
  }
}

/** The launch that each entry of a team file stands for. */
export function readTeam(file: string): TeamLaunch[] {
  const team = readTomlFile(file, teamFile);
  const launches = Object.entries(team.agents).map(([name, entry]) => launchOf(file, team, name.toLowerCase(), entry));
  const twin = launches.find(({ name }, index) => launches.findIndex((other) => other.name === name) !== index);
  if (twin)
    throw new NexusError(
      'bad_file',
      `${file}: Two agents are called "${twin.name}", since letter case does not count. Rename one.`,
    );
  if (launches.length === 0) throw new NexusError('bad_file', `${file}: It has no agent. Add an [agents.NAME] table.`);
  return launches;
}

function launchOf(
  file: string,
  { agents, worktree: setup, ...defaults }: TeamFile,
  name: string,
  own: TeamFile['agents'][string],
): TeamLaunch {
  const entry = { ...defaults, ...own };
  const { harness, project, role, permissions, worktree, 'accept-from': acceptFrom } = entry;
  for (const [one, other] of [
    ['headless', 'tui'],
    ['window', 'split'],
  ] as const) {
    if (own[one] && own[other])
      throw new NexusError('bad_file', `${file}: ${name} has both "${one}" and "${other}". Drop one.`);
  }
  const launch = {
    name,
    harness: harness.toLowerCase(),
    project,
    role,
    permissions,
    argv: entry.args ?? [],
    cwd: pathFromFile(file, entry.cwd ?? '.'),
    env: Object.fromEntries(Object.entries({ ...defaults.env, ...own.env }).sort()),
    initialPrompt: entry['initial-prompt'],
    mode: own.tui ? 'headed' : entry.headless ? 'headless' : entry.tui ? 'headed' : undefined,
    backend: entry.tmux ? 'tmux' : entry.backend,
    placement: own.split ? 'split' : entry.window ? 'window' : entry.split ? 'split' : undefined,
    worktree: worktree ? { ...setup, branch: worktree === true ? undefined : worktree } : undefined,
    acceptFrom: typeof acceptFrom === 'string' ? acceptFrom.split(',') : acceptFrom,
  } satisfies Params<'launch'>;
  return {
    ...launch,
    team: { file, entry: createHash('sha256').update(JSON.stringify(launch)).digest('hex').slice(0, 16) },
  };
}
