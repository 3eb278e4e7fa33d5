import type { HeldReason, Message } from '../protocol/message.js';
import { printable } from './strings.js';
import { withoutVariables } from './words.js';

const HELD: Record<HeldReason, (to: string) => string> = {
  starting: (to) => `${to} is starting, and gets it when ready.`,
  busy: (to) => `${to} is in a turn, and gets it next.`,
  waiting: (to) => `${to} is waiting for a person. See "nexus show ${to}".`,
  paused: (to) => `${to} is paused. Lift that with "nexus resume ${to}".`,
  limited: (to) => `${to} has hit a provider limit. When that has reset, run "nexus resume ${to}".`,
  offline: (to) => `${to} is offline, and gets it when back.`,
  stopped: (to) => `${to} was stopped. Start it with "nexus resume ${to}".`,
  loop: (to) => `Agents have been writing to each other without a person, who can go on with "nexus resume ${to}".`,
  version: (to) => `${to} runs under another version of Nexus. Take it over with "nexus restart ${to}".`,
  moved: (to) => `${to} was started before its home moved. Run "nexus restart ${to}".`,
};

export function explainHold(reason: HeldReason, agent: string): string {
  return HELD[reason](agent);
}

/** What has become of a message, in a sentence or two. */
export function receipt({ id, to, state, heldBecause, error, contextLost, missingVariables }: Message): string {
  const outcome = {
    queued: heldBecause
      ? `is queued for ${to}, held (${heldBecause}): ${explainHold(heldBecause, to)}`
      : `is queued for ${to}.`,
    sending: `is on its way to ${to}, who has not confirmed it yet.`,
    delivered: `is delivered to ${to}, whose turn is running.`,
    done: `is done: it reached ${to}.`,
    failed: `to ${to} failed.`,
    cancelled: `to ${to} is cancelled.`,
  }[state];
  const lost = contextLost ? ` The earlier conversation of ${to} was gone, so it started afresh.` : '';
  const lacking = missingVariables.length > 0 ? ` ${printable(withoutVariables(to, missingVariables))}` : '';
  // An error on a message that is done belongs to the later turn that cut its own.
  const cause = error
    ? `${state === 'done' ? ' The turn that took over from it failed.' : ''} ${error.code}: ${printable(error.message)}`
    : '';
  return `${id} ${outcome}${lost}${lacking}${cause}`;
}

/** Whether a sender who has the answer should see the receipt as well. */
export function hasCaveat({ contextLost, missingVariables }: Message): boolean {
  return contextLost || missingVariables.length > 0;
}
