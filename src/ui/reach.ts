// How far an agent of another machine is known.
import type { Agent } from '../protocol/agent.js';
import { span } from '../text/durations.js';

/** How old its last known state is, such as `3m ago`. */
export function ageOf({ lastContact }: Pick<Agent, 'lastContact'>): string {
  return lastContact ? `${span(Date.now() - Date.parse(lastContact))} ago` : 'when last seen';
}

export function onlyMail({ machine }: Agent): string {
  return `Only its name and state are known here. It takes mail, and all else is done on ${machine}.`;
}
