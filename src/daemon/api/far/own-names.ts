// An agent of this machine may be named as others know it, or as `ada@local`.
import { splitAddress, THIS_MACHINE } from '../../../protocol/address.js';
import type { Method } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import type { Machines } from '../../machines/machines.js';
import { addressFields, mapFields } from '../whole-names.js';

/** The same request, with the name alone for each such address. */
export function withOwnNames(machines: Machines, method: Method, request: object): object {
  return mapFields(request, [...addressFields(method), 'acceptFrom'], (address) => ownName(machines, address));
}

function ownName(machines: Machines, address: string): string {
  const { name, machine } = splitAddress(address.trim().toLowerCase());
  if (machine === undefined) return address;
  if (!name || !machine || machine.includes('@')) {
    throw new NexusError(
      'bad_usage',
      `${JSON.stringify(address.slice(0, 80))} is not an address. Write NAME, or NAME@MACHINE, as "nexus members" lists them.`,
    );
  }
  const isKnownAs = !machines.named(machine) && machines.all().some(({ knownAs }) => knownAs === machine);
  return machine === THIS_MACHINE || isKnownAs ? name : address;
}
