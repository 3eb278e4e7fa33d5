// Which machine a task starts on.
import { THIS_MACHINE } from '../../protocol/address.js';
import { NexusError } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskHold } from '../../protocol/task.js';
import { TEAM_FILE_NAME, type TeamFile } from '../../protocol/team.js';
import { machinesOf, parallelOn } from '../../protocol/work.js';
import type { Daemon } from '../daemon.js';
import { holdingOfBranch } from './seats.js';

/** `machine` is null for this one. */
interface Free {
  machine: StoredTask['machine'];
}

/** `held` is null while it is only not known yet. */
interface Refusal {
  held: Extract<TaskHold, 'parallel' | 'unreachable' | 'settings'> | null;
  why?: string;
}

const FLAG = '--on';

/** Of several refusals, the one that is likely to end first says what the task waits for. */
const SOONEST: Refusal['held'][] = [null, 'parallel', 'unreachable', 'settings'];

/** The machine with the least of its places taken, and of several the first in `on`. */
export function placeOf(daemon: Daemon, task: StoredTask, team: TeamFile): Free | Refusal {
  const rivals = daemon.tasks.dispatcher.rivalsOf(task);
  const [listed, able] = [machinesOf(team, task.on), ableMachines(daemon, task, team)];
  // An earlier author's uncommitted files are only in its worktree.
  const isBound = task.branch !== null && listed.join() !== THIS_MACHINE && holdingOfBranch(daemon, task);
  // With its harness on none of them, its launch says why.
  const names = isBound ? [THIS_MACHINE] : able.length > 0 ? able : listed;
  const offers = names.map((name): (Free & { load: number }) | Refusal => {
    const offer = offerOf(daemon, name, keyOf(task.on));
    if ('held' in offer) return offer;
    const load = rivals.filter(({ machine }) => machine?.id === offer.machine?.id).length / parallelOn(team, name);
    return load < 1 ? { ...offer, load } : { held: 'parallel' };
  });
  const [free] = offers.filter((offer) => 'load' in offer).sort((one, other) => one.load - other.load);
  if (free) return { machine: free.machine };
  const refusals = offers.filter((offer) => 'held' in offer);
  const held = SOONEST.find((each) => refusals.some((refusal) => refusal.held === each)) ?? null;
  return { held, why: refusals.flatMap(({ why }) => why ?? []).join(' ') };
}

/** Those in `on` that are known, and are not known to lack its harness. */
export function ableMachines(daemon: Daemon, { harness, on }: StoredTask, team: TeamFile): string[] {
  const { machines, tasks } = daemon;
  return machinesOf(team, on).filter(
    (name) => !faultOf(daemon, name, 'on') && !tasks.lacks.of(machines.named(name)?.id, harness),
  );
}

/** Throws unless this machine dials each that the team file, or a task's own `on`, names. */
export function checkMachines(daemon: Daemon, team: Partial<TeamFile>, on?: string | null): void {
  const { parallel } = team.work ?? {};
  const keys = {
    [keyOf(on)]: machinesOf(team, on),
    parallel: typeof parallel === 'object' ? Object.keys(parallel) : [],
  };
  for (const [key, names] of Object.entries(keys)) {
    const fault = names.map((name) => faultOf(daemon, name.toLowerCase(), key)).find(Boolean);
    if (fault) throw fault;
  }
}

function keyOf(on: string | null | undefined): string {
  return on ? FLAG : 'on';
}

function offerOf(daemon: Daemon, name: string, key: string): Free | Refusal {
  const { machines, tasks } = daemon;
  const machine = machines.named(name);
  const fault = faultOf(daemon, name, key)?.message;
  if (fault) return { held: 'settings', why: fault };
  if (!machine) return { machine: null };
  const contact = tasks.lookouts.contactWith(machine);
  if (contact === 'heard') return { machine: { id: machine.id, name: machine.name } };
  return contact === 'unheard' ? { held: null } : { held: 'unreachable', why: tasks.lookouts.explain(machine) };
}

function faultOf({ machines }: Daemon, name: string, key: string): NexusError | undefined {
  const machine = machines.named(name);
  if (name === THIS_MACHINE || machine?.isDialled) return undefined;
  const [what, cure] = machine
    ? ['which this machine has not added', `Add it here with "nexus machine add"`]
    : ['which is no machine that Nexus knows', `Add it with "nexus machine add"`];
  const otherwise = key === FLAG ? 'cancel the task and add it for another machine' : `fix ${TEAM_FILE_NAME}`;
  return new NexusError(
    'no_such_machine',
    `"${key}" names ${JSON.stringify(name.slice(0, 40))}, ${what}. ${cure}, or ${otherwise}.`,
  );
}
