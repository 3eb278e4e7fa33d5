// Whether a caller may make a request.
import { NexusError } from '../../protocol/errors.js';
import { isMember } from '../../protocol/principal.js';
import type { Rule } from '../../protocol/request-rules.js';
import type { SettingsFile } from '../../store/settings.js';
import { kindOf, type Caller } from './identify.js';
import { notForThePage } from './page-limits.js';

/** Throws unless the rule and the user's settings both let this caller in. */
export function admit(caller: Caller, { who, does, otherwise }: Rule, settings: SettingsFile): void {
  if (!who.includes(kindOf(caller))) {
    if (caller.kind === 'unknown') throw caller.why;
    if (caller.via) throw notForThePage('do that');
    throw new NexusError(...(otherwise ?? ['forbidden', `That is not for ${caller.label} to ask.`]));
  }
  if (caller.kind === 'unknown' || !isMember(caller) || does === 'look' || does === 'write') return;
  const refuse = (why: string): never => {
    throw new NexusError('forbidden', `${caller.label} may not do this: ${why}. Ask your user to do it.`);
  };
  if (settings.current.agents.forbid.includes(does)) refuse(`the setting "agents.forbid" holds "${does}"`);
  if (settings.forbidUnread) refuse('the settings forbid agents something, and cannot be read');
}
