import { isDisconnect } from '../../protocol/errors.js';
import { attemptKey, isOver, type Handover } from '../../protocol/host-api.js';
import type { Failure } from '../../protocol/message.js';
import type { Progress, StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import { noteArrival } from './hops.js';
import type { LocalMailbox, Mailbox } from './mailbox.js';
import { progressAfter, progressOrphaned, progressUnnoted } from './progress.js';

const FORGET_AFTER = 256;

/** Writes what becomes of messages into the journal, and tells those who listen. */
export class Receipts {
  constructor(private readonly parts: { journal: Journal; events: Events; faults: Pick<Faults, 'report'> }) {}

  move(message: StoredMessage, change: Partial<Progress> | undefined): void {
    if (!change) return;
    this.parts.journal.update(message, change.state === 'failed' ? { ...change, untold: true } : change);
    this.parts.events.emit('message', message);
  }

  /** Takes a recipient's word on some of its mail. */
  apply(mailbox: Mailbox, handovers: Handover[]): void {
    for (const handover of handovers) {
      const { id, attempt, state, turn } = handover;
      if (isOver(handover)) mailbox.settled.push({ id, attempt });
      const message = this.parts.journal.get(id);
      if (!message) continue;
      const change = progressAfter(message, handover);
      this.move(message, change);
      if (turn !== undefined) noteArrival(mailbox, message, turn);
      if (change && state === 'returned') mailbox.drops.set(id, (mailbox.drops.get(id) ?? 0) + 1);
    }
    // A harness that takes part of a batch and gives the rest back is getting on.
    const taken = handovers.filter(({ turn }) => turn !== undefined);
    if (taken.length > 0) mailbox.revivals = mailbox.refusals = 0;
    // Until its turn ends, mail may still come back unread.
    if (taken.some(isOver)) mailbox.clearSetbacks();
    if (mailbox.settled.length >= FORGET_AFTER && mailbox.isLocal()) void this.#letForget(mailbox);
  }

  /** Takes all that a recipient knows, and so also learns what never reached it. */
  reconcile(mailbox: Mailbox, handovers: Handover[]): void {
    mailbox.settled = [];
    this.apply(mailbox, handovers);
    const noted = new Set(handovers.map(attemptKey));
    for (const message of this.parts.journal.openFor(mailbox.id)) {
      if (!noted.has(attemptKey(message))) this.move(message, progressUnnoted(message));
    }
  }

  /** Ends the mail that was out with a recipient who is gone. */
  orphan(id: string, why: string): void {
    for (const message of this.parts.journal.openFor(id)) this.move(message, progressOrphaned(message, why));
  }

  /** Makes dead letters of all the mail that is still on its way to a recipient. */
  failAll(id: string, error: Failure): void {
    for (const message of this.parts.journal.openFor(id)) this.move(message, { state: 'failed', error });
  }

  /** A recipient keeps each outcome until the journal has it on disk. One sync covers many. */
  async #letForget({ recipient, settled, label }: LocalMailbox): Promise<void> {
    try {
      this.parts.journal.sync();
      await recipient.forget({ attempts: settled.splice(0) });
    } catch (error) {
      if (!isDisconnect(error)) this.parts.faults.report(`The receipts of ${label} were not settled`, error, label);
    }
  }
}
