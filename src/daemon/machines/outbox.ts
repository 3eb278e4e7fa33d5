// Mail on its way to other machines.
import { splitAddress } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import { FRAME_ENTRIES, type Receipt } from '../../protocol/link-api.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import { isDeadLetter, isOpen } from '../../store/replay.js';
import { inChunks } from '../../system/chunks.js';
import type { Daemon } from '../daemon.js';
import type { Mailbox } from '../mail/mailbox.js';
import type { FarMachine } from './far-machine.js';
import { FarMailbox, type Parts } from './far-mailbox.js';
import { progressAfterReceipt } from './mirror.js';

export class Outbox {
  /** By the id of their party. */
  readonly #mailboxes = new Map<string, FarMailbox>();

  constructor(private readonly parts: Parts & Pick<Daemon, 'receipts' | 'machines'>) {}

  /** `name` stands in once the agent has gone. */
  open(machine: FarMachine, { sessionId, name }: Pick<Agent, 'sessionId' | 'name'>): Mailbox {
    const known = this.parts.courier.find(machine.partyId(sessionId));
    if (known) return known;
    const mailbox = new FarMailbox(machine, sessionId, name ?? sessionId, this.parts);
    this.#mailboxes.set(mailbox.party.id, mailbox);
    return this.parts.courier.open(mailbox);
  }

  /** For the recipient of a stored message. Undefined unless that is on a known machine. */
  reopen({ id, label }: Party): Mailbox | undefined {
    const { name: sessionId, machine: machineId = '' } = splitAddress(id);
    const machine = this.parts.machines.get(machineId);
    return machine && this.open(machine, { sessionId, name: splitAddress(label).name });
  }

  /** Opens the mailboxes that the journal has mail for. */
  takeOver(): void {
    for (const message of this.parts.journal.recent())
      if (isOpen(message) || isDeadLetter(message)) this.reopen(message.letter.to);
    for (const id of this.#mailboxes.keys()) this.parts.courier.review(id);
  }

  /** What is on its way to a machine, timed mail included. */
  mailFor(machine: FarMachine): StoredMessage[] {
    return this.#of(machine).flatMap(({ party }) => this.parts.courier.mailOf(party.id));
  }

  heldFor(machine: FarMachine): number {
    return this.mailFor(machine).filter(({ crossedTo }) => crossedTo !== machine.nextStop.id).length;
  }

  /** After any change of link, it asks about all that has crossed, and offers all that may not have. */
  startAfresh(machine: FarMachine): void {
    const { journal, courier } = this.parts;
    for (const mailbox of this.#of(machine)) {
      const { id } = mailbox.party;
      const crossed = [...courier.mailOf(id), ...journal.deadFor(id)].filter((each) => mailbox.hasCrossed(each));
      mailbox.startAfresh();
      for (const some of inChunks(crossed, FRAME_ENTRIES)) machine.link?.tell('ask', { ids: some.map(({ id }) => id) });
      courier.review(id);
    }
  }

  /** That machine's link has room again. */
  goOn(stop: FarMachine): void {
    for (const [id, { machine }] of this.#mailboxes)
      if (machine.nextStop === stop && this.parts.courier.mailOf(id).length > 0) this.parts.courier.review(id);
  }

  /** A machine has a say only on the mail that was handed to it. */
  takeReceipts(from: FarMachine, receipts: Receipt[]): void {
    const { journal, courier, events } = this.parts;
    const touched = new Set<string>();
    const { putOff } = from;
    for (const receipt of receipts) {
      const message = journal.get(receipt.id);
      const mailbox = message && this.#mailboxes.get(message.letter.to.id);
      if (!message || mailbox?.machine.nextStop !== from) continue;
      touched.add(message.letter.to.id);
      if (receipt.is === 'later') mailbox.putOff(receipt.round);
      if (receipt.is === 'later') from.putOff = receipt.why;
      if (receipt.is === 'here' && receipt.took) from.putOff = undefined;
      if (receipt.is === 'here' && receipt.progress.state === 'queued' && receipt.held !== 'scheduled')
        mailbox.held = receipt.held;
      const change = progressAfterReceipt(message, receipt, from);
      // A dead letter is told of once, however often it is asked about.
      if (change?.state === 'failed' && message.state === 'failed') journal.update(message, change);
      else this.parts.receipts.move(message, change);
    }
    for (const id of touched) courier.review(id);
    if (putOff !== from.putOff) events.emit('machine', from.id);
  }

  close(machine: FarMachine): void {
    const { courier, receipts } = this.parts;
    const message = `The machine ${machine.name} was removed, and may have had this message already.`;
    for (const each of this.mailFor(machine).filter(({ offered }) => offered))
      receipts.move(each, { state: 'failed', error: { code: 'outcome_unknown', message }, crossedTo: undefined });
    for (const mailbox of this.#of(machine)) {
      mailbox.startAfresh();
      this.#mailboxes.delete(mailbox.party.id);
      courier.close(mailbox.party.id, `The machine ${machine.name} was removed.`);
    }
  }

  #of(machine: FarMachine): FarMailbox[] {
    return [...this.#mailboxes.values()].filter((mailbox) => mailbox.machine === machine);
  }
}
