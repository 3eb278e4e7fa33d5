// What an agent says and does between prompts. ACP marks no end to it, so it is gathered until the agent falls quiet
// and then recorded at once. The agent is never busy with it, and no mail waits for it.
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { pastItems } from '../shared/past.js';

const QUIET_MS = 1000;
const LONGEST_MS = 30_000;
const MOST_EVENTS = 10_000;

export class Unprompted {
  /**
   * Whether the last turn completed. If not, or if there was none, this goes on record as notices: a completed turn
   * would lift a limit or a block, and make a conversation of a greeting.
   */
  isTurn = false;
  readonly #events: BridgeEvent[] = [];
  #since = 0;
  #timer?: NodeJS.Timeout;

  /** The end of a turn closes the agent's requests, so none is recorded while it `asks`. */
  constructor(
    private readonly context: Pick<BridgeContext, 'emit'>,
    private readonly asks: () => boolean,
  ) {}

  add(event: BridgeEvent): void {
    if (event.type === 'notice') return this.context.emit(event);
    // A call goes on record when it ends, which may be after many a pause.
    if (event.type === 'tool_start') return this.add({ type: 'chunk_end' });
    if (this.#events.push(event) === 1) this.#since = Date.now();
    clearTimeout(this.#timer);
    if (this.#events.length >= MOST_EVENTS || Date.now() - this.#since > LONGEST_MS) this.record();
    else this.#timer = setTimeout(() => this.record(), QUIET_MS);
  }

  record(): void {
    clearTimeout(this.#timer);
    const events = this.#events.splice(0);
    const items = pastItems(events);
    if (items.length === 0) return;
    const notices = items.flatMap((item): BridgeEvent[] => {
      if (item.kind === 'tool') return [{ type: 'notice', text: `Outside a turn, it ran: ${item.title}` }];
      return item.kind === 'text' ? [{ type: 'notice', text: `Outside a turn, it said: ${item.text.trim()}` }] : [];
    });
    const turn: BridgeEvent[] = [{ type: 'turn_start' }, ...events, { type: 'turn_end', outcome: 'completed' }];
    for (const event of this.isTurn && !this.asks() ? turn : notices) this.context.emit(event);
  }

  close(): void {
    clearTimeout(this.#timer);
  }
}
