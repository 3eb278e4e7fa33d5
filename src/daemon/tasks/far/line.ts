// The way to a task's author on another machine.
import { splitAddress } from '../../../protocol/address.js';
import { NexusError } from '../../../protocol/errors.js';
import { NEXUS_ITSELF } from '../../../protocol/principal.js';
import type { Seat, StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';
import type { FarMachine } from '../../machines/far-machine.js';

export const AS_NEXUS = { by: NEXUS_ITSELF };

/** `id` is the author's session id there. */
export interface Line {
  machine: FarMachine;
  id: string;
}

/** Undefined once its machine has been removed. */
export function tryLineTo({ tasks }: Daemon, seat: Seat | null): Line | undefined {
  const machine = seat && tasks.lookouts.machineOf(seat);
  return machine ? { machine, id: splitAddress(seat.id).name } : undefined;
}

export function lineTo(daemon: Daemon, task: StoredTask): Line {
  const line = tryLineTo(daemon, task.author);
  if (line) return line;
  throw new NexusError('no_such_machine', `The machine ${task.machine?.name} was removed.`);
}
