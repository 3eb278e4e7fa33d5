import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { Link, type Line } from '../../src/daemon/agents/link.js';
import { blankDescriptor } from '../../src/daemon/launch/plan.js';
import type { Mailbox, Recipient } from '../../src/daemon/mail/mailbox.js';
import type { Bridge, Prompt } from '../../src/harnesses/bridge.js';
import type { BusyAbilities } from '../../src/harnesses/harness.js';
import { MailSlot } from '../../src/host/mail-slot.js';
import { Recorder } from '../../src/host/recorder.js';
import { Tracker } from '../../src/host/tracker.js';
import { NexusError } from '../../src/protocol/errors.js';
import type { Handover, HostStatus } from '../../src/protocol/host-api.js';
import type { Timing } from '../../src/protocol/message.js';
import { THE_PERSON } from '../../src/protocol/principal.js';
import { postOffice } from './post-office.js';

const ID = 's_ada';

/** A host's real mail slot, tracker and ledger, around a harness that acts only when it is told to. */
class SimulatedHost {
  readonly tracker = new Tracker(new Recorder('/nowhere', () => {}), blankDescriptor(null, 'any').facts);
  readonly slot: MailSlot;
  /** Handed to the harness, which has neither read nor dropped it. */
  prompt?: Prompt;
  overlaps = 0;
  readonly bridge: Bridge = {
    deliver: (prompt) => {
      if (this.prompt || (prompt.how === 'start') === (this.tracker.turn !== undefined)) this.overlaps++;
      this.prompt = prompt;
      return Promise.resolve();
    },
    interrupt: () => Promise.resolve(),
    answer: () => Promise.resolve(),
    close() {},
  };

  constructor(private readonly busy: BusyAbilities) {
    const mode = { largestPrompt: Infinity, busy };
    this.slot = new MailSlot({ mode, tracker: this.tracker, note() {}, onChange: () => this.slot.review() });
  }

  get status(): HostStatus {
    const { state, recorder } = this.tracker;
    const { busy, slot } = this;
    return {
      state,
      detail: null,
      since: '',
      turn: recorder.turn,
      cuttable: slot.cuttable,
      pid: null,
      approvals: [],
      busy,
    };
  }
}

/**
 * One recipient with no process and no descriptor. The journal, intake, courier, receipts, link state and mail slot are
 * the real ones. Simulated are the harness, and a wire each way on which frames move only when they are told to.
 */
export class Simulation {
  /** The ids of all that was accepted, and of what the harness has read, in order. */
  readonly sent: string[] = [];
  readonly read: string[] = [];
  overlaps = 0;
  office!: ReturnType<typeof postOffice>;
  mailbox!: Mailbox;
  #link!: Link;
  #host?: SimulatedHost;
  #daemons = 0;
  #flags = { paused: false, limited: false, stopped: false };
  /** Requests on their way to the host, and its reports and answers on their way back. */
  #toHost: { arrive(host: SimulatedHost): void; lose(): void }[] = [];
  #toDaemon: { arrive(): void; lose?(): void }[] = [];
  #line!: Line & { status?: HostStatus };
  #reported = '';

  constructor(
    private readonly root: string,
    private readonly abilities: BusyAbilities,
  ) {
    this.#startDaemon();
  }

