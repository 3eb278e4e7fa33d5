import type { AgentState } from '../../protocol/agent.js';
import type { Budget } from '../../protocol/budget.js';
import type { Facts } from '../../protocol/host-api.js';
import { labelOf } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { LastTurn } from '../../protocol/turn.js';
import type { DescriptorFile } from '../../store/descriptors.js';
import type { Environment } from '../../system/programs.js';
import type { Shell } from '../environment/shell.js';
import type { FarViewer } from './far-viewer.js';
import { Link } from './link.js';

/** One local agent: what is stored of it, and the state of its link. Its mailbox is the courier's. */
export class Member {
  readonly link: Link;
  /** The environment that it was launched in. It is never stored. */
  shellEnv?: Environment;
  /** The shell of the person whose command last asked for it. Its next start takes this. */
  caller?: Shell;
  /** How many clients follow its record. */
  watchers = 0;
  /** Those who have its terminal open on another machine, by the id of their view. */
  readonly farViewers = new Map<string, FarViewer>();
  /** Answers to its requests that are on their way. A reason may follow as mail, so it is not done yet. */
  answering = 0;
  /** Why it was not put to sleep, when last it was due to be. */
  awakeFor?: string;
  /** The budget that holds it, and when it last spent anything. `Budgets` sets them. */
  reached?: Budget;
  spentAt = 0;
  /** How many callers wait to act between its turns. */
  awaited = 0;
  /** Its adoption, if this daemon has taken that up from the last. */
  adoption?: Promise<unknown>;
  /** A `resume` is at work on it. */
  isBeingResumed = false;
  /** A `restart --fresh` is at work on it. */
  isStartingFresh = false;
  /** Ahead of the descriptor, which is not written at every turn. Only `Outcomes` sets it. */
  lastTurn: LastTurn | null;
  #removed = false;

  constructor(
    private readonly file: DescriptorFile,
    readonly changed: () => void,
  ) {
    this.link = new Link(changed);
    this.lastTurn = file.data.lastTurn;
  }

  get id(): string {
    return this.data.sessionId;
  }

  get data(): Readonly<Descriptor> {
    return this.file.data;
  }

  get label(): string {
    return labelOf(this.data);
  }

  get removed(): boolean {
    return this.#removed;
  }

  get facts(): Facts {
    return this.link.host?.facts ?? this.data.facts;
  }

  get state(): AgentState {
    const { state } = this.link;
    if (state === 'offline' && this.data.asleep) return 'asleep';
    return state === 'idle' && this.facts.limit ? 'limited' : state;
  }

  /** No harness runs for it, or is being started. */
  get isDown(): boolean {
    return this.link.state === 'offline';
  }

  /** The journal holds all that its host knew. Until then, mail that looks queued may be out already. */
  get heardFrom(): boolean {
    return this.link.status !== undefined || this.link.unreachable || !this.data.runtime;
  }

  /** If the write fails, nothing changes. Once it is removed, nothing is written. */
  save(change: Partial<Descriptor>): void {
    if (this.#removed) return;
    this.file.save(change);
    this.changed();
  }

  /** Deletes all that is stored of it. */
  erase(): void {
    this.file.remove();
    this.#removed = true;
  }
}
