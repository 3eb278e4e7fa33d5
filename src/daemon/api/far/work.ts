// The work of a far agent with no task is in its own machine's repository, so it is shown and landed there.
import type { Request, Results } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import type { Daemon } from '../../daemon.js';
import type { FarMachine } from '../../machines/far-machine.js';
import { taskOfFarAgent } from '../../tasks/subjects.js';
import type { Call } from '../call.js';
import { ask } from './forward.js';

const FAR_TASK = /^(.+):(t_\d+)$/;

/** Such a task is shown by `diff` and `land` alone. */
export function refuseFarTasks({ machines }: Daemon, { id, ids }: { id?: unknown; ids?: unknown }): void {
  for (const text of [id, ids].flat()) {
    const [, machine, name] = (typeof text === 'string' && FAR_TASK.exec(text)) || [];
    if (!machine) continue;
    const owner = machines.find(machine).name;
    throw new NexusError('not_possible', `That is a task of ${owner}'s own. Do this on ${owner}, where it is ${name}.`);
  }
}

export function diffOver(request: Request<'diff'>, call: Call<'diff'>): Promise<Results['diff']> | undefined {
  const place = placeOfWork(call.daemon, request.name);
  return place && ask(place.machine, 'diff', { ...request, name: place.name }, call);
}

export function landOver(request: Request<'land'>, call: Call<'land'>): Promise<Results['land']> | undefined {
  const places = request.names.map((name) => placeOfWork(call.daemon, name));
  const [machine, another] = new Set(places.map((place) => place?.machine));
  if (places.every((place) => !place)) return undefined;
  if (!machine || another || places.includes(undefined))
    throw new NexusError('bad_usage', 'That work lands on different machines. Land what is on each by itself.');
  return ask(machine, 'land', { ...request, names: places.flatMap((place) => place?.name ?? []) }, call);
}

function placeOfWork(daemon: Daemon, text: string): { machine: FarMachine; name: string } | undefined {
  const [, machine, name] = FAR_TASK.exec(text) ?? [];
  if (machine && name) return { machine: daemon.machines.find(machine), name };
  return taskOfFarAgent(daemon, text) ? undefined : daemon.machines.placeOf(text.trim());
}
