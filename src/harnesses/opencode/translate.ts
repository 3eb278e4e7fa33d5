import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { planEntry } from '../shared/tools.js';
import type { Retry, Step, TextPart, UserMessage, VendorEvent } from './events.js';
import { endOfFailure, endOfRetry } from './limits.js';
import { Turn } from './turn.js';

/** Turns the events of the agent's conversation into the bridge's. Those of subagents are left out. */
export class Translator {
  /** Null while the TUI is on its home screen. */
  conversation: string | null = null;
  /** The newest prompt of this run, by the person or by Nexus. */
  lastPrompt?: UserMessage;
  readonly #prompts = new Set<string>();
  /** Prompts that are stored, and that neither started a turn nor were read in one yet. */
  #unread: { id: string; event: BridgeEvent }[] = [];
  #turn?: Turn;

  constructor(private readonly startedAt: number) {}

  /** The session whose turn is running. It stays so while the person looks at another. */
  get busySession(): string | undefined {
    return this.#turn?.session;
  }

  follow(id: string | null): BridgeEvent[] {
    if (id === this.conversation) return [];
    this.conversation = id;
    return [{ type: 'conversation', id }];
  }

  translate(event: VendorEvent, now: number): BridgeEvent[] {
    const { type, properties } = event;
    const session = properties.sessionID;
    // A prompt on the home screen makes a session, whose first events come before the TUI shows it.
    if (type === 'session.created') return this.conversation || properties.info.parentID ? [] : this.follow(session);
    if (session !== this.conversation && session !== this.busySession) return [];

    const turn = session === this.busySession ? this.#turn : undefined;
    switch (type) {
      case 'message.updated':
        return properties.info.role === 'user' ? this.#onPrompt(properties.info) : this.#onStep(properties.info, turn);
      case 'message.part.updated': {
        const { part } = properties;
        if (part.type === 'text' && this.#prompts.has(part.messageID)) return this.#onPromptText(part);
        return turn?.onPart(part) ?? [];
      }
      case 'message.part.delta':
        return turn?.onDelta(properties.partID, properties.delta) ?? [];
      case 'session.status':
        if (properties.status.type === 'retry') return turn ? this.#onRetry(properties.status, turn, now) : [];
        if (properties.status.type === 'idle') return turn?.endsAtIdle() ? this.#end(turn) : [];
        return this.#onBusy(session);
      case 'session.error':
        if (turn) turn.outlook = endOfFailure(properties.error, now);
        return [];
      case 'session.deleted':
        return session === this.conversation ? this.follow(null) : [];
      case 'session.compacted':
        return [{ type: 'notice', text: 'OpenCode compacted the conversation.' }];
      case 'command.executed':
        return [{ type: 'command', name: properties.name }];
      case 'todo.updated': {
        const todos = properties.todos.filter(({ status }) => status !== 'cancelled');
        return [{ type: 'plan', entries: todos.map(({ content, status }) => planEntry(content, status)) }];
      }
      default:
        return [];
    }
  }

  #onPrompt(message: UserMessage): BridgeEvent[] {
    // Older messages come again when they are summarised or forked.
    if (message.time.created < this.startedAt || this.#prompts.has(message.id)) return [];
    this.#prompts.add(message.id);
    this.lastPrompt = message;
    return [];
  }

  #onPromptText({ messageID, text, synthetic, ignored }: TextPart): BridgeEvent[] {
    if (synthetic || ignored) return [];
    const ids = messageIdsIn(text);
    this.#unread.push({ id: messageID, event: ids.length > 0 ? { type: 'confirmed', ids } : { type: 'input', text } });
    return [];
  }

  #onStep(step: Step, turn: Turn | undefined): BridgeEvent[] {
    if (!turn) return [];
    turn.onStep(step);
    return this.#takeUnread(this.#unread.findLastIndex(({ id }) => id === step.parentID) + 1);
  }

  #onBusy(session: string): BridgeEvent[] {
    if (session === this.busySession) {
      this.#turn?.onBusy();
      return [];
    }
    const prompts = this.#takeUnread(this.#unread.length);
    const left = this.#leaveTurn();
    this.#turn = new Turn(session);
    return [...left, { type: 'turn_start' }, ...prompts];
  }

  #onRetry(retry: Retry, turn: Turn, now: number): BridgeEvent[] {
    const end = endOfRetry(retry, now);
    if (end) return this.#end(turn, end);
    return turn.onRetry(retry);
  }

  #leaveTurn(): BridgeEvent[] {
    if (!this.#turn) return [];
    const text = 'Another conversation was opened. The rest of this turn is not recorded.';
    return [{ type: 'notice', text }, ...this.#end(this.#turn, { outcome: 'interrupted' })];
  }

  #end(turn: Turn, how: TurnEnd = turn.outlook): BridgeEvent[] {
    this.#turn = undefined;
    // A prompt that just missed a completed turn starts the next. After any other end it stays in the history.
    const stranded = how.outcome === 'completed' ? [] : this.#takeUnread(this.#unread.length);
    return [...stranded, turn.end(how)];
  }

  #takeUnread(count: number): BridgeEvent[] {
    return this.#unread.splice(0, count).map(({ event }) => event);
  }
}
