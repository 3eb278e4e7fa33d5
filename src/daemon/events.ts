import { EventEmitter, once } from 'node:events';
import type { Action, Alert, WorktreeRemoved } from '../protocol/events.js';
import type { Row } from '../protocol/row.js';
import type { StoredMessage } from '../protocol/stored.js';
import type { Device } from '../protocol/web.js';

/** Agents go by their session ids. These only tell: what has to happen next is a plain call. */
interface EventMap {
  /** An agent or its queue may have changed, and the courier has acted on that. */
  agent: [id: string];
  removed: [id: string];
  message: [StoredMessage];
  purged: [StoredMessage];
  mailRead: [ids: string[]];
  device: [what: 'device_paired' | 'device_revoked', Device];
  /** A link has come, gone or failed to come. A far agent's id is `session id@machine id`. */
  machine: [id: string];
  machineRemoved: [id: string, name: string];
  row: [id: string, row: Row];
  /** Its record has been written afresh, as by retention. */
  trimmed: [id: string];
  /** How its start is getting on, for whoever launched it. */
  progress: [id: string, text: string];
  /** A person has typed a prompt into an agent's own terminal. */
  typed: [id: string];
  /** A task may have changed, or what is said of it. */
  task: [id: string];
  /** The rules have been asked about all tasks that were due. */
  tasksReviewed: [];
  /** Asks for an alert. */
  alert: [Alert];
  /** That was of a kind that the user wants. */
  alerted: [Alert];
  /** Nobody is at the terminal that shows it, whatever kinds the user wants here. */
  alertDue: [Alert];
  action: [Action];
  worktreeRemoved: [WorktreeRemoved];
  harnesses: [];
}

/** How the parts of the daemon hear of each other's work. */
export class Events extends EventEmitter<EventMap> {
  readonly #byId = new EventEmitter().setMaxListeners(0);

  constructor() {
    super();
    this.setMaxListeners(0);
    this.on('agent', (id) => this.#byId.emit(id));
    this.on('removed', (id) => this.#byId.emit(id));
    this.on('machine', (id) => this.#byId.emit(id));
    this.on('machineRemoved', (id) => this.#byId.emit(id));
    this.on('message', ({ id }) => this.#byId.emit(id));
  }

  /** Resolves once the condition holds. It is checked now, and at each change of that agent or message. */
  async until({ id }: { id: string }, holds: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!holds()) await once(this.#byId, id, { signal });
  }

  /** The same with a deadline. It says whether the condition came to hold. */
  async untilWithin(ms: number, subject: { id: string }, holds: () => boolean): Promise<boolean> {
    const timeUp = new AbortController();
    const timer = setTimeout(() => timeUp.abort(), ms);
    try {
      await this.until(subject, holds, timeUp.signal);
      return true;
    } catch (error) {
      if (timeUp.signal.aborted) return false;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Passes on how one agent's start is getting on, until the function that it returns is called. */
  relayProgress(agent: string, onText: (text: string) => void): () => void {
    const listener = (id: string, text: string): void => void (id === agent && onText(text));
    this.on('progress', listener);
    return () => void this.off('progress', listener);
  }

  /** Listens until the signal aborts. */
  follow<E extends keyof EventMap>(event: E, signal: AbortSignal, listener: (...args: EventMap[E]) => void): void {
    const emitter = this as EventEmitter;
    signal.throwIfAborted();
    emitter.on(event, listener as () => void);
    signal.addEventListener('abort', () => emitter.off(event, listener as () => void));
  }
}
