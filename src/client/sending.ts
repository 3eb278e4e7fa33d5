import { checkBody } from '../protocol/body.js';
import { newId } from '../protocol/ids.js';
import type { Message } from '../protocol/message.js';
import { HUMAN } from '../protocol/names.js';
import type { Calls } from './calls.js';
import type { AskOptions, SendOptions } from './options.js';
import { TimeLimit } from './time-limit.js';

const AGENT_TIMEOUT_MS = 5 * 60_000;

/** With no recipient, it goes to whoever last wrote to the caller. */
export async function send(
  calls: Calls,
  to: string | undefined,
  body: string,
  { timing, key }: SendOptions,
): Promise<Message> {
  checkBody(body);
  const id = newId('m');
  return calls.call('send', (again) => ({ id, again, to, body, timing, key }));
}

/** The time limit counts from acceptance, so a timeout always leaves the message on its way. */
export async function ask(
  calls: Calls,
  to: string | undefined,
  body: string,
  options: AskOptions & { disposable?: boolean },
): Promise<Message> {
  checkBody(body);
  const { timing, key, signal, timeoutMs, disposable } = options;
  const id = newId('m');
  const limit = new TimeLimit({ timeoutMs, signal });
  const onItem = (message: Message): void => {
    limit.start(
      `No answer from ${message.to} yet. The message is still on its way: follow it with "nexus message show ${message.id}".`,
      message.from === HUMAN ? undefined : AGENT_TIMEOUT_MS,
    );
    options.onAccepted?.(message);
  };
  return calls
    .follow('send', (again) => ({ id, again, to, body, timing, key, disposable, wait: true }), {
      signal: limit.signal,
      onItem,
    })
    .finally(() => limit.stop());
}
