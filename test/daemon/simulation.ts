import { decide, type Presence } from '../../src/daemon/mail/policy.js';
import { progressAfter, progressOrphaned, progressUnnoted } from '../../src/daemon/mail/progress.js';
import type { BusyAbilities } from '../../src/harnesses/harness.js';
import { Ledger } from '../../src/host/ledger.js';
import { attemptKey, type Handover } from '../../src/protocol/host-api.js';
import type { HeldReason, Timing } from '../../src/protocol/message.js';
import type { Progress } from '../../src/protocol/stored.js';

/** One agent with no processes: the real policy, ledger and receipts, around a harness that acts when it is told to. */
export class Simulation {
  readonly messages: (Progress & { timing: Timing })[] = [];
  /** The ids that the harness has read, in order. */
  readonly read: string[] = [];
  held: HeldReason | null = null;
  overlaps = 0;
  #ledger?: Ledger;
  #state: 'offline' | 'starting' | 'idle' | 'busy' | 'waiting' = 'offline';
  #flags = { paused: false, limited: false };
  #cutting = false;
  /** A handover is on its way to the host. */
  #inTransit?: { how: string; batch: Progress[] };

  constructor(private readonly abilities: BusyAbilities) {}

  readonly events = {
    ready: () => this.#state === 'starting' && (this.#state = 'idle'),
    arrive: () => this.#arrive(),
    confirm: () => this.#confirm(),
    drop: () => this.#ledger?.giveBack(this.#ledger.unconfirmedIds),
    ask: () => this.#state === 'busy' && (this.#state = 'waiting'),
    answer: () => this.#state === 'waiting' && (this.#state = 'busy'),
    finish: () => this.#endTurn(),
    limit: () => this.#endTurn({ code: 'provider_limit', message: '' }),
    pause: () => (this.#flags.paused = true),
    resume: () => (this.#flags = { paused: false, limited: false }),
    die: () => this.#die(),
    restartDaemon: () => this.#restartDaemon(),
  };

  send(timing: Timing) {
    this.messages.push({
      id: `m_${this.messages.length}`,
      seq: this.messages.length,
      state: 'queued',
      attempt: 1,
      hop: 0,
      timing,
    });
  }

  /** What the daemon does after each event. */
  serve() {
    this.#apply(this.#ledger?.takeChanged() ?? []);
    const queue = this.messages.filter(({ state }) => state === 'queued');
    const unconfirmed = this.messages.some(({ state }) => state === 'sending');
    const situation = { ...this.#flags, presence: this.#presence(), stopped: false, unconfirmed, hopLimit: 50 };
    const decision = decide(
      situation,
      queue.map(({ timing }) => ({ timing, hop: 0, size: 1_500_000 })),
    );
    this.held = decision.held;
    if (decision.action === 'cut') this.#cutting = true;
    if (decision.action === 'revive') [this.#state, this.#ledger] = ['starting', new Ledger()];
    if (decision.action !== 'deliver') return;
    if (
      this.#inTransit ||
      this.#ledger?.unconfirmedIds.length ||
      (decision.how === 'start') !== (this.#state === 'idle')
    )
      this.overlaps++;
    this.#inTransit = { how: decision.how, batch: queue.slice(0, decision.count) };
    for (const message of this.#inTransit.batch) message.state = 'sending';
  }

  #presence(): Presence {
    const state = this.#state;
    if (state === 'busy') return { state, cuttable: !this.#cutting, abilities: this.abilities };
    return state === 'offline' ? { state, revivable: true } : { state };
  }

  #arrive() {
    const { how, batch = [] } = this.#inTransit ?? {};
    this.#inTransit = undefined;
    if (batch.length === 0 || this.#state !== (how === 'start' ? 'idle' : 'busy')) {
      for (const message of batch) message.state = 'queued';
      return;
    }
    this.#ledger?.hand(
      batch.map(({ id, attempt }) => ({
        id,
        attempt,
        from: '',
        kind: 'human',
        body: '',
        awaited: false,
        repeat: false,
      })),
    );
    if (how === 'preempt') this.#endTurn();
  }

  #confirm() {
    const ids = this.#state === 'waiting' ? [] : (this.#ledger?.unconfirmedIds ?? []);
    if (ids.length === 0) return;
    this.read.push(...ids);
    this.#state = 'busy';
    this.#ledger?.confirm(ids, { turn: 1 });
  }

  #endTurn(error?: Handover['error']) {
    if (this.#state !== 'busy') return;
    [this.#state, this.#cutting] = ['idle', false];
    this.#flags.limited = error !== undefined;
    this.#ledger?.endTurn({ error });
  }

  #restartDaemon() {
    // Progress is written lazily, so the worst case is that none of it was.
    for (const message of this.messages)
      if (message.state === 'delivered' || message.state === 'sending') message.state = 'queued';
    this.#reconcile();
  }

  #die() {
    this.#reconcile();
    for (const message of this.#open()) Object.assign(message, progressOrphaned(message, ''));
    [this.#state, this.#ledger, this.#cutting] = ['offline', undefined, false];
  }

  #reconcile() {
    const notes = this.#ledger?.all ?? [];
    this.#inTransit = undefined;
    this.#apply(notes);
    for (const message of this.#open()) {
      if (!notes.some((note) => attemptKey(note) === attemptKey(message)))
        Object.assign(message, progressUnnoted(message));
    }
  }

  #apply(handovers: Handover[]) {
    for (const handover of handovers) {
      const message = this.messages.find(({ id }) => id === handover.id)!;
      Object.assign(message, progressAfter(message, handover));
    }
  }

  #open() {
    return this.messages.filter(({ state }) => state !== 'done' && state !== 'failed');
  }
}
