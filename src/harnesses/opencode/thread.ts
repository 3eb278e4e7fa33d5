import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { isAbort, isAnswer, type Failure, type Retry, type UserMessage, type VendorEvent } from './events.js';
import { endOfFailure, endOfRetry } from './limits.js';
import { Prompts, START_MS } from './prompts.js';
import type { StepLimits } from './step-limits.js';
import { Subagents } from './subagents.js';
import { planOf } from './tools.js';
import { Turn } from './turn.js';

const GOES_ON = 'OpenCode goes on with the work that the limit cut.';

type Part = Extract<VendorEvent, { type: 'message.part.updated' }>['properties']['part'];

/** One conversation with its subagents: it turns their events into the bridge's. */
export class Thread {
  readonly subagents = new Subagents();
  readonly prompts = new Prompts((subagent) => this.subagents.reported(subagent));
  /** Set while OpenCode waits out a provider's limit that has ended the turn for Nexus. */
  parked?: { withMail: boolean; turn: Turn; waiter: string };
  #turn?: Turn;
  /** Whether the running turn has had a request to the model, and any mail. */
  #had = { request: false, mail: false };
  #undone?: string;

  /** Prompts from before `since` are old ones, which come again when they are summarised or forked. */
  constructor(
    readonly session: string,
    private readonly since: number,
    private readonly limits: StepLimits,
    private readonly onPrompt: (prompt: UserMessage) => void,
  ) {}

  get inTurn(): boolean {
    return this.#turn !== undefined;
  }

  get isAtWork(): boolean {
    return this.inTurn || this.subagents.running > 0;
  }

  follow(event: VendorEvent, now: number): BridgeEvent[] {
    if (event.properties.sessionID !== this.session) return this.#onSubagent(event, now);
    const read = isAnswer(event) ? this.prompts.read() : this.prompts.read(now);
    return [...read, ...this.#onOwn(event, now)];
  }

  /** Acts on what has not happened in time. */
  expire(now: number): BridgeEvent[] {
    if (!this.inTurn) this.subagents.expire(now);
    return this.prompts.read(now);
  }

  /** No more of its events will come. Mail that OpenCode has stored fails, since it may yet be read. */
  abandon(error: string, now: number): BridgeEvent[] {
    const opening: BridgeEvent[] = this.inTurn ? [] : [{ type: 'turn_start' }];
    if (!this.isAtWork && !this.prompts.holdsMail) return [];
    this.#turn ??= new Turn(this.limits);
    this.subagents.forget();
    return [...opening, ...this.prompts.takeAll(), ...this.#end({ outcome: 'failed', error }, now)];
  }

  #onOwn({ type, properties }: VendorEvent, now: number): BridgeEvent[] {
    switch (type) {
      case 'message.updated':
        if (properties.info.role === 'user') this.#onPrompt(properties.info, now);
        else this.#turn?.onStep(properties.info);
        return [];
      case 'message.removed':
        return this.prompts.remove(properties.messageID);
      case 'message.part.updated':
        return this.#onPart(properties.part, now);
      case 'message.part.delta':
        return this.#turn?.onDelta(properties.partID, properties.delta) ?? [];
      case 'session.status':
        if (properties.status.type === 'retry') return this.#onRetry(properties.status, this.session, now);
        if (properties.status.type === 'busy' && this.parked) return [...this.#goOn(), ...this.#onBusy(now)];
        this.parked = undefined;
        if (properties.status.type === 'busy') return this.#onBusy(now);
        return this.#turn?.endsAtIdle() ? this.#end(this.#turn.outlook, now) : [];
      case 'session.error':
        return this.#onError(properties.error, now);
      case 'session.updated':
        return this.#onUndo(properties.info.revert?.messageID);
      case 'session.deleted':
        this.subagents.forget();
        return [...this.prompts.remove(), ...this.#end({ outcome: 'interrupted' }, now)];
      case 'session.compacted':
        return [{ type: 'notice', text: 'OpenCode compacted the conversation.' }];
      case 'command.executed':
        return [{ type: 'command', name: properties.name }];
      case 'todo.updated':
        return [planOf(properties.todos)];
      default:
        return [];
    }
  }

  #onPrompt(prompt: UserMessage, now: number): void {
    if (prompt.time.created < this.since || this.prompts.knows(prompt.id)) return;
    this.prompts.add(prompt.id, now);
    this.onPrompt(prompt);
  }

  #onPart(part: Part, now: number): BridgeEvent[] {
    if (part.type === 'step-start') return [];
    if (part.type === 'compaction') {
      const isNew = !part.auto && !part.tail_start_id && this.prompts.knows(part.messageID);
      return isNew ? [{ type: 'command', name: 'compact' }] : [];
    }
    if (part.type === 'text' && this.prompts.knows(part.messageID)) {
      this.prompts.onText(part);
      return [];
    }
    const events = this.#turn?.onPart(part) ?? [];
    const { sessionId, background } = (part.type === 'tool' && part.state.metadata) || {};
    if (events.length > 0 && sessionId && background) this.subagents.sentToBackground(sessionId, now);
    return events;
  }

  /** OpenCode says "busy" as a turn starts, and again between making a step and sending its request. */
  #onBusy(now: number): BridgeEvent[] {
    if (!this.#turn) {
      this.#turn = new Turn(this.limits);
      this.#had = { request: false, mail: false };
      return [{ type: 'turn_start' }, ...this.prompts.opening()];
    }
    this.#turn.onBusy();
    const step = this.#turn.openStep;
    // A compaction's request asks for a summary, and not for an answer to the prompts in it.
    if (!step || step.summary) return [];
    this.prompts.announce(step.parentID, now);
    this.#had = { request: true, mail: this.#had.mail || this.prompts.holdsMail };
    return [];
  }

