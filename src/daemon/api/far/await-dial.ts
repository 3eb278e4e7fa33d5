import type { Daemon } from '../../daemon.js';
import type { FarMachine } from '../../machines/far-machine.js';

const DIAL_MS = 4000;

/** A command starts a try at each link that is down, and may have started the daemon. This gives that try a moment. */
export async function awaitDial({ events, dialler }: Daemon, machine: FarMachine): Promise<void> {
  const { fault } = machine;
  await events.untilWithin(DIAL_MS, machine, () => !dialler.isDialling(machine) || machine.fault !== fault);
}
