// When mail goes out. This is the one place that decides it.
import type { BusyAbilities } from '../../harnesses/harness.js';
import { LIMITS } from '../../protocol/limits.js';
import type { HeldReason, Timing } from '../../protocol/message.js';

export type Presence =
  | { state: 'idle' | 'waiting' | 'starting' | 'moved' }
  | { state: 'busy'; cuttable: boolean; abilities: BusyAbilities }
  | { state: 'offline'; revivable: boolean }
  /** It runs under a host that this daemon cannot speak to. */
  | { state: 'unreachable' };

export interface Situation {
  presence: Presence;
  paused: boolean;
  limited: boolean;
  /** It has reached a budget. */
  spent?: boolean;
  stopped: boolean;
  /** A batch is out, and the harness has not confirmed it. */
  unconfirmed: boolean;
  hopLimit: number;
}

export interface Waiting {
  timing: Timing;
  hop: number;
  size: number;
  /** Not worth a revival. */
  quiet?: boolean;
  /** Work that was cut, which goes without the mail that came after it. */
  resumed?: boolean;
}

/** What to do next, and why the mail that stays behind is held. */
export type Decision = { held: HeldReason | null } & (
  { action: 'wait' | 'revive' | 'cut' } | { action: 'deliver'; how: 'start' | 'steer' | 'preempt'; count: number }
);

/** `queue` is the agent's queued mail, in the order accepted. */
export function decide(situation: Situation, queue: Waiting[]): Decision {
  const { presence, paused, limited, stopped, unconfirmed, hopLimit } = situation;
  if (queue.length === 0) return { action: 'wait', held: null };
  if (paused) return hold('paused');
  if (situation.spent) return hold('budget');
  if (limited) return hold('limited');
  const batch = nextBatch(queue, hopLimit);
  if (batch.length === 0) return hold('loop');

  switch (presence.state) {
    case 'unreachable':
      return hold('version');
    case 'offline':
      if (stopped) return hold('stopped');
      return { action: presence.revivable && batch.some(({ quiet }) => !quiet) ? 'revive' : 'wait', held: 'offline' };
    case 'starting':
    case 'waiting':
    case 'moved':
      return hold(presence.state);
    case 'idle':
      // A second batch could overtake a first that comes back.
      return unconfirmed ? hold('busy') : deliver('start', batch);
    case 'busy':
      return whileBusy(presence, unconfirmed, batch);
  }
}

function whileBusy(
  { cuttable, abilities }: Extract<Presence, { state: 'busy' }>,
  unconfirmed: boolean,
  batch: Waiting[],
): Decision {
  const wants = (timing: Timing): boolean => batch.some((message) => message.timing === timing);
  if (!cuttable) return hold('busy');
  if (wants('interrupt')) {
    if (abilities.interrupt !== 'cancel' && !unconfirmed) return deliver(abilities.interrupt, batch);
    return { action: abilities.interrupt === 'steer' ? 'wait' : 'cut', held: 'busy' };
  }
  return wants('steer') && abilities.steer && !unconfirmed ? deliver('steer', batch) : hold('busy');
}

/** All that waits, up to the first message past the hop limit or the size of a batch. */
function nextBatch(queue: Waiting[], hopLimit: number): Waiting[] {
  let size = 0;
  const isApart = ({ resumed }: Waiting): boolean => queue[0]?.resumed === true && !resumed;
  const end = queue.findIndex(
    (message) => message.hop > hopLimit || isApart(message) || (size += message.size) > LIMITS.batchBytes,
  );
  return end === -1 ? queue : queue.slice(0, end);
}

function hold(held: HeldReason): Decision {
  return { action: 'wait', held };
}

function deliver(how: 'start' | 'steer' | 'preempt', batch: Waiting[]): Decision {
  return { action: 'deliver', how, count: batch.length, held: 'busy' };
}
