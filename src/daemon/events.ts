import { EventEmitter, once } from 'node:events';
import type { Alert } from '../protocol/events.js';
import type { Row } from '../protocol/row.js';
import type { StoredMessage } from '../protocol/stored.js';
import type { Member } from './agents/member.js';

interface EventMap {
  /** Something happened to an agent or its mail. The courier acts on it, and then emits `agent`. */
  stir: [Member];
  agent: [Member];
  removed: [Member];
  message: [StoredMessage];
  row: [Member, Row];
  alert: [Alert];
  harnesses: [];
}

/** How the parts of the daemon hear of each other's work. Nothing in it polls. */
export class Events extends EventEmitter<EventMap> {
  readonly #byId = new EventEmitter().setMaxListeners(0);

  constructor() {
    super();
    this.setMaxListeners(0);
    this.on('agent', ({ id }) => this.#byId.emit(id));
    this.on('removed', ({ id }) => this.#byId.emit(id));
    this.on('message', ({ id }) => this.#byId.emit(id));
  }

  /** Resolves once the condition holds. It is checked now, and at each change of that agent or message. */
  async until({ id }: { id: string }, holds: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!holds()) await once(this.#byId, id, { signal });
  }

  /** Listens until the signal aborts. */
  follow<E extends keyof EventMap>(event: E, signal: AbortSignal, listener: (...args: EventMap[E]) => void): void {
    const emitter = this as EventEmitter;
    signal.throwIfAborted();
    emitter.on(event, listener as () => void);
    signal.addEventListener('abort', () => emitter.off(event, listener as () => void));
  }
}
