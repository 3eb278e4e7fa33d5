import * as z from 'zod';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import type { BridgeEvent, Prompt, TurnEnd } from '../bridge.js';
import { MAIL_PREFIX } from './items.js';
import { translate, type ThreadMemory } from './translate.js';

const started = z.object({ turn: z.object({ id: z.string() }) });

interface Unconfirmed {
  ids: string[];
  /** The turn that Codex put it in, once it has said so. */
  turnId?: string;
}

/** The turns of one thread: reports them, and follows mail from the hand-over to its receipt. */
export class Turns {
  readonly #memory: ThreadMemory = { endedTurns: new Set() };
  #unconfirmed?: Unconfirmed;
  /** Whether the latest turn read any prompt, and so was not refused by a hook or a fault. */
  #tookInput = false;

  constructor(
    private readonly server: Pick<Peer, 'request'>,
    readonly threadId: string,
    private readonly emit: (event: BridgeEvent) => void,
  ) {}

  get hasUnconfirmed(): boolean {
    return this.#unconfirmed !== undefined;
  }

  see(call: unknown): void {
    for (const event of translate(call, this.#memory)) {
      if (event.type === 'turn_start') this.#tookInput = false;
      if (event.type === 'input' || event.type === 'confirmed') this.#tookInput = true;
      if (event.type === 'confirmed') this.#unconfirmed = undefined;
      if (event.type === 'turn_end') this.#settle(event);
      this.emit(event);
    }
  }

  /** Starts a turn or, if one is running, steers it. */
  async start(input: object[], clientUserMessageId?: string): Promise<string> {
    const reply = await this.server.request('turn/start', { threadId: this.threadId, input, clientUserMessageId });
    const { id } = started.parse(reply).turn;
    if (!this.#memory.turnId && !this.#memory.endedTurns.has(id)) {
      this.see({ method: 'turn/started', params: { turn: { id } } });
    }
    return id;
  }

  async deliver({ text, ids }: Prompt): Promise<void> {
    const mail: Unconfirmed = (this.#unconfirmed = { ids });
    try {
      mail.turnId = await this.start([{ type: 'text', text }], `${MAIL_PREFIX}${ids[0]}`);
    } catch (error) {
      // With the server gone, the report of its exit gives the mail back.
      if (!(error instanceof RemoteError)) return;
      if (!error.message.includes('NotSteerable')) {
        this.#unconfirmed = undefined;
        throw error;
      }
      // A compaction or a review takes no mail. Giving it back at once would only bring it again.
      mail.turnId = this.#memory.turnId;
      this.#tookInput = true;
    }
    if (!mail.turnId || this.#memory.endedTurns.has(mail.turnId)) this.giveBack();
  }

  async interrupt(): Promise<void> {
    const { turnId } = this.#memory;
    if (!turnId) return;
    await this.server.request('turn/interrupt', { threadId: this.threadId, turnId }).catch((error: unknown) => {
      if (this.#memory.turnId === turnId) throw error;
    });
  }

  /** Codex echoes a prompt before the model sees it, so one with no echo is unread. */
  giveBack(): void {
    if (this.#unconfirmed) this.emit({ type: 'returned', ids: this.#unconfirmed.ids });
    this.#unconfirmed = undefined;
  }

  /** The TUI has gone to another thread, and nothing more will be heard of this one. */
  leave(): void {
    if (this.#memory.turnId) this.emit({ type: 'turn_end', outcome: 'interrupted' });
  }

  /** Codex drops a steer without a word when its turn ends first. */
  #settle({ outcome, limit }: TurnEnd): void {
    const turnId = this.#unconfirmed?.turnId;
    if (!turnId || !this.#memory.endedTurns.has(turnId)) return;
    // A prompt that was refused outright would be refused again, for ever.
    if (this.#tookInput || outcome === 'interrupted' || limit) this.giveBack();
    else this.#unconfirmed = undefined;
  }
}
