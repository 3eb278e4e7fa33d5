import type { Socket } from 'node:net';
import { PROTOCOL_VERSION } from '../../install/build.js';
import {
  hostGreeting,
  hostWelcome,
  report,
  type Facts,
  type HostMethod,
  type HostParams,
  type HostStatus,
  type Report,
} from '../../protocol/host-api.js';
import { row, type Row } from '../../protocol/row.js';
import type { Environment } from '../../system/programs.js';
import { linePeer, type Peer } from '../../transport/rpc.js';

export const HOST_ANSWER_MS = 10_000;

export interface HostListeners {
  /** The first report, which holds every handover that the host knows of. */
  onWelcome(welcome: Report, shellEnv: Environment): void;
  onReport(update: Report, before: HostStatus | undefined): void;
  onRow(row: Row): void;
  /** `silent` has changed. */
  onSilence(): void;
  /** Something that it sent could not be read or acted on. */
  onFault(error: unknown): void;
}

/** The daemon's connection to one host. */
export class HostLink {
  status?: HostStatus;
  facts?: Facts;
  readonly #peer: Peer;
  #overdue = 0;

  constructor(
    private readonly socket: Socket,
    private readonly listeners: HostListeners,
  ) {
    this.#peer = linePeer(socket, socket, (error) => listeners.onFault(error));
  }

  get closed(): Promise<unknown> {
    return this.#peer.closed;
  }

  get silent(): boolean {
    return this.#overdue > 0;
  }

  /** False if the host speaks another version of the protocol. */
  async greet(): Promise<boolean> {
    // Reports can be read in the same tick as the welcome, and must not be applied before it.
    const early: Report[] = [];
    let receive = (update: Report): unknown => early.push(update);
    this.#peer.handle('report', (params) => void receive(report.parse(params)));
    this.#peer.handle('row', (params) => {
      // A later release may have kinds of row that this one lacks.
      const { data } = row.safeParse(params);
      if (data) this.listeners.onRow(data);
    });

    const answer = await this.call('hello', { protocol: PROTOCOL_VERSION });
    const { data: welcome } = hostWelcome.safeParse(answer);
    if (!welcome || hostGreeting.safeParse(answer).data?.protocol !== PROTOCOL_VERSION) return false;
    this.#take(welcome.report);
    this.listeners.onWelcome(welcome.report, welcome.shellEnv);
    receive = (update) => this.listeners.onReport(update, this.#take(update));
    early.forEach(receive);
    return true;
  }

  /** It never gives up, since a late host may still act on the request. Meanwhile the link shows as silent. */
  async call<M extends HostMethod>(method: M, params: HostParams<M>): Promise<unknown> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      if (++this.#overdue === 1) this.listeners.onSilence();
    }, HOST_ANSWER_MS);
    try {
      return await this.#peer.request(method, params);
    } finally {
      clearTimeout(timer);
      if (late && --this.#overdue === 0) this.listeners.onSilence();
    }
  }

  async deliver(params: HostParams<'deliver'>): Promise<boolean> {
    return (await this.call('deliver', params)) === true;
  }

  close(): void {
    this.#peer.end();
    this.socket.destroy();
  }

  /** Returns the status before. */
  #take({ status, facts }: Report): HostStatus | undefined {
    const before = this.status;
    this.status = status;
    this.facts = facts;
    return before;
  }
}
