// Whether an agent went down with its machine. No event says so, and a logout or a container keeps the boot's id.
import type { Note } from '../../protocol/host-api.js';
import type { LastSignal } from '../../store/last-signal.js';

/** A shutdown asks first, and systemd gives each process 90 s. What it kills, it kills at once. */
const DOUBT_MS = { signalled: 120_000, killed: 1000 };
/** The harness may get the signal before its host, and the hosts of earlier releases note none. */
const BY_SIGNAL =
  /^(It was stopped|Its terminal was closed|\S+ (was killed by SIG(TERM|HUP)|exited with code (129|143)))\./;

export interface End {
  notes: Note | undefined;
  signal: LastSignal | undefined;
  /** This daemon knew the host alive. */
  isWitnessed: boolean;
}

/** For an end that Nexus did not ask for. If its witness still runs after `doubtMs`, the machine has not gone down. */
export function judgeLoss({ notes, signal, isWitnessed }: End): { doubtMs?: number } | undefined {
  const ending = notes?.ending;
  const isSignalled = signal !== undefined || BY_SIGNAL.test(ending ?? '');
  if (signal === 'closed' || (ending !== undefined && !isSignalled)) return undefined;
  return isWitnessed ? { doubtMs: isSignalled ? DOUBT_MS.signalled : DOUBT_MS.killed } : {};
}
