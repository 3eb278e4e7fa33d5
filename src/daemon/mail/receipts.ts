import { attemptKey, isOver, type Handover } from '../../protocol/host-api.js';
import type { Failure } from '../../protocol/message.js';
import type { Progress, StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { Member } from '../agents/member.js';
import type { Events } from '../events.js';
import { noteArrival } from './hops.js';
import { progressAfter, progressOrphaned, progressUnnoted } from './progress.js';

const FORGET_AFTER = 256;

/** Writes what becomes of messages into the journal, and tells those who listen. */
export class Receipts {
  constructor(
    private readonly journal: Journal,
    private readonly events: Events,
  ) {}

  move(message: StoredMessage, change: Partial<Progress> | undefined): void {
    if (!change) return;
    this.journal.update(message, change);
    this.events.emit('message', message);
  }

  /** Takes a host's word on some of its mail. */
  apply(member: Member, handovers: Handover[]): void {
    for (const handover of handovers) {
      const message = this.journal.get(handover.id);
      if (message) this.move(message, progressAfter(message, handover));
      if (message && handover.turn !== undefined) noteArrival(member, message, handover.turn);
    }
    if (handovers.some(({ turn }) => turn !== undefined)) member.setbacks = 0;
    if (handovers.some(({ state }) => state === 'returned')) member.setbacks++;
    this.#letHostForget(member, handovers.filter(isOver));
  }

  /** Takes all that a host knows, and so also learns what never reached it. */
  reconcile(member: Member, handovers: Handover[]): void {
    this.apply(member, handovers);
    const noted = new Set(handovers.map(attemptKey));
    for (const message of this.journal.openFor(member.id)) {
      if (!noted.has(attemptKey(message))) this.move(message, progressUnnoted(message));
    }
  }

  /** Ends the mail that was out with a recipient who is gone. */
  orphan(member: Member, why: string): void {
    for (const message of this.journal.openFor(member.id)) this.move(message, progressOrphaned(message, why));
  }

  /** Makes dead letters of all the mail that is still on its way to an agent. */
  failAll(sessionId: string, error: Failure): void {
    for (const message of this.journal.openFor(sessionId)) this.move(message, { state: 'failed', error });
  }

  /** A host keeps each outcome until the journal has it on disk. One sync covers many. */
  #letHostForget({ host }: Member, settled: Handover[]): void {
    if (!host) return;
    for (const handover of settled) host.settled.push(handover);
    if (host.settled.length < FORGET_AFTER) return;
    try {
      this.journal.sync();
    } catch {
      return;
    }
    const attempts = host.settled.splice(0).map(({ id, attempt }) => ({ id, attempt }));
    host.call('forget', { attempts }).catch(() => {});
  }
}
