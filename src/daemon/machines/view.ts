import type { Machine } from '../../protocol/machine.js';
import { span } from '../../text/durations.js';
import type { Daemon } from '../daemon.js';
import type { FarMachine } from './far-machine.js';

/** Logins and certificates begin to fail at about this. */
const WRONG_CLOCK_MS = 60_000;

export function viewOfMachine({ outbox, dialler }: Daemon, machine: FarMachine): Machine {
  const { name, reachable, isDialled, nextStop, data, roundTripMs, copy } = machine;
  const isStopped = isDialled && machine.fault !== undefined && !dialler.isDialling(machine);
  return {
    name,
    state: reachable ? 'up' : isStopped ? 'stopped' : 'down',
    direction: isDialled ? 'out' : nextStop === machine ? 'in' : 'through',
    via: nextStop === machine ? null : nextStop.name,
    destination: data.route?.destination ?? null,
    command: data.route?.command ?? null,
    knownAs: data.knownAs,
    version: data.version,
    roundTripMs: reachable && roundTripMs !== null ? Math.round(roundTripMs * 10) / 10 : null,
    clockAheadMs: isDialled ? data.clockAheadMs : null,
    lastContact: reachable ? null : data.lastContact,
    agents: copy.size,
    heldMail: outbox.heldFor(machine),
    problem: problemOf(machine, outbox.heldFor(machine) > 0),
  };
}

function problemOf(machine: FarMachine, holdsMail: boolean): Machine['problem'] {
  const { name, fault, putOff, clockAheadMs: ahead, nextStop } = machine;
  if (!machine.reachable) {
    const code = fault?.fault ?? 'no_answer';
    if (!machine.isDialled)
      return { code, message: `${nextStop.name} makes this link. Run "nexus machines" there to see why it is down.` };
    const goesOn = code === 'closed' || code === 'silent' ? ' Nexus keeps trying to connect.' : '';
    return { code, message: `${fault?.message ?? `Nexus is connecting to ${name}.`}${goesOn}` };
  }
  if (putOff && holdsMail) return { code: 'put_off', message: `${name} takes no mail for now. On ${name}: ${putOff}` };
  if (Math.abs(ahead) < WRONG_CLOCK_MS) return null;
  const off = `${span(Math.abs(ahead))} ${ahead > 0 ? 'ahead of' : 'behind'}`;
  return {
    code: 'clock',
    message: `The clock of ${name} is ${off} this one. Nexus allows for that, but its agents' logins may not. Turn on time synchronisation on whichever is wrong.`,
  };
}
