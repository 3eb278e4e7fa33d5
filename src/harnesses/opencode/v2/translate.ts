import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { endOfRetry } from '../limits.js';
import { StepLimits } from '../step-limits.js';
import { endOfFailure } from './ends.js';
import type { InboxItem, SessionEvent } from './events.js';
import { Jobs } from './jobs.js';
import { Subagents } from './subagents.js';
import { Turn } from './turn.js';

/** What the end of a turn may call for. */
export interface Upkeep {
  /** Takes mail out of a session's inbox, where the next prompt would find it. */
  withdraw(session: string, inboxID: string): void;
  /** A limit has ended the turn, but the session would wait, and then act on mail that has failed. */
  stop(session: string): void;
}

/**
 * Turns the events of the agent's server into the bridge's. Every session there is the agent's, on screen or not.
 * A person can run several at once, and a record has one turn at a time, so the others' events wait their turn.
 */
export class Translator {
  readonly subagents = new Subagents();
  readonly stepLimits = new StepLimits();
  readonly #jobs = new Jobs();
  readonly #inbox = new Map<string, InboxItem & { session: string }>();
  #turn?: Turn;
  #later: { event: SessionEvent; at: number }[] = [];

  constructor(private readonly upkeep: Upkeep) {}

  /** The session whose turn is being recorded. */
  get busySession(): string | undefined {
    return this.#turn?.session;
  }

  /** Whether a prompt that the person has queued still waits, as it does after an interrupt. */
  get holdsPrompt(): boolean {
    return [...this.#inbox.values()].some(({ type, payload }) => type === 'user' && !payload.metadata?.nexus);
  }

  translate(event: SessionEvent, now: number): BridgeEvent[] {
    const session = event.data.sessionID;
    const isSubagent = this.subagents.has(session) || (event.type === 'session.created' && event.data.parentID);
    if (!isSubagent && this.#turn && this.#turn.session !== session) {
      this.#later.push({ event, at: now });
      return [];
    }
    const used = this.subagents.follow(event);
    this.#jobs.follow(event);
    const taken = this.#followInbox(event);
    const made = isSubagent ? [] : this.#ofConversation(event, taken, now);
    const caughtUp = this.#turn ? [] : this.#later.splice(0).flatMap(({ event, at }) => this.translate(event, at));
    return [...used, ...made, ...caughtUp, ...this.#news()];
  }

  /** Returns what the event took out of an inbox. */
  #followInbox({ type, data }: SessionEvent): InboxItem | undefined {
    if (type === 'session.inbox.enqueued') this.#inbox.set(data.inboxID, { ...data.item, session: data.sessionID });
    if (type === 'session.execution.interrupted' || type === 'session.execution.failed') {
      // Nothing wakes it for the reports that it has not read.
      for (const [, item] of this.#waitingIn(data.sessionID)) this.#settle(item);
    }
    if (type !== 'session.inbox.delivered' && type !== 'session.inbox.cancelled') return;
    const item = this.#inbox.get(data.inboxID);
    this.#inbox.delete(data.inboxID);
    if (item) this.#settle(item);
    return item;
  }

  #settle(item: InboxItem): void {
    this.subagents.settle(item);
    this.#jobs.settle(item);
  }

  #news(): BridgeEvent[] {
    return [...this.subagents.news(), ...this.#jobs.news()];
  }

  #ofConversation(event: SessionEvent, taken: InboxItem | undefined, now: number): BridgeEvent[] {
    const { type, data } = event;
    const mail = taken?.payload.metadata?.nexus;
    if (type === 'session.inbox.cancelled') return mail ? [{ type: 'returned', ids: mail }] : [];
    const turn = this.#turn;
    if (!turn) {
      // A schedule may have started it before the bridge began to listen.
      if (!/^session\.(execution\.started|step\.started|inbox\.delivered)$/.test(type)) return [];
      this.#turn = new Turn(data.sessionID);
      return [{ type: 'turn_start' }, ...this.#ofConversation(event, taken, now)];
    }
    switch (type) {
      case 'session.inbox.delivered':
        return taken ? turn.take(taken) : [];
      case 'session.execution.succeeded':
        return this.#end(turn, this.stepLimits.judge(turn.agent, turn.toolSteps + 1));
      case 'session.execution.interrupted':
      case 'session.deleted':
        return this.#end(turn, { outcome: 'interrupted' });
      case 'session.execution.failed':
        return this.#end(turn, endOfFailure(data.error, now));
      case 'session.retry.scheduled': {
        const end = endOfRetry({ type: 'retry', message: data.error.message, next: data.at }, now);
        if (!end) return turn.follow(event);
        this.upkeep.stop(turn.session);
        return this.#end(turn, end);
      }
      default:
        return turn.follow(event);
    }
  }

  #end(turn: Turn, how: TurnEnd): BridgeEvent[] {
    this.#turn = undefined;
    // Mail that just missed a completed turn starts the next.
    const unread = how.outcome === 'completed' ? [] : this.#withdrawMail(turn.session);
    return [...this.#news(), ...turn.end(how, unread)];
  }

  #withdrawMail(session: string): string[] {
    return this.#waitingIn(session).flatMap(([inboxID, { payload }]) => {
      const ids = payload.metadata?.nexus ?? [];
      if (ids.length > 0) this.upkeep.withdraw(session, inboxID);
      return ids;
    });
  }

  #waitingIn(session: string): [string, InboxItem][] {
    return [...this.#inbox].filter(([, item]) => item.session === session);
  }
}
