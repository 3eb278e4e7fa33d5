import type { Prose, ToolCall } from '../../../protocol/row.js';
import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { usageOf } from '../usage.js';
import type { EventData, InboxItem, SessionEvent } from './events.js';
import { callOf, endOf, startOf } from './tools.js';

/** The model's side of one turn: its text, tools and usage. */
export class Turn {
  /** OpenCode's agent in the latest step. */
  agent?: string;
  /** The steps that called tools, since the latest input. OpenCode counts from there too. */
  toolSteps = 0;
  /** Whether the model has been asked anything. */
  #stepped = false;
  /** Mail that is in the history, and that no request to the model has held yet. */
  #unread: string[] = [];
  readonly #calls = new Map<string, ToolCall>();
  /** The texts that had a delta, in order. */
  readonly #streamed: string[] = [];
  #retrying?: string;

  constructor(readonly session: string) {}

  /** An item has left the inbox for the history. */
  take({ type, payload: { text, location, metadata } }: InboxItem): BridgeEvent[] {
    this.toolSteps = 0;
    if (metadata?.nexus) {
      this.#unread.push(...metadata.nexus);
      return [{ type: 'confirmed', ids: metadata.nexus }];
    }
    if (type === 'compaction') return [{ type: 'command', name: 'compact' }];
    if (location) return [{ type: 'notice', text: `The conversation moved to ${location.directory}.` }];
    const hasSource = (metadata?.source ?? metadata?.schedule) !== undefined;
    // The rest are reminders, and what an editor has selected.
    if (text === undefined || (type !== 'user' && !hasSource)) return [];
    const isPersonsCommand = metadata?.source === 'shell' && !metadata.jobID;
    return [{ type: 'input', text, own: hasSource && !isPersonsCommand }];
  }

  follow({ type, data }: SessionEvent): BridgeEvent[] {
    switch (type) {
      case 'session.step.started':
        this.agent = data.agent;
        this.#stepped = true;
        this.#unread = [];
        return [];
      case 'session.step.ended':
      case 'session.step.failed':
        if (data.finish === 'tool-calls') this.toolSteps++;
        return this.#count(data);
      case 'session.compaction.ended':
        return [...this.#count(data), { type: 'notice', text: 'OpenCode compacted the conversation.' }];
      case 'session.retry.scheduled':
        return this.#onRetry(data.error.message);
      case 'session.text.delta':
      case 'session.reasoning.delta':
        return this.#onDelta(proseOf(type), data);
      case 'session.text.ended':
      case 'session.reasoning.ended':
        return this.#onWhole(proseOf(type), data);
      case 'session.tool.input.started':
        this.#calls.set(data.id, callOf(data.id, data.name, {}));
        return [];
      case 'session.tool.called': {
        const call = callOf(data.id, this.#calls.get(data.id)?.name ?? 'tool', data.input);
        this.#calls.set(data.id, call);
        return startOf(call);
      }
      case 'session.tool.success':
      case 'session.tool.failed': {
        // A turn begins by failing the calls that a killed server left open.
        const call = this.#calls.get(data.id);
        this.#calls.delete(data.id);
        return call ? [endOf(call, data)] : [];
      }
      default:
        return [];
    }
  }

  /** `waiting` is the mail that is still in the inbox. It comes back once OpenCode has let go of it. */
  end(how: TurnEnd, waiting: string[]): BridgeEvent[] {
    const end: BridgeEvent = { type: 'turn_end', ...how };
    // What kept this turn from its first request would do so again, so its mail fails with it.
    if (how.outcome === 'failed' && !this.#stepped) return [{ type: 'confirmed', ids: waiting }, end];
    const isDropped = how.outcome !== 'failed' && this.#unread.length > 0;
    return isDropped ? [{ type: 'returned', ids: this.#unread }, end] : [end];
  }

  #count({ tokens, cost }: EventData<'session.compaction.ended'>): BridgeEvent[] {
    return tokens ? [{ type: 'usage', usage: usageOf({ tokens, cost }) }] : [];
  }

  #onRetry(message: string): BridgeEvent[] {
    if (message === this.#retrying) return [];
    this.#retrying = message;
    return [{ type: 'notice', text: `OpenCode is trying again after: ${message}` }];
  }

  #onDelta(of: Prose, data: EventData<'session.text.delta'>): BridgeEvent[] {
    const key = keyOf(of, data);
    if (this.#streamed.at(-1) !== key) this.#streamed.push(key);
    return [{ type: 'chunk', of, text: data.delta }];
  }

  /** The whole text can come after the start of the next tool, so the deltas are what is recorded. */
  #onWhole(of: Prose, data: EventData<'session.text.ended'>): BridgeEvent[] {
    const key = keyOf(of, data);
    if (this.#streamed.includes(key)) return this.#streamed.at(-1) === key ? [{ type: 'chunk_end' }] : [];
    return data.text.trim() ? [{ type: 'prose', of, text: data.text }] : [];
  }
}

function proseOf(type: string): Prose {
  return type.startsWith('session.text') ? 'text' : 'thinking';
}

function keyOf(of: Prose, { assistantMessageID, ordinal }: { assistantMessageID: string; ordinal: number }): string {
  return `${assistantMessageID} ${of} ${ordinal}`;
}
