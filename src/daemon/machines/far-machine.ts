import { addressOn } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import type { Method, Params, Results } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { FarAgent } from '../../protocol/far-views.js';
import type { StoredMachine } from '../../store/machines.js';
import type { Daemon } from '../daemon.js';
import type { Calling, Calls } from './calls.js';
import { LinkError } from './carrier.js';
import { Copy } from './copy.js';
import type { Source } from './forwardable.js';
import type { Link } from './link.js';

/** Another machine: what is stored of it, its agents as last heard, and its links. `Machines` changes it. */
export class FarMachine implements Source {
  readonly copy: Copy;
  /** Two machines may each dial the other. What each may do goes by the link, not by the machine. */
  dialled?: { link: Link; calls: Calls };
  accepted?: Link;
  /** The machine that dials both, and whether that reaches it. */
  hub?: { machine: FarMachine; reaches: boolean };
  /** Why its link is down. */
  fault?: LinkError;
  /** Why it puts mail off. */
  putOff?: string;
  roundTripMs: number | null = null;
  isRemoved = false;

  constructor(
    public data: StoredMachine,
    private readonly parts: Pick<Daemon, 'journal' | 'events'>,
  ) {
    this.copy = new Copy(data.entries);
  }

  get id(): string {
    return this.data.id;
  }

  get name(): string {
    return this.data.name;
  }

  get knownAs(): string | null {
    return this.data.knownAs;
  }

  get clockAheadMs(): number {
    return this.data.clockAheadMs;
  }

  get isDialled(): boolean {
    return this.data.route !== null;
  }

  /** The machine that its mail is handed to. */
  get nextStop(): FarMachine {
    return this.isDialled || this.data.dialsUs ? this : (this.hub?.machine ?? this);
  }

  /** The link that its mail takes. */
  get link(): Link | undefined {
    const { dialled, accepted } = this.nextStop;
    return [dialled?.link, accepted].find((link) => link?.isUp);
  }

  get reachable(): boolean {
    if (this.isDialled) return this.dialled?.link.isUp ?? false;
    return this.link !== undefined && (this.nextStop === this || (this.hub?.reaches ?? false));
  }

  get agents(): Map<string, Agent> {
    return new Map(this.copy.all().map(({ agent }) => [agent.sessionId, this.view(agent)]));
  }

  partyId(sessionId: string): string {
    return addressOn(this.id, sessionId);
  }

  /** Mail that is still on this side counts too. */
  view(agent: FarAgent): Agent {
    const { name, reachable, data } = this;
    const here = this.parts.journal.openFor(this.partyId(agent.sessionId)).filter(({ crossedTo }) => !crossedTo);
    const lastContact = reachable ? null : data.lastContact;
    return { ...agent, machine: name, reachable, lastContact, tmux: null, queued: agent.queued + here.length };
  }

  /** Runs a daemon request over there. It rejects with a LinkError if the link is down, or ends first. */
  call<M extends Method>(method: M, params: Params<M>, calling: Calling<M>): Promise<Results[M]> {
    if (!this.isDialled) return Promise.reject(this.outOfBounds());
    return this.dialled?.link.isUp
      ? this.dialled.calls.call(method, params, calling)
      : Promise.reject(this.unreachable());
  }

  /** Resolves once the condition holds. It is checked now, and whenever a link comes, goes or fails to come. */
  async until(holds: () => boolean, signal?: AbortSignal): Promise<void> {
    await this.parts.events.until(this, () => this.isRemoved || holds(), signal);
    if (this.isRemoved) throw new NexusError('no_such_machine', `The machine ${this.name} was removed.`);
  }

  unreachable(): LinkError {
    const { fault = 'no_answer', message = 'It has not answered yet.' } = this.fault ?? {};
    return new LinkError(fault, `${this.name} cannot be reached. ${message}`);
  }

  outOfBounds(): NexusError {
    const { name, nextStop } = this;
    return new NexusError(
      'forbidden',
      `This machine has not added ${name}, so it may only send mail there, and see names and states. Do this on ${nextStop.name}.`,
    );
  }
}
