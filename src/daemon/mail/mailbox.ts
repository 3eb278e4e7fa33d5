import type { HostParams } from '../../protocol/host-api.js';
import type { HeldReason } from '../../protocol/message.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import type { Situation } from './policy.js';

/** Whoever mail can be addressed to. */
interface Addressee {
  readonly party: Party;
  /** Names, session ids and `human`; null lets all write. */
  readonly acceptFrom: string[] | null;
  /** Whoever changes any of this calls `Courier.review`. */
  readonly standing: Pick<Situation, 'presence' | 'paused' | 'limited' | 'spent' | 'stopped'> & { turn: number };
  /** Why it last ended. */
  readonly ending?: string;
  /** Variables that it has lost, which each receipt names. */
  readonly missingVariables?: string[];
  /** New mail is coming, which lifts a stop. */
  expectMail(): void;
}

/** Whoever takes mail when the delivery policy says so. This is all that the courier knows of them. */
export interface Recipient extends Addressee {
  /** Brings it back. If it never will be, the recipient fails its own waiting mail. */
  wake(): Promise<void>;
  /** False means "not now". What becomes of the batch is told to `Receipts`. */
  deliver(params: HostParams<'deliver'>): Promise<boolean>;
  cut(params: HostParams<'cut'>): Promise<unknown>;
  /** The journal has the end of these attempts on disk. */
  forget(params: HostParams<'forget'>): Promise<unknown>;
}

/** `last` is the message whose turn gave the answer. */
export interface Answer {
  last: StoredMessage;
  answer?: string;
}

/** Whoever passes mail on to another machine, where the policy is applied. */
export interface Relay extends Addressee {
  readonly isLinked: boolean;
  /** Gets all that is on its way, and says why the queued part of it is held. */
  passOn(mail: StoredMessage[]): HeldReason | null;
  answerTo(message: StoredMessage, signal: AbortSignal): Promise<Answer>;
  purge(message: StoredMessage): void;
}

export type LocalMailbox = Mailbox & { recipient: Recipient };

/** What is remembered of one recipient's mail besides the journal. Only `mail/` writes to it. */
export class Mailbox {
  /** Why its queued mail stays behind, as of the last review. */
  held: HeldReason | null = null;
  /** The turn that its latest mail went into. */
  lastMail?: { turn: number; hop: number };
  /** Set for a moment after a failure that may pass, with its cause. */
  trouble?: { why: string; timer: NodeJS.Timeout };
  waking = false;
  /** Revivals and refused batches since mail last got through. */
  revivals = 0;
  refusals = 0;
  /** How often the harness has dropped each message that is still on its way. */
  readonly drops = new Map<string, number>();
  /** Attempts that are over, and that the recipient still keeps. */
  settled: HostParams<'forget'>['attempts'] = [];

  constructor(readonly recipient: Recipient | Relay) {}

  get relay(): Relay | undefined {
    return 'passOn' in this.recipient ? this.recipient : undefined;
  }

  isLocal(): this is LocalMailbox {
    return this.relay === undefined;
  }

  get id(): string {
    return this.recipient.party.id;
  }

  get label(): string {
    return this.recipient.party.label;
  }

  /** Setbacks count against the mail that met them, and never against what comes later. */
  clearSetbacks(): void {
    this.revivals = this.refusals = 0;
    this.drops.clear();
  }
}
