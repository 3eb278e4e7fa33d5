import { HUMAN } from '../../protocol/names.js';
import { within } from '../../system/deferred.js';
import type { Daemon } from '../daemon.js';
import type { Address } from '../mail/intake.js';

const CATCH_UP_MS = 2000;

/** `human` is the user wherever they are, and `human@box` the inbox of that machine. */
export function addressOf({ roster, machines, outbox }: Daemon, text: string): Address {
  if (text.toLowerCase() === HUMAN) return HUMAN;
  const place = machines.placeOf(text);
  if (place?.name === HUMAN) return outbox.open(place.machine, { sessionId: HUMAN, name: null });
  const far = machines.findAgent(text);
  return far ? outbox.open(far.machine, far.agent) : roster.mailboxOf(roster.find(text));
}

/** A far agent may be newer than what has been heard of its machine. Undefined if there is nothing to wait for. */
export function catchUpOn(daemon: Daemon, text: string): Promise<unknown> | undefined {
  const { machine, name = '' } = daemon.machines.placeOf(text) ?? {};
  if (!machine || name === HUMAN || machine.copy.find(name)) return undefined;
  return daemon.dialler
    .awaitTry(machine)
    .then(() => within(CATCH_UP_MS, Promise.allSettled([machine.link?.ask('ping', {})])));
}
