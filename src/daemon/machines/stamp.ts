import { addressOn } from '../../protocol/address.js';
import type { Sender } from '../../protocol/link-api.js';
import { HUMAN, NEXUS } from '../../protocol/names.js';
import { NEXUS_ITSELF, THE_PERSON, type Principal } from '../../protocol/principal.js';

/**
 * Who a sender is here. Only a machine that has a login here speaks as the person or as Nexus, or for a third machine.
 * Undefined if it claims more than that.
 */
export function stamp(
  { id, label, machine: third }: Sender,
  speaker: { id: string; name: string },
  hasLogin: boolean,
): Principal | undefined {
  if (third && !hasLogin) return undefined;
  if (!third && hasLogin && (id === HUMAN || id === NEXUS)) return id === HUMAN ? THE_PERSON : NEXUS_ITSELF;
  const origin = third ?? speaker;
  return { kind: 'agent', id: addressOn(origin.id, id), label: addressOn(origin.name, label) };
}
