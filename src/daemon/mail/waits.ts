import { NexusError } from '../../protocol/errors.js';
import type { TurnOutcome } from '../../protocol/row.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import { findMessage } from '../../store/history.js';
import type { Journal } from '../../store/journal.js';
import { answerOfTurn, outcomeOfTurn, recordPath } from '../../store/record.js';
import { isOpen, isScheduled } from '../../store/replay.js';
import type { Events } from '../events.js';
import type { Answer, Relay } from './mailbox.js';

interface Edge {
  from: Party;
  to: Party;
}

/** Who waits for whose answer. */
export class Waits {
  readonly #edges = new Set<Edge>();
  readonly #awaited = new Set<{ message: StoredMessage }>();

  constructor(
    private readonly home: string,
    private readonly journal: Journal,
    private readonly events: Events,
    /** Even for mail that had ended before this daemon started: its answer is still over there. */
    private readonly relayTo: (recipient: Party) => Relay | undefined,
  ) {}

  isWaiting(from: Party, to: Party): boolean {
    return [...this.#edges].some((edge) => edge.from.id === from.id && edge.to.id === to.id);
  }

  awaits(message: StoredMessage): boolean {
    return [...this.#awaited].some((wait) => wait.message === message);
  }

  /** Notes that one agent waits for another while `wait` runs. Throws first if they would wait for each other. */
  async during<T>(edge: Edge, wait: () => Promise<T>): Promise<T> {
    const cycle = this.#pathBetween(edge.to, edge.from);
    if (cycle) {
      const names = [edge.from, ...cycle].map(({ label }) => label).join(' waits for ');
      throw new NexusError(
        'wait_cycle',
        `This wait would never end: ${names}. Answer in this turn, or send without waiting.`,
      );
    }
    this.#edges.add(edge);
    return wait().finally(() => this.#edges.delete(edge));
  }

  /** The message's outcome, and the answer of the turn that took it; if later mail cut that turn, of the next. */
  async outcome(message: StoredMessage, signal: AbortSignal, onDue?: () => void): Promise<Answer> {
    const wait = { message };
    this.#awaited.add(wait);
    try {
      if (isScheduled(message)) {
        await this.events.until(message, () => !isScheduled(message), signal);
        // One that was cancelled has not fallen due, and must start no time limit.
        if (isOpen(message)) onDue?.();
      }
      const relay = this.relayTo(message.letter.to);
      if (relay) return await relay.answerTo(message, signal);
      await this.events.until(message, () => !isOpen(message), signal);
    } finally {
      this.#awaited.delete(wait);
    }
    return this.#answerTo(message, signal);
  }

  /** How its own turn ended. A host of the first release leaves that to its record. */
  endOf({ state, outcome, turn, letter }: StoredMessage): TurnOutcome | undefined {
    if (state !== 'done' || turn === undefined) return undefined;
    return outcome ?? outcomeOfTurn(recordPath(this.home, letter.to.id), turn);
  }

  async #answerTo(message: StoredMessage, signal: AbortSignal): Promise<Answer> {
    await this.events.until(message, () => !isOpen(message), signal);
    const next = message.continuedBy === undefined ? undefined : findMessage(this.journal, message.continuedBy);
    const later = next && (await this.#answerTo(next, signal));
    if (later && later.last.state !== 'cancelled') return later;
    if (message.state !== 'done') return { last: message };
    return { last: message, answer: answerOfTurn(recordPath(this.home, message.letter.to.id), message.turn ?? 0) };
  }

  #pathBetween(start: Party, goal: Party): Party[] | undefined {
    if (start.id === goal.id) return [start];
    for (const { from, to } of this.#edges) {
      const rest = from.id === start.id && this.#pathBetween(to, goal);
      if (rest) return [start, ...rest];
    }
    return undefined;
  }
}
