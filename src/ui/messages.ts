import type { Message } from '../protocol/message.js';
import type { Paint } from '../text/paint.js';
import { receipt } from '../text/receipt.js';
import { printable } from '../text/strings.js';
import { excerpt, indent, moment } from '../text/words.js';
import { table } from './table.js';

const BODY_LENGTH = 48;

export function messageTable(messages: Message[], paint: Paint, whenEmpty: string): string {
  if (messages.length === 0) return whenEmpty;
  const state = ({ state, outcome, heldBecause, error }: Message): string =>
    error
      ? paint('red', `${state} (${error.code})`)
      : heldBecause
        ? paint('yellow', `${state} (${heldBecause})`)
        : state + (outcome === 'interrupted' ? ' (cut)' : '');
  return table([
    ['ID', 'TIME', 'FROM', 'TO', 'STATE', 'TEXT'].map((title) => paint('dim', title)),
    ...messages.map((each) => [
      each.id,
      moment(each.dueAt ?? each.acceptedAt),
      each.from,
      each.to,
      state(each),
      excerpt(each.body, BODY_LENGTH),
    ]),
  ]);
}

/** A message to read: who wrote it and when, then all of it. */
export function messageText({ from, to, acceptedAt, dueAt, body }: Message, paint: Paint): string {
  const when = dueAt ? `written ${moment(acceptedAt)} for ${moment(dueAt)}` : moment(acceptedAt);
  return `${paint('bold', from)} ${paint('dim', `to ${to}, ${when}`)}\n${indent(printable(body).trimEnd())}`;
}

export function messageSheet(message: Message, paint: Paint): string {
  const requeue = message.state === 'failed' ? `\nSend it again with "nexus admin dlq requeue ${message.id}".` : '';
  const cancel = message.heldBecause === 'scheduled' ? `\nTake it back with "nexus message cancel ${message.id}".` : '';
  return `${messageText(message, paint)}\n\n${receipt(message)}${requeue}${cancel}`;
}
