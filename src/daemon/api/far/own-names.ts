// An agent of this machine may be named as others know it, or as `ada@local`.
import { splitAddress, THIS_MACHINE } from '../../../protocol/address.js';
import type { Method } from '../../../protocol/daemon-api.js';
import { NexusError } from '../../../protocol/errors.js';
import type { Machines } from '../../machines/machines.js';

const ADDRESSES = ['agent', 'to', 'acceptFrom'];
const MORE_ADDRESSES: { [M in Method]?: string } = { diff: 'name', land: 'names' };

/** The same request, with the bare name for each such address. */
export function withOwnNames(machines: Machines, method: Method, request: object): object {
  const read = (value: unknown): unknown => (typeof value === 'string' ? ownName(machines, value) : value);
  const fields = Object.entries(request).map(([field, value]: [string, unknown]) => {
    if (!ADDRESSES.includes(field) && field !== MORE_ADDRESSES[method]) return [field, value];
    return [field, Array.isArray(value) ? value.map(read) : read(value)];
  });
  return Object.fromEntries(fields) as object;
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
