import pLimit from 'p-limit';
import type { AgentState } from '../../protocol/agent.js';
import type { Facts, HostParams, HostStatus } from '../../protocol/host-api.js';
import type { HeldReason } from '../../protocol/message.js';
import { labelOf } from '../../protocol/names.js';
import type { Descriptor, Party } from '../../protocol/stored.js';
import type { DescriptorFile } from '../../store/descriptors.js';
import type { Environment } from '../../system/programs.js';
import type { Presence } from '../mail/policy.js';
import type { HostLink } from './host-link.js';

/** Whatever takes an agent's mail: its host, or a registered program that listens. */
export interface Recipient {
  /** Undefined until it has said hello. */
  status?: HostStatus;
  /** False means "not now". */
  deliver(params: HostParams<'deliver'>): Promise<boolean>;
}

/** A registered program's open connection. */
export interface Listening extends Recipient {
  /** `why` is what its wait for mail fails with. */
  leave(why?: Error): void;
}

/** One agent inside the daemon: its descriptor, and what is known only while the daemon runs. */
export class Member {
  host?: HostLink;
  listener?: Listening;
  /** Its host lives, but this daemon cannot speak to it. */
  unreachable = false;
  /** The lifecycle step in progress. */
  phase?: 'starting' | 'ending';
  removed = false;
  /** The environment that it was launched in. It is never stored. */
  shellEnv?: Environment;
  held: HeldReason | null = null;
  /** The turn that its latest mail went into. */
  lastMail?: { turn: number; hop: number };
  /** Revivals and returned batches since mail last got through. */
  setbacks = 0;
  /** Set while the disk refuses what the next step has to write. */
  diskRetry?: NodeJS.Timeout;
  /** How many clients follow its record. */
  watchers = 0;
  /** Its lifecycle steps run one at a time. */
  readonly steps = pLimit(1);
  pendingSteps = 0;

  constructor(readonly file: DescriptorFile) {}

  get id(): string {
    return this.data.sessionId;
  }

  get data(): Readonly<Descriptor> {
    return this.file.data;
  }

  get label(): string {
    return labelOf(this.data);
  }

  get party(): Party {
    return { id: this.id, label: this.label };
  }

  get recipient(): Recipient | undefined {
    return this.host ?? this.listener;
  }

  get status(): HostStatus | undefined {
    return this.recipient?.status;
  }

  get facts(): Facts {
    return this.host?.facts ?? this.data.facts;
  }

  /** Nothing runs for it, and no step is under way. */
  get atRest(): boolean {
    return !this.recipient && !this.unreachable && this.pendingSteps === 0;
  }

  /** The journal holds all that its host knew. Until then, mail that looks queued may be out already. */
  get heardFrom(): boolean {
    return this.status !== undefined || this.unreachable || !this.data.runtime;
  }

  get state(): AgentState {
    const state = this.status?.state;
    if (this.unreachable) return 'waiting';
    if (state === 'ending' || this.phase === 'ending' || (!this.recipient && !this.phase)) return 'offline';
    return state === 'idle' && this.facts.limit ? 'limited' : (state ?? 'starting');
  }

  get presence(): Presence {
    const { status } = this;
    if (this.unreachable) return { state: 'unreachable' };
    if (this.state === 'offline' || this.diskRetry) {
      return { state: 'offline', revivable: this.atRest && !this.diskRetry && !this.data.registered };
    }
    if (!status || status.state === 'ending' || this.pendingSteps > 0) return { state: 'starting' };
    return status.state === 'busy'
      ? { state: 'busy', cuttable: status.cuttable, abilities: status.busy }
      : { state: status.state };
  }
}
