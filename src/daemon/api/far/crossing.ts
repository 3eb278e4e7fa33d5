import { splitAddress } from '../../../protocol/address.js';
import { NexusError } from '../../../protocol/errors.js';
import type { StoredMessage } from '../../../protocol/stored.js';
import { isOpen } from '../../../store/replay.js';
import type { Daemon } from '../../daemon.js';
import { purge } from '../../mail/requeue.js';

/** The message is safe by now. This only makes its receipt say what the other machine has made of it. */
const CROSSING_MS = 1500;

/** Gives a refusal that comes in time, as a local sender would get it. That message is then no dead letter. */
export async function awaitCrossing(daemon: Daemon, message: StoredMessage): Promise<NexusError | undefined> {
  const machine = daemon.machines.get(splitAddress(message.letter.to.id).machine ?? '');
  if (!machine) return undefined;
  const isHopeless = (): boolean =>
    machine.putOff !== undefined || (!machine.link && (!machine.isDialled || !!machine.fault));
  await daemon.events.untilWithin(CROSSING_MS, message, () => !!message.crossedTo || !isOpen(message) || isHopeless());
  const { error, crossedTo } = message;
  if (!error || crossedTo || message.purged) return undefined;
  purge(daemon, [message]);
  return new NexusError(error.code === 'agent_removed' ? 'no_such_agent' : 'not_accepted', error.message);
}
