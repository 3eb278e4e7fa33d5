import type { BridgeEvent, TurnEnd } from '../harnesses/bridge.js';
import { messageOf } from '../protocol/errors.js';
import type { Facts, HostStatus } from '../protocol/host-api.js';
import { LIMITS } from '../protocol/limits.js';
import type { Failure } from '../protocol/message.js';
import { HUMAN } from '../protocol/names.js';
import type { Usage } from '../protocol/row.js';
import type { EndedTurn } from '../protocol/turn.js';
import { addUsage } from '../protocol/usage.js';
import { clip, oneLine } from '../text/strings.js';
import { firstLine, someSubagents, waitsFor } from '../text/words.js';
import { Ledger } from './ledger.js';
import { asDetail, Needs } from './needs.js';
import type { Recorder } from './recorder.js';

const ERROR_LENGTH = 2000;

export type Input = Extract<BridgeEvent, { type: 'input' }>;

interface Turn {
  /** The message that it is being ended for. */
  cutBy?: string;
  /** Nexus has asked it to end. */
  asked?: boolean;
  /** The harness has ended its own turn, and only subagents work. */
  resting?: boolean;
}

/** Follows a bridge's events: what the agent is doing, what became of its mail, and what goes on record. */
export class Tracker {
  readonly ledger = new Ledger();
  readonly needs = new Needs();
  ready = false;
  /** How many prompts a person has typed. */
  typed = 0;
  /** How many commands run in the background whose end will start a turn. */
  jobs = 0;
  lastTurn?: EndedTurn;
  /** The latest thing that went wrong in the host, until a later turn has completed. */
  #fault?: { text: string; turn: number };
  #turn?: Turn;
  #subagents = 0;

  constructor(
    readonly recorder: Recorder,
    public facts: Facts,
    /** Who wrote a prompt that came with no envelope. */
    private readonly authorOf: (input: Input) => string = () => HUMAN,
  ) {}

  /** The running turn, which is the same object for as long as it runs. */
  get turn(): Readonly<Turn> | undefined {
    return this.#turn;
  }

  get works(): boolean {
    return this.turn !== undefined || this.#subagents > 0;
  }

  get fault(): string | undefined {
    return this.#fault?.text;
  }

  /** The block that it waits at, if it waits for nothing else. */
  get blockedBy(): string | undefined {
    return this.turn || this.needs.question !== null ? undefined : [...this.needs.blocks.keys()][0];
  }

  get state(): Exclude<HostStatus['state'], 'ending'> {
    if (this.needs.question !== null || this.blockedBy) return 'waiting';
    if (!this.ready) return 'starting';
    return this.turn ? 'busy' : 'idle';
  }

  get detail(): string | null {
    const unconfirmed = this.ledger.unconfirmedIds.length > 0 ? 'has not yet confirmed its mail' : null;
    const block = this.needs.blocks.get(this.blockedBy ?? '');
    const subagents = this.#subagents > 0 ? `${someSubagents(this.#subagents)} at work` : null;
    const jobs = this.jobs > 0 && !this.turn ? `${this.jobs} background ${this.jobs === 1 ? 'job' : 'jobs'}` : null;
    return this.needs.question ?? block ?? this.recorder.runningTool ?? this.fault ?? unconfirmed ?? subagents ?? jobs;
  }

  follow(event: BridgeEvent): void {
    const { recorder } = this;
    switch (event.type) {
      case 'ready':
        this.ready = true;
        return;
      case 'conversation':
        return this.#openConversation(event.id, event.past !== undefined);
      case 'model':
        return event.name === this.facts.model ? undefined : this.learn({ model: oneLine(event.name) });
      case 'resume_failed':
        return this.#loseConversation();
      case 'state':
        return this.learn({ bridgeState: { ...this.facts.bridgeState, ...event.state } });
      case 'turn_start':
        return void this.#startTurn();
      case 'input':
        return this.#prompted(event);
      case 'confirmed':
        return this.#confirm(event.ids);
      case 'returned':
        return this.ledger.giveBack(event.ids);
      case 'chunk':
        return recorder.chunk(event.of, event.text);
      case 'chunk_end':
        return recorder.closeText();
      case 'delta':
        return recorder.delta(event.of, event.text);
      case 'prose':
        return recorder.prose(event.of, event.text);
      case 'tool_start':
        return recorder.startTool(event.call);
      case 'tool_end':
        return recorder.endTool(event.call, event.failed, event.output);
      case 'plan':
        return recorder.add({ kind: 'plan', entries: event.entries });
      case 'command':
        return recorder.add({ kind: 'command', name: event.name });
      case 'notice':
        return recorder.add({ kind: 'notice', text: event.text, subagents: event.subagents });
      case 'fault':
        return this.#noteFault(`${event.during} failed in its Nexus process: ${messageOf(event.error)}`);
      case 'turn_end':
        return this.#harnessEnded(event);
      case 'subagents':
        return this.#countSubagents(event.running);
      case 'jobs':
        this.jobs = event.running;
        return;
      case 'continued':
        this.#startTurn();
        return this.ledger.resume(recorder.turn);
      case 'usage':
        return this.#spend(event.usage);
      case 'blocked':
        return this.#block(event.by, event.cause);
      case 'approval':
        return this.needs.ask(event.key, event.asked);
      case 'approval_closed':
        return void this.needs.requests.delete(event.key);
      case 'dialog':
        this.needs.dialog = event.detail && oneLine(event.detail);
    }
  }

  learn(change: Partial<Facts>): void {
    this.facts = { ...this.facts, ...change };
  }

