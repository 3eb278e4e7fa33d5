// The launch that an adoption stands for, or its refusal. Nothing here changes anything.
import type { ArgvReading } from '../../harnesses/harness.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { Descriptor } from '../../protocol/stored.js';
import { hasProcfs } from '../../system/process-sources.js';
import type { HandStarted } from '../agents/hand-started.js';
import type { Daemon } from '../daemon.js';
import { checkRoom } from './enrol.js';
import { planLaunch, type Launcher, type LaunchRequest } from './plan.js';

export interface AdoptionPlan {
  launcher: Launcher;
  launch: LaunchRequest;
}

/** Throws whatever would keep the launch from being saved. */
export async function checkAdoption(
  daemon: Daemon,
  by: Principal,
  { terminal, harness, suspect, sighting }: HandStarted,
  asked: Partial<Omit<Request<'adopt'>, 'pane'>>,
): Promise<AdoptionPlan> {
  if ('doubt' in sighting) throw new NexusError('not_possible', sighting.doubt);
  const { conversation: resumeId, cwd = suspect.cwd } = sighting;
  const reading = harness.headed?.readArgv(sighting.argv);
  if (!reading || (!hasProcfs() && !isSurelySplit(sighting.argv, reading))) {
    throw new NexusError(
      'not_possible',
      'This system does not show where one of its arguments ends and the next begins. Exit it, and launch it with the argument that resumes its conversation.',
    );
  }
  const amend = (planned: Descriptor): Descriptor => ({
    ...planned,
    backend: 'tmux',
    place: terminal.place,
    facts: { ...planned.facts, resumeId, hadTurn: resumeId !== null },
  });
  const launcher = { by, env: suspect.env, amend };
  const launch = {
    ...asked,
    harness: harness.id,
    mode: 'headed' as const,
    cwd,
    argv: reading.revivalArgv,
    saved: false,
  };
  checkRoom(daemon, by, amend((await planLaunch(daemon, launcher, launch)).descriptor));
  return { launcher, launch };
}

/** Whether words that were split at every space can be taken for the arguments: none can be part of a longer text. */
export function isSurelySplit(argv: string[], { resumeId, revivalArgv }: ArgvReading): boolean {
  const words = (argv[1] === resumeId ? argv.slice(2) : argv).map((word) => (word === resumeId ? '-' : word));
  const isPlain = (word = '-'): boolean => !word.startsWith('-');
  const follows = (word = '-'): boolean => isPlain(word) || word.includes('=') || word === '--';
  return words.every((word, at) => !isPlain(word) || (revivalArgv.includes(word) && !follows(words[at - 1])));
}