  readonly events = {
    request: () => this.#host && this.#toHost.shift()?.arrive(this.#host),
    report: () => this.#toDaemon.shift()?.arrive(),
    ready: () => this.#host?.tracker.follow({ type: 'ready' }),
    confirm: () => this.#confirm(),
    drop: () => this.#takePrompt() && this.#host?.tracker.follow({ type: 'returned' }),
    ask: () =>
      this.#host?.tracker.turn &&
      this.#host.tracker.follow({ type: 'approval', key: 'k', asked: { kind: 'permission', title: '' } }),
    answer: () => this.#host?.tracker.follow({ type: 'approval_closed', key: 'k' }),
    finish: () => this.#host?.tracker.follow({ type: 'turn_end', outcome: 'completed' }),
    limit: () => this.#host?.tracker.follow({ type: 'turn_end', outcome: 'failed', limit: { resetsAt: null } }),
    pause: () => (this.#flags.paused = true),
    resume: () => {
      this.#flags = { paused: false, limited: false, stopped: false };
      this.#host?.tracker.learn({ limit: null });
    },
    // Long enough for each of the courier's and the slot's own waits, bar the minute that a silent harness gets.
    wait: () => void (this.#host?.prompt || vi.advanceTimersByTime(31_000)),
    die: () => this.#die(),
    stop: () => ((this.#flags.stopped = true), this.#die()),
    restartDaemon: () => this.#startDaemon(),
  };

  get messages() {
    return this.sent.map((id) => this.office.journal.get(id)!);
  }

  async happen(event: keyof Simulation['events'] | { send: Timing }) {
    if (typeof event === 'string') this.events[event]();
    else {
      const id = `m_${this.sent.length}`;
      await this.office.intake.accept({ id, from: THE_PERSON, to: this.mailbox, body: 'hi', timing: event.send });
      this.sent.push(id);
    }
    this.#host?.slot.review();
    this.#report();
    // Changes of the agent and of its link are followed by the courier itself. These two are the test's own flags.
    if (event === 'pause' || event === 'resume') this.office.courier.review(ID);
    // Promises settle, but the journal gets no turn to write: a daemon that dies now has lost its latest progress.
    for (let turn = 0; turn < 12; turn++) await Promise.resolve();
  }

  #startDaemon() {
    const home = (number: number) => join(this.root, String(number));
    if (this.#daemons++ > 0) {
      this.office.courier.stop();
      this.#cutWire();
      cpSync(home(this.#daemons - 1), home(this.#daemons), { recursive: true });
    }
    const office = (this.office = postOffice(home(this.#daemons)));
    this.#link = new Link(() => office.courier.review(ID));
    this.mailbox = office.courier.open(this.#recipient(this.#link));
    if (this.#host) this.#connect(this.#host);
    else office.courier.review(ID);
  }

  #recipient(link: Link): Recipient {
    const standing = () => ({ ...this.#flags, presence: link.presence, turn: link.status?.turn ?? 0 });
    return {
      party: { id: ID, label: 'ada' },
      acceptFrom: null,
      get standing() {
        return standing();
      },
      expectMail: () => void (this.#flags.stopped = false),
      wake: () => {
        if (this.#host) this.overlaps++;
        this.#flags.limited = false;
        return Promise.resolve(this.#connect((this.#host = new SimulatedHost(this.abilities))));
      },
      deliver: (params) => this.#call(({ slot, bridge }) => slot.take(bridge, params)),
      cut: (params) => this.#call(({ slot }) => slot.beginCut(params)),
      forget: ({ attempts }) => this.#call(({ tracker }) => tracker.ledger.forget(attempts)),
    };
  }

  #call<T>(run: (host: SimulatedHost) => T) {
    return new Promise<T>((resolve, reject) => {
      const lose = () => reject(new NexusError('disconnected', ''));
      const arrive = (host: SimulatedHost) => {
        const result = run(host);
        this.#report();
        this.#toDaemon.push({ arrive: () => resolve(result), lose });
      };
      this.#toHost.push({ arrive, lose });
    });
  }

  #connect(host: SimulatedHost) {
    this.#link.connect((this.#line = { deliver: () => Promise.resolve(false), close() {} }));
    host.tracker.ledger.takeChanged();
    this.#send(host, host.tracker.ledger.all, 'reconcile');
  }

  #report() {
    const handovers = this.#host?.tracker.ledger.takeChanged() ?? [];
    if (this.#host && (handovers.length > 0 || this.#stateOf(this.#host) !== this.#reported))
      this.#send(this.#host, handovers, 'apply');
  }

  #stateOf({ status, tracker }: SimulatedHost) {
    return JSON.stringify([status, tracker.facts.limit]);
  }

  #send(host: SimulatedHost, handovers: Handover[], how: 'apply' | 'reconcile') {
    const { status, tracker } = host;
    const limited = tracker.facts.limit !== null;
    this.#reported = this.#stateOf(host);
    this.#toDaemon.push({
      arrive: () => {
        [this.#line.status, this.#flags.limited] = [status, limited];
        this.office.receipts[how](this.mailbox, handovers);
        this.office.courier.review(ID);
      },
    });
  }

  #takePrompt() {
    const prompt = this.#host?.prompt;
    if (this.#host) this.#host.prompt = undefined;
    return prompt;
  }

  #confirm() {
    const tracker = this.#host?.tracker;
    const prompt = tracker?.state === 'waiting' ? undefined : this.#takePrompt();
    if (!prompt) return;
    if (prompt.how === 'preempt') tracker!.follow({ type: 'turn_end', outcome: 'interrupted' });
    this.read.push(...prompt.ids);
    tracker!.follow({ type: 'confirmed', ids: prompt.ids });
  }

  #cutWire() {
    for (const frame of [...this.#toHost.splice(0), ...this.#toDaemon.splice(0)]) frame.lose?.();
  }

  /** Its ledger stands for its notes. */
  #die() {
    const host = this.#host;
    this.#host = undefined;
    this.#cutWire();
    if (host) {
      this.overlaps += host.overlaps;
      this.office.receipts.reconcile(this.mailbox, host.tracker.ledger.all);
      this.office.receipts.orphan(ID, 'It died.');
      this.office.journal.sync();
    }
    this.#link.connect(undefined);
  }
}