  /** If the turn ends as interrupted, the answer that it owes is in the turn of this message. */
  cutFor(id: string | undefined): void {
    if (this.#turn) Object.assign(this.#turn, { asked: true, cutBy: id ?? this.#turn.cutBy });
  }

  failMail(error: Failure, ids = this.ledger.unconfirmedIds): void {
    this.ledger.failUnconfirmed(error, ids);
    this.#cutNoMoreFor(ids);
  }

  endTurn({ outcome, usage, limit, login }: TurnEnd, error: Failure | undefined): void {
    if (!this.turn) return;
    this.#spend(usage);
    const continuedBy = outcome === 'interrupted' ? this.turn.cutBy : undefined;
    this.#turn = undefined;
    if (outcome === 'completed' && this.#fault?.turn !== this.recorder.turn) this.#fault = undefined;
    this.needs.requests.clear();
    this.recorder.endTurn({ outcome, usage: this.facts.spending, error });
    this.ledger.endTurn({ outcome, error, continuedBy });
    const { turn } = this.recorder;
    const summary = error ? firstLine(error.message) : this.recorder.summary;
    this.lastTurn = { turn, outcome, error: error ?? null, at: new Date().toISOString(), summary };
    this.learn({
      spending: undefined,
      forkOf: undefined,
      limit: outcome === 'completed' ? null : (limit ?? this.facts.limit),
    });
    if (outcome === 'completed') this.needs.retry();
    if (login && error) this.needs.blocks.set('login', asDetail(error.message));
  }

  /** Subagents that outlive an Esc or an error get a turn of their own, since the agent is not finished. */
  #harnessEnded(end: TurnEnd): void {
    const { turn } = this;
    if (!turn) return;
    if (end.outcome === 'completed' && this.#subagents > 0) return this.#rest(end.usage);
    this.endTurn(end, failureOf(end));
    if (this.#subagents > 0 && !turn.asked && !end.limit && !end.login) this.#rest();
  }

  #countSubagents(running: number): void {
    const areNew = running > this.#subagents;
    this.#subagents = running;
    if (areNew && !this.turn) this.#rest();
    if (running === 0 && this.turn?.resting) this.endTurn({ outcome: 'completed' }, undefined);
  }

  #rest(usage?: Usage): void {
    if (this.turn?.resting) return;
    this.#startTurn().resting = true;
    this.#spend(usage);
    this.recorder.add({ kind: 'notice', ...waitsFor(this.#subagents) });
  }

  #spend(usage: Usage | undefined): void {
    if (!usage) return;
    const { tokens, costUsd, spending } = this.facts;
    this.learn({
      tokens: tokens + usage.inputTokens + usage.outputTokens,
      costUsd: usage.costUsd === undefined ? costUsd : (costUsd ?? 0) + usage.costUsd,
      spending: addUsage(spending, usage),
    });
  }

  #block(by: string, whole: string | null): void {
    if (whole === null) return void this.needs.blocks.delete(by);
    const cause = asDetail(whole);
    if (cause !== this.needs.blocks.get(by)) this.recorder.add({ kind: 'notice', text: cause });
    this.needs.blocks.set(by, cause);
  }

  #startTurn(): Turn {
    if (this.#turn) return Object.assign(this.#turn, { resting: false });
    this.recorder.startTurn();
    if (!this.facts.hadTurn) this.learn({ hadTurn: true });
    return (this.#turn = {});
  }

  #prompted(input: Input): void {
    const from = this.authorOf(input);
    if (from === HUMAN) this.typed++;
    this.#startTurn();
    this.recorder.add({ kind: 'input', text: clip(input.text, LIMITS.rowTextLength), from });
  }

  /** A handler that fails at each event of a stream goes on record once. */
  #noteFault(whole: string): void {
    const text = asDetail(whole);
    if (text !== this.fault) this.recorder.add({ kind: 'notice', text });
    this.#fault = { text, turn: this.recorder.turn };
  }

  #cutNoMoreFor(ids: string[]): void {
    if (this.#turn?.cutBy !== undefined && ids.includes(this.#turn.cutBy)) this.#turn.cutBy = undefined;
  }

  #confirm(ids: string[]): void {
    this.#startTurn();
    const { contextLost } = this.facts;
    const receipt = { turn: this.recorder.turn, deliveredAt: new Date().toISOString(), contextLost };
    const confirmed = this.ledger.confirm(ids, receipt);
    for (const { id, from, body } of confirmed) this.recorder.add({ kind: 'input', text: body, from, messageId: id });
    if (contextLost && confirmed.length > 0) this.learn({ contextLost: false });
    // Mail that was to cut this turn has joined it instead.
    this.#cutNoMoreFor(ids);
  }

  #openConversation(resumeId: string | null, hasPast: boolean): void {
    const { facts, turn } = this;
    if (resumeId === facts.resumeId) return;
    // Once it is up, another conversation is a person's choice, and no longer the branch.
    const forkOf = this.ready && facts.resumeId !== null ? undefined : facts.forkOf;
    this.learn({ resumeId, forkOf, hadTurn: turn !== undefined || hasPast || forkOf !== undefined });
  }

  #loseConversation(): void {
    const { hadTurn, resumeId, contextLost } = this.facts;
    const text = `The conversation ${resumeId} is gone, so a fresh one starts without its context.`;
    if (hadTurn) this.recorder.add({ kind: 'notice', text, contextLost: true });
    this.learn({ resumeId: null, hadTurn: false, contextLost: contextLost || hadTurn });
  }
}

function failureOf({ outcome, error = 'The turn failed.', limit }: TurnEnd): Failure | undefined {
  if (outcome !== 'failed') return undefined;
  const message = clip(error, ERROR_LENGTH);
  if (!limit) return { code: 'harness_error', message };
  return { code: 'provider_limit', message: limit.resetsAt ? `${message} (resets at ${limit.resetsAt})` : message };
}
