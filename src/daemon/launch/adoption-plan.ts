// The launch that an adoption stands for, or its refusal. Nothing here changes anything.
import { dirname } from 'node:path';
import type { ArgvReading, Harness } from '../../harnesses/harness.js';
import type { Suspect } from '../../harnesses/sighting.js';
import { installedVersion } from '../../harnesses/versions.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { Descriptor, Predecessor } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import { hasProcfs } from '../../system/process-sources.js';
import { isSame } from '../../system/processes.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { namedProgram, type HandStarted } from '../agents/hand-started.js';
import type { Daemon } from '../daemon.js';
import { checkRoom } from './enrol.js';
import { planLaunch, type Launcher, type LaunchRequest } from './plan.js';

export interface AdoptionPlan {
  launcher: Launcher;
  launch: LaunchRequest;
  predecessor: Predecessor | undefined;
  /** The conversation that is to go on. */
  resumeId: string | null;
}

/** Throws whatever would keep the launch from being saved. */
export async function checkAdoption(
  daemon: Daemon,
  by: Principal,
  { terminal, harness, suspect, sighting, processes }: HandStarted,
  asked: Partial<Omit<Request<'adopt'>, 'pane'>>,
): Promise<AdoptionPlan> {
  if ('doubt' in sighting) throw new NexusError('not_possible', sighting.doubt);
  const { conversation: resumeId, cwd = suspect.cwd } = sighting;
  const reading = harness.headed?.readArgv(sighting.argv);
  if (
    !reading ||
    (!hasProcfs() && !isSurelySplit(sighting.argv, { ...reading, resumeId: reading.resumeId ?? resumeId }))
  ) {
    throw new NexusError(
      'not_possible',
      'This system does not show where one of its arguments ends and the next begins. Exit it, and launch it with the argument that resumes its conversation.',
    );
  }
  const ids = processes.map(({ pid, started }) => ({ pid, started }));
  const predecessor = ids[0] && { tui: ids[0], processes: ids, isAsked: false };
  const amend = (planned: Descriptor): Descriptor => {
    const rival = daemon.roster
      .all()
      .find(({ data }) => predecessor && isSame(predecessor.tui, data.launch?.replaces?.tui));
    if (rival) throw new NexusError('not_possible', `That TUI is being adopted as ${rival.label}.`);
    const facts = { ...planned.facts, resumeId, hadTurn: resumeId !== null, bridgeState: sighting.state ?? {} };
    const launch = planned.launch && { ...planned.launch, replaces: predecessor };
    return { ...planned, backend: 'tmux', place: terminal.place, facts, launch };
  };
  const launcher = { by, env: await withItsProgram(harness, suspect), amend };
  const how = { harness: harness.id, mode: 'headed', backend: 'tmux', saved: false } as const;
  const launch = { ...asked, ...how, cwd, argv: reading.revivalArgv };
  checkRoom(daemon, by, amend((await planLaunch(daemon, launcher, launch)).descriptor));
  return { launcher, launch, predecessor, resumeId };
}

/** The PATH may have a shim in front of the same program, but not another version in its place. */
async function withItsProgram(harness: Harness, suspect: Suspect): Promise<Environment> {
  const { env } = suspect;
  const [named, usual] = [namedProgram(harness, suspect), findProgram(harness.program, env)];
  if (!named || (usual && isSamePlace(named, usual))) return env;
  const versions = await Promise.all([named, usual].map(async (each) => each && installedVersion(harness, each, env)));
  return usual && versions[0] === versions[1] ? env : { ...env, PATH: `${dirname(named)}:${env.PATH}` };
}

/** Whether words that were split at every space can be taken for the arguments: none can be part of a longer text. */
export function isSurelySplit(argv: string[], { resumeId, revivalArgv }: ArgvReading): boolean {
  const words = (argv[1] === resumeId ? argv.slice(2) : argv).map((word) => (word === resumeId ? '-' : word));
  const isPlain = (word = '-'): boolean => !word.startsWith('-');
  const follows = (word = '-'): boolean => isPlain(word) || word.includes('=') || word === '--';
  return words.every((word, at) => !isPlain(word) || (revivalArgv.includes(word) && !follows(words[at - 1])));
}
