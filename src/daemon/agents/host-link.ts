import type { Socket } from 'node:net';
import { PROTOCOL_VERSION } from '../../install/build.js';
import {
  hostGreeting,
  hostWelcome,
  report,
  type Facts,
  type Handover,
  type HostMethod,
  type HostParams,
  type HostStatus,
  type Report,
} from '../../protocol/host-api.js';
import { row, type Row } from '../../protocol/row.js';
import type { Environment } from '../../system/programs.js';
import { linePeer, type Peer } from '../../transport/rpc.js';

interface Listeners {
  /** The first report, which holds every handover that the host knows of. */
  onWelcome(handovers: Handover[], shellEnv: Environment): void;
  onReport(handovers: Handover[]): void;
  onRow(row: Row): void;
}

/** The daemon's connection to one host. */
export class HostLink {
  status?: HostStatus;
  facts?: Facts;
  /** Handovers that are over, and that the host still keeps. */
  readonly settled: Handover[] = [];
  readonly #peer: Peer;

  constructor(
    private readonly socket: Socket,
    private readonly listeners: Listeners,
  ) {
    this.#peer = linePeer(socket, socket);
  }

  get closed(): Promise<unknown> {
    return this.#peer.closed;
  }

  /** False if the host speaks another version of the protocol. */
  async greet(): Promise<boolean> {
    // Reports can be read in the same tick as the welcome, and must not be applied before it.
    const early: Report[] = [];
    let receive = (update: Report): unknown => early.push(update);
    this.#peer.handle('report', (params) => void receive(report.parse(params)));
    this.#peer.handle('row', (params) => this.listeners.onRow(row.parse(params)));

    const answer = await this.call('hello', { protocol: PROTOCOL_VERSION });
    const { data: welcome } = hostWelcome.safeParse(answer);
    if (!welcome || hostGreeting.safeParse(answer).data?.protocol !== PROTOCOL_VERSION) return false;
    this.listeners.onWelcome(this.#take(welcome.report), welcome.shellEnv);
    receive = (update) => this.listeners.onReport(this.#take(update));
    early.forEach(receive);
    return true;
  }

  call<M extends HostMethod>(method: M, params: HostParams<M>): Promise<unknown> {
    return this.#peer.request(method, params);
  }

  async deliver(params: HostParams<'deliver'>): Promise<boolean> {
    return (await this.call('deliver', params)) === true;
  }

  close(): void {
    this.#peer.end();
    this.socket.destroy();
  }

  #take({ status, facts, handovers }: Report): Handover[] {
    this.status = status;
    this.facts = facts;
    return handovers;
  }
}
