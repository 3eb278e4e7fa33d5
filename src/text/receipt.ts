import type { HeldReason, Message } from '../protocol/message.js';
import { span } from './durations.js';
import { printable } from './strings.js';
import { fullMoment, withoutVariables } from './words.js';

const HELD: Record<HeldReason, (to: string) => string> = {
  scheduled: (to) => `${to} gets it when it is due.`,
  starting: (to) => `${to} is starting, and gets it when ready.`,
  busy: (to) => `${to} is in a turn, and gets it next.`,
  waiting: (to) => `${to} is waiting for a person. See "nexus show ${to}".`,
  paused: (to) => `${to} is paused. Lift that with "nexus resume ${to}".`,
  limited: (to) =>
    `${to} has hit a provider limit. Unless it waits that out by itself, run "nexus resume ${to}" after the reset.`,
  budget: (to) => `${to} has reached a budget. "nexus show ${to}" says which, and how to raise it.`,
  offline: (to) => `${to} is offline, and gets it when back.`,
  stopped: (to) => `${to} was stopped. Start it with "nexus resume ${to}".`,
  loop: (to) => `Agents have been writing to each other without a person, who can go on with "nexus resume ${to}".`,
  version: (to) => `${to} runs under another version of Nexus. Take it over with "nexus restart ${to}".`,
  unreachable: (to) => `${to} gets it when the link to its machine is back. See why with "nexus machines".`,
  moved: (to) => `${to} was started before its home moved. Run "nexus restart ${to}".`,
};

export function explainHold(reason: HeldReason, agent: string): string {
  return HELD[reason](agent);
}

/** What has become of a message, in a sentence or two. */
export function receipt(message: Message): string {
  const { id, to, state, cutBy, error, contextLost, missingVariables } = message;
  const outcome = {
    queued: whileQueued(message),
    sending: `is on its way to ${to}.`,
    delivered: `is delivered to ${to}, whose turn is running.`,
    done:
      message.outcome === 'interrupted'
        ? `reached ${to}, whose turn was cut short${cutBy ? ` by the message ${cutBy}` : ''}.`
        : `is done: it reached ${to}.`,
    failed: `to ${to} failed.`,
    cancelled: `to ${to} is cancelled.`,
  }[state];
  const whose = cutBy && message.answer !== undefined ? ' The answer is that of the turn which took over.' : '';
  const lost = contextLost ? ` The earlier conversation of ${to} was gone, so it started afresh.` : '';
  const lacking = missingVariables.length > 0 ? ` ${printable(withoutVariables(to, missingVariables))}` : '';
  // An error on a message that is done belongs to the later turn that cut its own.
  const cause = error
    ? `${state === 'done' ? ' The turn that took over from it failed.' : ''} ${error.code}: ${printable(error.message)}`
    : '';
  return `${id} ${outcome}${whose}${lost}${lacking}${cause}`;
}

function whileQueued({ to, heldBecause, timing, dueAt }: Message): string {
  if (heldBecause === 'scheduled' && dueAt)
    return `goes to ${to} on ${fullMoment(new Date(dueAt))}, in ${span(Date.parse(dueAt) - Date.now())}.`;
  if (heldBecause === 'busy' && timing === 'interrupt') return `is queued for ${to}, and interrupts the running turn.`;
  return `is queued for ${to}${heldBecause ? `, held (${heldBecause}): ${explainHold(heldBecause, to)}` : '.'}`;
}

/** Whether a sender who has the answer should see the receipt as well. */
export function hasCaveat({ outcome, contextLost, missingVariables }: Message): boolean {
  return outcome === 'interrupted' || contextLost || missingVariables.length > 0;
}

/** For a message that looks like one of a harness's own commands. */
export function slashHint({ to, body }: Message): string | undefined {
  const [command] = /^\/[a-z][\w:-]{0,40}(?=\s|$)/i.exec(body.trimStart()) ?? [];
  return (
    command &&
    `${command} goes to the model as text. A command of the harness is typed in its own terminal: "nexus attach ${to}".`
  );
}
