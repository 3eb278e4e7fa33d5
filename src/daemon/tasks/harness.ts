// Whether a task's agents could run, asked before it is taken in or given to another harness.
import { THIS_MACHINE } from '../../protocol/address.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { HARNESS_ID } from '../../protocol/manifest.js';
import type { TeamFile } from '../../protocol/team.js';
import { machinesOf } from '../../protocol/work.js';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import { resolveCommand } from '../agents/resolve-command.js';
import type { Daemon } from '../daemon.js';
import { checkHeir } from '../unattended/choices.js';
import { teamFileOf, type Place } from './origins.js';
import { checkMachines } from './placement.js';
import { choicesOf } from './seats.js';

/** A machine that takes longer is asked again when a task starts there. */
const ASK_MS = 5000;

/** Throws if it is known to run on none of the machines in `on`, or the reviewer cannot run here. */
export async function checkedHarness(
  daemon: Daemon,
  { harness: asked, on }: { harness?: string; on?: string | null },
  team: TeamFile | undefined,
  place: Place,
  env: Environment,
): Promise<string> {
  const { home, catalog, machines, tasks } = daemon;
  const id = asked?.trim().toLowerCase() ?? team?.work?.harness;
  if (id === undefined) {
    throw new NexusError(
      'bad_usage',
      `No harness is set to work on tasks. ${team ? `Set "harness" under [work] in ${teamFileOf(place)}` : 'Run "nexus init"'}, or give --harness.`,
    );
  }
  const choices = team ? choicesOf(team, place.directory) : {};
  const names = machinesOf(team, on);
  if (on) for (const name of names) if (name !== THIS_MACHINE) machines.find(name);
  if (names.includes(THIS_MACHINE)) checkHeir(catalog, choices.onLimit);
  const checkHere = (harness: string): string => {
    const entry = catalog.find(harness);
    const mode = choices.mode ?? (entry.harness.headed ? 'headed' : 'headless');
    resolveCommand(home, entry, { mode, cwd: place.directory, env: choices.env ?? {} }, env);
    return entry.harness.id;
  };
  const known = names.join() === THIS_MACHINE || !HARNESS_ID.test(id) ? checkHere(id) : undefined;
  if (team?.work?.reviewer) checkHere(team.work.reviewer);
  checkMachines(daemon, team ?? {}, on);
  tasks.lacks.forget();
  if (known) return known;

  const lackOn = async (name: string): Promise<string | undefined> => {
    const machine = machines.named(name);
    if (machine) {
      if (tasks.lookouts.contactWith(machine) === 'unreachable') return undefined;
      // Until it has answered, the first tasks would pass it over.
      const asking = Promise.all([tasks.lacks.ask(machine, id, choices), tasks.lookouts.untilAnswered(machine)]);
      return (await within(ASK_MS, asking).catch(() => undefined))?.[0];
    }
    try {
      checkHere(id);
    } catch (error) {
      tasks.lacks.note(undefined, id, messageOf(error));
    }
    return tasks.lacks.of(undefined, id);
  };
  const lacks = await Promise.all(names.map(lackOn));
  if (lacks.every(Boolean)) throw new NexusError('launch_failed', lacks.join('\n'));
  return id;
}
