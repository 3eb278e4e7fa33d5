// Whether a caller may make a request.
import { NexusError } from '../../protocol/errors.js';
import { isMember } from '../../protocol/principal.js';
import type { Power, Rule } from '../../protocol/request-rules.js';
import type { Caller } from './identify.js';

/** Throws unless the rule and the user's settings both let this caller in. */
export function admit(caller: Caller, { who, does, otherwise }: Rule, forbidden: Power[]): void {
  if (!who.includes(caller.kind)) {
    if (caller.kind === 'unknown') throw caller.why;
    throw new NexusError(...(otherwise ?? ['forbidden', `That is not for ${caller.label} to ask.`]));
  }
  if (caller.kind === 'unknown' || !isMember(caller) || !forbidden.some((power) => power === does)) return;
  throw new NexusError(
    'forbidden',
    `${caller.label} may not do this: the setting "agents.forbid" holds "${does}". Ask your user to do it.`,
  );
}
