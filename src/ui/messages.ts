import type { HeldReason, Message } from '../protocol/message.js';
import { printable } from '../system/text.js';
import type { Paint } from './paint.js';
import { table } from './table.js';
import { excerpt, indent, moment } from './words.js';

const BODY_LENGTH = 48;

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
};

export function explainHold(reason: HeldReason, agent: string): string {
  return HELD[reason](agent);
}

/** What has become of a message, in a sentence or two. */
export function receipt({ id, to, state, heldBecause, error, contextLost }: Message): string {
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
  // An error on a message that is done belongs to the later turn that cut its own.
  const cause = error
    ? `${state === 'done' ? ' The turn that took over from it failed.' : ''} ${error.code}: ${printable(error.message)}`
    : '';
  return `${id} ${outcome}${lost}${cause}`;
}

export function messageTable(messages: Message[], paint: Paint, whenEmpty: string): string {
  if (messages.length === 0) return whenEmpty;
  const state = ({ state, heldBecause, error }: Message): string =>
    error
      ? paint('red', `${state} (${error.code})`)
      : heldBecause
        ? paint('yellow', `${state} (${heldBecause})`)
        : state;
  return table([
    ['ID', 'TIME', 'FROM', 'TO', 'STATE', 'TEXT'].map((title) => paint('dim', title)),
    ...messages.map((each) => [
      each.id,
      moment(each.acceptedAt),
      each.from,
      each.to,
      state(each),
      excerpt(each.body, BODY_LENGTH),
    ]),
  ]);
}

/** A message to read: who wrote it and when, then all of it. */
export function letter({ from, to, acceptedAt, body }: Message, paint: Paint): string {
  return `${paint('bold', from)} ${paint('dim', `to ${to}, ${moment(acceptedAt)}`)}\n${indent(printable(body).trimEnd())}`;
}

export function messageSheet(message: Message, paint: Paint): string {
  const requeue = message.state === 'failed' ? `\nSend it again with "nexus admin dlq requeue ${message.id}".` : '';
  return `${letter(message, paint)}\n\n${receipt(message)}${requeue}`;
}
