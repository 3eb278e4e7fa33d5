import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemOf } from '../../protocol/daemon-api.js';
import { codeOf, messageOf } from '../../protocol/errors.js';
import { NEXUS } from '../../protocol/names.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { Daemon } from '../daemon.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';
import { stamp } from './stamp.js';
import { ourAdvice } from './terms.js';

const RETRY_MS = 10_000;

/** Copies what a machine's agents write to their user into this inbox, for as long as the link lasts. */
export async function followInbox({ arrivals, machines, log }: Daemon, machine: FarMachine, link: Link): Promise<void> {
  const copy = async ({ id, seq, from: label, fromId, body }: ItemOf<'inboxAfter'>): Promise<void> => {
    const from = stamp({ id: fromId, label }, machine, false);
    // A note of its Nexus comes with an alert of its own.
    const isNote = fromId === NEXUS;
    try {
      const text = isNote ? ourAdvice(machine, body) : body;
      if (from) await arrivals.copyToInbox(machine, { id, from, body: text, silent: isNote });
    } catch (error) {
      if (codeOf(error) !== 'bad_usage') throw error;
    }
    machines.note(machine, { inboxAt: seq });
  };

  while (link.isUp) {
    try {
      await machine.call('inboxAfter', { seq: machine.data.inboxAt ?? 0 }, { by: NEXUS_ITSELF, onItem: copy });
    } catch (error) {
      if (link.isUp) log.warn(`The inbox of ${machine.name} has to wait: ${messageOf(error)}`);
    }
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}
