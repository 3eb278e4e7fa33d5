import { checkBody } from '../protocol/body.js';
import { newId } from '../protocol/ids.js';
import type { Message } from '../protocol/message.js';
import { HUMAN } from '../protocol/names.js';
import type { Calls } from './calls.js';
import { timeOf } from './dates.js';
import type { AskOptions, SendOptions } from './options.js';
import { TimeLimit } from './time-limit.js';

const AGENT_TIMEOUT_MS = 5 * 60_000;

/** With no recipient, it goes to whoever last wrote to the caller. */
export async function send(calls: Calls, to: string | undefined, body: string, options: SendOptions): Promise<Message> {
  checkBody(body);
  const { timing, key } = options;
  const [id, at] = [newId('m'), timeOf('at', options.at)];
  return calls.call('send', (again) => ({ id, again, to, body, timing, key, at }));
}

/** The time limit counts from acceptance, or from when timed mail is due, so a timeout always leaves the message on its way. */
export async function ask(
  calls: Calls,
  to: string | undefined,
  body: string,
  options: AskOptions & { disposable?: boolean },
): Promise<Message> {
  checkBody(body);
  const { timing, key, signal, timeoutMs, disposable } = options;
  const [id, at] = [newId('m'), timeOf('at', options.at)];
  let isAccepted = false;
  const limit = new TimeLimit({ timeoutMs, signal });
  const onItem = (message: Message): void => {
    if (message.heldBecause !== 'scheduled')
      limit.start(
        `No answer from ${message.to} yet. The message is still on its way: follow it with "nexus message show ${message.id}".`,
        message.from === HUMAN ? undefined : AGENT_TIMEOUT_MS,
      );
    if (!isAccepted) options.onAccepted?.(message);
    isAccepted = true;
  };
  return calls
    .follow('send', (again) => ({ id, again, to, body, timing, key, at, disposable, wait: true }), {
      signal: limit.signal,
      onItem,
    })
    .finally(() => limit.stop());
}
