// Whom the bare names in a list of senders mean. It is a permission, so it is settled once, and stored whole.
import { addressOn, splitAddress } from '../../protocol/address.js';
import { faultOfName } from '../../protocol/names.js';
import { inScope } from '../../protocol/scopes.js';

/** The names of the agents on a machine, or on this one. */
type NamesOn = (machine: string | undefined) => (string | null)[];

/** The first of these scopes that has such an agent, where undefined is no scope. While none has, any of them. */
export function wholeSenders(senders: string[], scopes: (string | undefined)[], namesOn: NamesOn): string[] {
  return senders.flatMap((sender) => {
    const { name, machine } = splitAddress(sender.trim().toLowerCase());
    const meant = [...new Set(scopes.map((scope) => inScope(scope, name)))];
    if (faultOfName(name) || meant.every((each) => each === name)) return sender;
    const found = meant.find((each) => namesOn(machine).includes(each));
    return (found ? [found] : meant).map((each) => addressOn(machine, each));
  });
}
