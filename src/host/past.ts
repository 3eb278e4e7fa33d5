// The turns that a conversation had before it came to this agent.
import type { BridgeEvent, PastTurn } from '../harnesses/bridge.js';
import { readPrompt } from '../protocol/envelope.js';
import { within } from '../system/deferred.js';
import { count } from '../text/strings.js';
import type { Tracker } from './tracker.js';

const READ_MS = 30_000;
const CONVERSATIONS_KEPT = 20;

type Opened = Extract<BridgeEvent, { type: 'conversation' }>;

/** Stands before the host's own following of events, so that earlier turns go on record before any new one. */
export class Past {
  #held?: BridgeEvent[];
  #isFirst = true;
  /** Those that came in the middle of a turn. */
  #waiting: PastTurn[] = [];

  constructor(
    private readonly tracker: Tracker,
    /** This run starts with a conversation, and the record has its turns. */
    private readonly startsOnRecord: boolean,
    private readonly next: (event: BridgeEvent) => void,
  ) {}

  follow(event: BridgeEvent): void {
    if (this.#held) return void this.#held.push(event);
    if (event.type === 'conversation') this.#open(event);
    this.next(event);
    if (this.#waiting.length > 0) this.#record();
  }

  #open({ id, past }: Opened): void {
    const { tracker } = this;
    const { recorded = [] } = tracker.facts;
    if (id === null) return;
    const isKnown = recorded.includes(id) || (this.#isFirst && this.startsOnRecord);
    this.#isFirst = false;
    if (past && !isKnown) void this.#read(id, past);
    else this.#noteRecorded(id);
  }

  #noteRecorded(id: string): void {
    const { recorded = [] } = this.tracker.facts;
    if (!recorded.includes(id)) this.tracker.learn({ recorded: [...recorded, id].slice(-CONVERSATIONS_KEPT) });
  }

  async #read(id: string, past: NonNullable<Opened['past']>): Promise<void> {
    const held: BridgeEvent[] = (this.#held = []);
    const openedAt = Date.now();
    try {
      const turns = await within(READ_MS, past());
      if (!turns) throw new Error(`The harness did not give them in ${READ_MS / 1000} s.`);
      this.#waiting.push(...turns.filter(({ at, items }) => items.length > 0 && !(Date.parse(at) > openedAt)));
      this.#noteRecorded(id);
      this.#record();
    } catch (error) {
      this.next({ type: 'fault', during: 'Reading the earlier turns of its conversation', error });
    }
    this.#held = undefined;
    for (const event of held) this.follow(event);
  }

  #record(): void {
    const { turn, recorder } = this.tracker;
    const turns = turn ? [] : this.#waiting.splice(0);
    if (turns.length === 0) return;
    for (const { at, items } of turns)
      recorder.addEarlier(
        at,
        items.flatMap((item): PastTurn['items'] =>
          item.kind === 'input' ? readPrompt(item.text).map((said) => ({ ...item, ...said })) : [item],
        ),
      );
    this.next({ type: 'notice', text: `Its conversation came with ${count(turns.length, 'earlier turn')}.` });
  }
}
