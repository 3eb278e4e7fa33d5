import { attemptKey, isOver, type Handover, type Mail } from '../protocol/host-api.js';
import type { Failure } from '../protocol/message.js';

/** What has become of each attempt that this host took, until the daemon has it on disk. */
export class Ledger {
  readonly #handovers = new Map<string, Handover>();
  readonly #changed = new Map<string, Handover>();
  /** Handed to the harness, and not yet confirmed or given up. */
  #unconfirmed: Mail[] = [];
  /** Confirmed in the running turn. */
  #inTurn: Handover[] = [];
  /** Failed by a provider's limit, in the turns since the last that ended otherwise. */
  #limited: Handover[] = [];

  get all(): Handover[] {
    return [...this.#handovers.values()];
  }

  get unconfirmedIds(): string[] {
    return this.#unconfirmed.map(({ id }) => id);
  }

  /** The handovers that changed since the last call. */
  takeChanged(): Handover[] {
    const changed = [...this.#changed.values()];
    this.#changed.clear();
    return changed;
  }

  knows(mail: Mail): boolean {
    return this.#handovers.has(attemptKey(mail));
  }

  hand(batch: Mail[]): void {
    this.#unconfirmed = batch;
    for (const mail of batch) this.#set(sending(mail));
  }

  /** Returns the mail that this confirms for the first time. */
  confirm(ids: string[], receipt: Pick<Handover, 'turn' | 'deliveredAt' | 'contextLost'>): Mail[] {
    const confirmed = this.#settle(ids, { state: 'delivered', ...receipt });
    this.#inTurn.push(...confirmed.map((mail) => ({ ...sending(mail), ...receipt })));
    return confirmed;
  }

  giveBack(ids = this.unconfirmedIds): void {
    this.#settle(ids, { state: 'returned' });
    const unread = this.#inTurn.filter(({ id }) => ids.includes(id));
    this.#inTurn = this.#inTurn.filter((handover) => !unread.includes(handover));
    for (const { id, attempt } of unread) this.#set({ id, attempt, state: 'returned' });
  }

  failUnconfirmed(error: Failure, ids = this.unconfirmedIds): void {
    this.#settle(ids, { state: 'failed', error });
  }

  endTurn(end: Pick<Handover, 'outcome' | 'error' | 'continuedBy'>): void {
    const { error } = end;
    const ended = this.#inTurn.splice(0);
    for (const handover of ended) this.#set({ ...handover, state: error ? 'failed' : 'done', ...end });
    this.#limited = error?.code === 'provider_limit' ? [...this.#limited, ...ended] : [];
  }

  /** What a limit failed goes on in this turn. */
  resume(turn: number): void {
    for (const handover of this.#limited.splice(0)) {
      const resumed: Handover = { ...handover, state: 'delivered', turn, resumed: true };
      this.#inTurn.push(resumed);
      this.#set(resumed);
    }
  }

  forget(attempts: Pick<Handover, 'id' | 'attempt'>[]): void {
    for (const key of attempts.map(attemptKey)) {
      const handover = this.#handovers.get(key);
      if (handover && isOver(handover)) this.#handovers.delete(key);
    }
  }

  #settle(ids: string[], change: Partial<Handover>): Mail[] {
    const wanted = new Set(ids);
    const settled = this.#unconfirmed.filter(({ id }) => wanted.has(id));
    this.#unconfirmed = this.#unconfirmed.filter(({ id }) => !wanted.has(id));
    for (const mail of settled) this.#set({ ...sending(mail), ...change });
    return settled;
  }

  #set(handover: Handover): void {
    this.#handovers.set(attemptKey(handover), handover);
    this.#changed.set(attemptKey(handover), handover);
  }
}

export function sending({ id, attempt }: Mail): Handover {
  return { id, attempt, state: 'sending' };
}
