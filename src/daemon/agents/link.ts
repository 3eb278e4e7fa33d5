import pLimit from 'p-limit';
import type { HostParams, HostStatus } from '../../protocol/host-api.js';
import type { Presence } from '../mail/policy.js';
import { HostLink } from './host-link.js';

/** What takes an agent's mail: its host, or a registered program that listens. */
export interface Line {
  /** Undefined until it has said hello. */
  readonly status?: HostStatus;
  /** It has left a request unanswered for too long. */
  readonly silent?: boolean;
  /** False means "not now". */
  deliver(params: HostParams<'deliver'>): Promise<boolean>;
  /** `why` is what a listener's wait for mail fails with. */
  close(why?: Error): void;
}

type Phase = 'starting' | 'ending';

/** How the daemon stands to one agent's process. Every change goes through a method here, which reports it. */
export class Link {
  /** `unreachable`: its host lives, but this daemon cannot speak to it. */
  #line?: Line | 'unreachable';
  /** The step in progress, and how it is getting on. */
  #step?: { phase?: Phase; progress?: string };
  #pendingSteps = 0;
  #trouble?: string;
  #overruling = new AbortController();
  readonly #oneAtATime = pLimit(1);

  constructor(private readonly onChange: () => void) {}

  get line(): Line | undefined {
    return this.#line === 'unreachable' ? undefined : this.#line;
  }

  get host(): HostLink | undefined {
    return this.#line instanceof HostLink ? this.#line : undefined;
  }

  get unreachable(): boolean {
    return this.#line === 'unreachable';
  }

  get status(): HostStatus | undefined {
    return this.line?.status;
  }

  /** A step is ending it. */
  get isBeingEnded(): boolean {
    return this.#step?.phase === 'ending';
  }

  get progress(): string | undefined {
    return this.#step?.progress;
  }

  /** Why its last step failed and has to be tried again. */
  get trouble(): string | undefined {
    return this.#trouble;
  }

  /** Nothing runs for it, and no step is under way or due. */
  get atRest(): boolean {
    return !this.#line && this.#pendingSteps === 0;
  }

  get state(): Exclude<HostStatus['state'], 'ending'> | 'offline' {
    const [state, phase] = [this.status?.state, this.#step?.phase];
    if (state === 'ending' || phase === 'ending' || (!this.#line && !phase)) return 'offline';
    return this.unreachable || this.line?.silent ? 'waiting' : (state ?? 'starting');
  }

  /** The state as the delivery policy needs it. No mail goes out while a step is due. */
  get presence(): Presence {
    const { state, status } = this;
    if (this.unreachable) return { state: 'unreachable' };
    if (state === 'offline') return { state, revivable: this.atRest && this.#trouble === undefined };
    if (this.#pendingSteps > 0) return { state: 'starting' };
    if (state !== 'busy') return { state };
    return status ? { state, cuttable: status.cuttable, abilities: status.busy } : { state: 'starting' };
  }

  connect(line: Line | 'unreachable' | undefined): void {
    this.#line = line;
    this.onChange();
  }

  /** Runs after all earlier steps, so that two copies of an agent never live at once. */
  async step(phase: Phase, run: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#overruling;
    this.#pendingSteps++;
    await this.#oneAtATime(async () => {
      this.#trouble = undefined;
      try {
        // Starting an agent that runs already changes nothing that anyone should see.
        this.enter(this.host && phase === 'starting' ? undefined : phase);
        await run(signal);
      } finally {
        this.#step = undefined;
        this.#pendingSteps--;
        this.onChange();
      }
    });
  }

  /** Within a step. */
  enter(phase: Phase | undefined, progress?: string): void {
    this.#step = { phase, progress };
    this.onChange();
  }

  /** Within a step that is about to fail. It stands until the next one. */
  noteTrouble(why: string): void {
    this.#trouble = why;
  }

  /** Aborts the signal of each step so far. */
  overrule(reason: Error): void {
    this.#overruling.abort(reason);
    this.#overruling = new AbortController();
  }
}
