// The terminal of an agent on another machine, for as long as that runs, across the faults of the link.
import { setTimeout as delay } from 'node:timers/promises';
import type { Agent } from '../protocol/agent.js';
import type { Params } from '../protocol/daemon-api.js';
import { codeOf, isDisconnect, NexusError } from '../protocol/errors.js';
import { newId } from '../protocol/ids.js';
import type { Size, ViewInput, ViewItem } from '../protocol/terminal.js';
import type { Peer } from '../transport/rpc.js';
import type { Calls } from './calls.js';

/** The daemon may learn a moment later than a request that its link has gone. */
const AGAIN_MS = 200;

export interface ViewWatch {
  size: () => Size;
  onItem: (item: ViewItem) => void;
  /** The link is down. The next item is a whole screen. */
  onLost: () => void;
  signal: AbortSignal;
}

export class View {
  /** Set from the first item of a request until its end. */
  #open?: { id: string; count: number; peer: Peer };
  /** What is typed before the first screen is kept. What is typed at a screen that may be stale is not. */
  #typedAhead?: ViewInput[] = [];

  constructor(
    private readonly calls: Calls,
    private readonly agent: string,
  ) {}

  /** Revives the agent if it is dead, and resolves once it has ended. */
  async follow({ size, onItem, onLost, signal }: ViewWatch): Promise<void> {
    const { calls, agent } = this;
    for (let revive = true; ; await delay(AGAIN_MS, undefined, { signal })) {
      const request = { agent, id: newId('r'), size: size(), revive };
      try {
        const { running } = await calls.follow('view', request, {
          signal,
          onItem: (item, { socket, peer }) => {
            revive = false;
            if (!this.#open) this.#opened(request, size(), peer);
            onItem(item);
            // Writes to a terminal block. Keys get their turn after each read, or a flood would keep them waiting.
            if (!socket.isPaused()) setImmediate(() => socket.resume());
            socket.pause();
          },
        });
        if (!running) return;
      } catch (error) {
        if (codeOf(error) === 'no_such_agent')
          throw new NexusError(
            'no_such_agent',
            'The agent or its machine has been removed. "nexus members" lists the rest.',
          );
        if (!isLinkFault(error)) throw error;
        this.#open = this.#typedAhead = undefined;
        onLost();
        await this.#untilReachable(signal);
      } finally {
        this.#open = undefined;
      }
    }
  }

  send(input: ViewInput): void {
    const open = this.#open;
    if (!open) return void this.#typedAhead?.push(input);
    const params: Params<'viewInput'> = { agent: this.agent, id: open.id, count: open.count++, input };
    // On the view's own connection it cannot outlast the view. Whatever fails it fails the view too, which says so.
    void Promise.allSettled([open.peer.request('viewInput', params)]);
  }

  #opened(asked: { id: string; size: Size }, size: Size, peer: Peer): void {
    this.#open = { id: asked.id, count: 0, peer };
    for (const input of this.#typedAhead ?? []) this.send(input);
    this.#typedAhead = undefined;
    if (size.columns !== asked.size.columns || size.rows !== asked.size.rows) this.send({ type: 'size', size });
  }

  /** Or until it has gone, which the next request then says. */
  async #untilReachable(signal: AbortSignal): Promise<void> {
    const isAway = ({ sessionId, reachable }: Agent): boolean => sessionId === this.agent && !reachable;
    for await (const event of this.calls.stream('events', {}, signal)) {
      if (event.type === 'roster' && !event.agents.some(isAway)) return;
      if (event.type === 'agent' && event.agent.sessionId === this.agent && event.agent.reachable) return;
      if (event.type === 'agent_removed' && event.sessionId === this.agent) return;
    }
  }
}

function isLinkFault(error: unknown): boolean {
  return codeOf(error) === 'unreachable' || isDisconnect(error);
}
