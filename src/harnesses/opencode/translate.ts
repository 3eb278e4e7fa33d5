import type { BridgeEvent } from '../bridge.js';
import type { UserMessage, VendorEvent } from './events.js';
import { Requests } from './requests.js';
import { StepLimits } from './step-limits.js';
import { Thread } from './thread.js';

/** A prompt in OpenCode's history. */
export interface StoredPrompt {
  sessionID: string;
  messageID: string;
}

/**
 * Turns OpenCode's events into the bridge's. A conversation works on when the person leaves it, so several can be
 * at work at once. The record takes one turn at a time: the events of the others wait in line.
 */
export class Translator {
  /** Null while the TUI is on its home screen. */
  conversation: string | null = null;
  /** The newest prompt of this run, by the person or by Nexus. */
  lastPrompt?: UserMessage;
  readonly requests: Requests;
  readonly stepLimits = new StepLimits();
  readonly #threads = new Map<string, Thread>();
  /** The thread of each subagent's session. */
  readonly #owners = new Map<string, Thread>();
  readonly #deleted = new Set<string>();
  readonly #line: { thread: Thread; backlog: BridgeEvent[] }[] = [];

  constructor(
    private readonly startedAt: number,
    offersGrants = false,
  ) {
    this.requests = new Requests(offersGrants);
  }

  /** The conversation whose work is being recorded. It stays so while the person looks at another. */
  get busySession(): string | undefined {
    return this.#line[0]?.thread.session;
  }

  get threads(): Thread[] {
    return [...this.#threads.values()];
  }

  follow(id: string | null): BridgeEvent[] {
    if (id === this.conversation) return [];
    this.conversation = id;
    return [{ type: 'conversation', id }];
  }

  translate(event: VendorEvent, now: number): BridgeEvent[] {
    const session = event.properties.sessionID;
    if (this.#deleted.has(session)) return [];
    const thread = this.#threadOf(event);
    const own = this.#change(thread, () => thread.follow(event, now));
    const requests = this.requests.follow(event);
    const reopened = own.some(({ type }) => type === 'turn_end') ? this.requests.open : [];
    const events = [...own, ...requests, ...reopened];

    // A prompt on the home screen makes a session, whose first events come before the TUI shows it.
    if (event.type === 'session.created' && !this.conversation && thread.session === session)
      events.push(...this.follow(session));
    if (event.type === 'session.deleted') {
      this.#deleted.add(session);
      this.#threads.delete(session);
      if (session === this.conversation) events.push(...this.follow(null));
    }
    return events;
  }

  /** Whether something waits for an event that may never come. If so, call `expire` and `stranded` again later. */
  get hasLooseEnds(): boolean {
    return this.threads.some(
      ({ inTurn, prompts, subagents }) => prompts.holdsMail || (!inTurn && subagents.running > 0),
    );
  }

  expire(now: number): BridgeEvent[] {
    return this.threads.flatMap((thread) => this.#change(thread, () => thread.expire(now)));
  }

  /** Mail that OpenCode has stored, and that no turn is going to read. */
  stranded(now: number): StoredPrompt[] {
    return this.threads
      .filter(({ inTurn }) => !inTurn)
      .flatMap(({ session, prompts }) => prompts.overdue(now).map((messageID) => ({ sessionID: session, messageID })));
  }

  /** OpenCode can no longer be heard, so all that is open ends with this error. */
  abandon(error: string, now: number): BridgeEvent[] {
    const ends = this.threads.flatMap((thread) => this.#change(thread, () => thread.abandon(error, now)));
    return [...ends, ...this.requests.close()];
  }

  #threadOf({ type, properties }: VendorEvent): Thread {
    const session = properties.sessionID;
    const info = type === 'session.created' || type === 'session.updated' ? properties.info : undefined;
    if (info?.parentID) {
      this.#owners.set(session, this.#thread(info.parentID));
      // A subagent of an earlier run gets its prompt before any event says whose it is.
      this.#threads.delete(session);
    }
    return this.#thread(session, info?.time?.created);
  }

  #thread(session: string, createdAt = 0): Thread {
    const known = this.#owners.get(session) ?? this.#threads.get(session);
    if (known) return known;
    const thread: Thread = new Thread(session, Math.max(createdAt, this.startedAt), this.stepLimits, (prompt) => {
      if (session === this.conversation) this.lastPrompt = prompt;
    });
    this.#threads.set(session, thread);
    return thread;
  }

  /** Makes a change to a thread, and returns the events whose time has come. */
  #change(thread: Thread, change: () => BridgeEvent[]): BridgeEvent[] {
    const before = thread.subagents.running;
    const events = change();
    const { running } = thread.subagents;
    // The turn that waited for them gets no answer.
    if (running === 0 && before > 0 && !thread.inTurn && !events.some(({ type }) => type === 'turn_end'))
      events.push({ type: 'turn_end', outcome: thread.subagents.wereCut ? 'interrupted' : 'completed' });
    if (running !== before) events.push({ type: 'subagents', running });

    let place = this.#line.find((each) => each.thread === thread);
    if (!place && (thread.isAtWork || events.some(({ type }) => type === 'turn_start')))
      this.#line.push((place = { thread, backlog: [] }));
    if (!place) return events;
    place.backlog.push(...events);
    let due: BridgeEvent[] = [];
    for (const first of [...this.#line]) {
      due = due.concat(first.backlog.splice(0));
      if (first.thread.isAtWork) break;
      this.#line.shift();
    }
    return due;
  }
}
