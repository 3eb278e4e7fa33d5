import type { HostParams, HostStatus, Mail } from '../../protocol/host-api.js';
import type { StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import { deferred, type Deferred } from '../../system/deferred.js';
import type { Mailbox } from '../mail/mailbox.js';
import type { Receipts } from '../mail/receipts.js';
import type { Line } from './link.js';
import type { Member } from './member.js';

/** A registered program that takes its mail over its own connection. Each batch counts as a turn. */
export class Listener implements Line {
  #taker?: Deferred<StoredMessage[]>;
  #batch: Mail[] = [];
  #turn: number;
  #since = new Date().toISOString();

  constructor(
    private readonly member: Member,
    private readonly mailbox: Mailbox,
    private readonly parts: { journal: Journal; receipts: Receipts },
  ) {
    this.#turn = mailbox.lastMail?.turn ?? 0;
  }

  get status(): HostStatus {
    return {
      state: this.#taker ? 'idle' : 'busy',
      detail: null,
      since: this.#since,
      turn: this.#turn,
      cuttable: false,
      pid: null,
      approvals: [],
      busy: { interrupt: 'cancel', steer: false },
    };
  }

  take(): Promise<StoredMessage[]> {
    const { promise } = (this.#taker = deferred());
    this.#since = new Date().toISOString();
    this.member.link.connect(this);
    return promise;
  }

  deliver({ mail }: HostParams<'deliver'>): Promise<boolean> {
    // There are no host's notes here, so the journal itself must know that the batch went out.
    this.parts.journal.sync();
    this.#batch = mail;
    this.#turn++;
    this.#taker?.resolve(this.#messagesOf(mail));
    this.#taker = undefined;
    return Promise.resolve(true);
  }

  confirm(): StoredMessage[] {
    const batch = this.#batch.splice(0);
    const messages = this.#messagesOf(batch);
    const receipt = {
      state: 'done',
      outcome: 'completed',
      turn: this.#turn,
      deliveredAt: new Date().toISOString(),
    } as const;
    this.parts.receipts.apply(
      this.mailbox,
      batch.map(({ id, attempt }) => ({ id, attempt, ...receipt })),
    );
    this.member.changed();
    return messages;
  }

  close(why?: Error): void {
    const { id, link } = this.member;
    if (link.line !== this) return;
    this.#taker?.reject(why);
    this.parts.receipts.orphan(id, 'Its listener went away.');
    link.connect(undefined);
  }

  #messagesOf(mail: Mail[]): StoredMessage[] {
    return mail.flatMap(({ id }) => this.parts.journal.get(id) ?? []);
  }
}