  #onRetry(retry: Retry, waiter: string, now: number): BridgeEvent[] {
    const end = endOfRetry(retry, now);
    if (!this.#turn || !end) return this.#turn?.onRetry(retry) ?? [];
    const withMail = this.#had.mail || this.prompts.holdsMail;
    this.parked = { withMail, turn: this.#turn, waiter };
    // The driver ends the wait of a turn with mail.
    return this.#end(withMail ? end : { ...end, limit: { resetsAt: null, ...end.limit, continues: true } }, now);
  }

  /** The wait is over, and OpenCode sends the request of the same step again. */
  #goOn(): BridgeEvent[] {
    const { parked } = this;
    this.parked = undefined;
    if (!parked || parked.withMail) return [];
    this.#turn = parked.turn;
    return [{ type: 'turn_start' }, { type: 'continued' }, { type: 'notice', text: GOES_ON }];
  }

  #onError(error: Failure, now: number): BridgeEvent[] {
    const end = endOfFailure(error, now);
    if (this.#turn) this.#turn.outlook = end;
    // A crash is reported after its turn has ended, and is the reason why that turn's mail comes back.
    if (this.#turn || isAbort(error) || !this.prompts.holdsMail) return [];
    return [{ type: 'notice', text: `OpenCode reported: ${end.error?.split('\n')[0]}` }];
  }

  /** Ids rise with time, so /redo moves this one forward. */
  #onUndo(first: string | undefined): BridgeEvent[] {
    const isUndo = first !== undefined && (this.#undone === undefined || first < this.#undone);
    this.#undone = first;
    return isUndo ? [{ type: 'command', name: 'undo' }] : [];
  }

  #onSubagent(event: VendorEvent, now: number): BridgeEvent[] {
    const { type, properties } = event;
    const events = this.subagents.follow(event, now);
    if (type !== 'session.status' || properties.status.type === 'idle') return events;
    if (properties.status.type !== 'retry')
      return this.parked?.waiter === properties.sessionID ? [...this.#goOn(), ...events] : events;
    // The turn waits for one in the foreground, so that one's limit is the turn's.
    if (!this.subagents.inBackground(properties.sessionID))
      return endOfRetry(properties.status, now) ? this.#onRetry(properties.status, properties.sessionID, now) : events;
    return [{ type: 'notice', text: `A subagent will try again after: ${properties.status.message}` }];
  }

  #end(how: TurnEnd, now: number): BridgeEvent[] {
    if (!this.#turn) return [];
    this.#turn = undefined;
    const end: BridgeEvent = { type: 'turn_end', ...how };
    // A prompt that just missed a completed turn starts the next.
    this.prompts.expectTurnBy(now + START_MS);
    if (how.outcome === 'completed') return [end];
    // Mail whose own turn fails before any request, as with an unknown model, would only fail again.
    const failsToo = how.outcome === 'failed' && !this.#had.request;
    return [...(failsToo ? this.prompts.takeAll() : this.prompts.strand(now)), end];
  }
}
