import * as z from 'zod';
import { isGoOnId } from '../../protocol/ids.js';
import { deferred, type Deferred } from '../../system/deferred.js';
import { RemoteError } from '../../transport/rpc.js';
import type { BridgeEvent, Prompt, TurnEnd } from '../bridge.js';
import type { AppServer } from './app-server.js';
import { MAIL_PREFIX } from './items.js';
import { translate, type ThreadMemory } from './translate.js';

const started = z.object({ turn: z.object({ id: z.string() }) });

/** Sends a prompt in by another client of the server, and resolves when its turn is over. */
export type Submit = (text: string) => Promise<unknown>;

interface Unconfirmed extends Prompt {
  /** The turn that Codex put it in, once it has said so. */
  turnId?: string;
  /** Why Codex will not take it, however often it is sent. */
  refusal?: string;
  settled: Deferred<void>;
}

/** The turns of one thread: reports them, and follows mail from the hand-over to its receipt. */
export class Turns {
  readonly #memory: ThreadMemory = { endedTurns: new Set() };
  readonly #began = deferred();
  /** Resolves when the first turn starts. */
  readonly began = this.#began.promise;
  #unconfirmed?: Unconfirmed;
  #lastMail: string[] = [];
  /** Set while a turn of Codex's is being ended so that mail can go on with it. */
  #seam?: Deferred<void>;

  constructor(
    private readonly server: Pick<AppServer, 'request' | 'tryRequest' | 'cutsForSteers'>,
    readonly threadId: string,
    private readonly emit: (event: BridgeEvent) => void,
  ) {}

  get hasUnconfirmed(): boolean {
    return this.#unconfirmed !== undefined;
  }

  get hasGoal(): boolean {
    return this.#memory.goal !== undefined;
  }

  /** For a thread that had turns before the bridge came to it. */
  noteHistory(): void {
    this.#memory.hasOnlyHistory = true;
  }

  see(call: unknown): void {
    for (const event of translate(call, this.#memory)) {
      const mail = this.#unconfirmed;
      if (event.type === 'turn_start') this.#began.resolve();
      if (event.type === 'turn_end') this.#onEnd(event);
      // The adapter does not mark its prompts as mail.
      else if (mail && (event.type === 'confirmed' || (event.type === 'input' && event.text === mail.text))) {
        this.#take()?.settled.resolve();
        this.emit({ type: 'confirmed', ids: mail.ids });
        this.#resumeGoalFor(mail.ids);
      } else this.emit(event);
    }
  }

  /** Starts a turn or, if one is running, steers it. */
  async start(input: object[], clientUserMessageId?: string): Promise<string> {
    const params = { threadId: this.threadId, input, clientUserMessageId };
    // An older Codex steers at `turn/start` too, but then replies with the id of no turn.
    const expectedTurnId = !this.server.cutsForSteers && this.#memory.turnId;
    if (expectedTurnId) {
      const steered = await this.server.tryRequest('turn/steer', { ...params, expectedTurnId });
      // A turn that refuses and runs on is a compaction or a review, whose end gives the mail back.
      if (steered || this.#memory.turnId === expectedTurnId) return expectedTurnId;
    }
    const reply = await this.server.request('turn/start', params);
    const { id } = started.parse(reply).turn;
    if (!this.#memory.turnId && !this.#memory.endedTurns.has(id)) {
      this.see({ method: 'turn/started', params: { turn: { id } } });
    }
    return id;
  }

  /** Resolves when the mail has been confirmed or given back, and rejects if Codex refuses it. */
  deliver(prompt: Prompt, submit?: Submit): Promise<void> {
    const mail: Unconfirmed = (this.#unconfirmed = { ...prompt, settled: deferred() });
    (submit ? this.#sendBy(submit, mail) : this.#send(mail)).catch((error: unknown) => {
      // With the server gone, the report of its exit gives the mail back.
      if (error instanceof RemoteError && this.#unconfirmed === mail) this.#take()?.settled.reject(error);
    });
    return mail.settled.promise;
  }

  async pauseGoal(): Promise<void> {
    if (!this.#memory.goal) return;
    await this.server.request('thread/goal/set', { threadId: this.threadId, status: 'paused' });
    this.emit({ type: 'notice', text: 'The goal is paused.' });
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
    const mail = this.#take();
    if (mail) this.emit({ type: 'returned', ids: mail.ids });
    mail?.settled.resolve();
  }

  /** The TUI has left this thread, and nothing more will be heard of this one. */
  leave(): void {
    if (!this.#memory.turnId) return;
    this.#memory.turnId = undefined;
    this.emit({ type: 'notice', text: 'The TUI has left this thread. The rest of the turn is not recorded.' });
    this.emit({ type: 'turn_end', outcome: 'interrupted' });
  }

  /** Mail that takes up the work which a limit has cut takes up the goal too. */
  #resumeGoalFor(ids: string[]): void {
    const isRetry = ids.some((id) => isGoOnId(id) || this.#lastMail.includes(id));
    this.#lastMail = ids;
    if (!isRetry || !this.#memory.isGoalCut) return;
    void this.server.tryRequest('thread/goal/set', { threadId: this.threadId, status: 'active' });
    this.emit({ type: 'notice', text: 'The goal that the limit stopped is active again.' });
  }

  async #send(mail: Unconfirmed): Promise<void> {
    const sewn = mail.how === 'steer' && (await this.#cutResponse());
    try {
      mail.turnId = await this.start([{ type: 'text', text: mail.text }], `${MAIL_PREFIX}${mail.ids[0]}`);
    } catch (error) {
      if (sewn) this.emit({ type: 'turn_end', outcome: 'interrupted' });
      if (!(error instanceof RemoteError) || !/NotSteerable|cannot steer/.test(error.message)) throw error;
      // A compaction or a review takes no mail. Giving it back at once would only bring it again.
      mail.turnId = this.#memory.turnId;
    }
    if (!mail.turnId || this.#memory.endedTurns.has(mail.turnId)) this.#settle(mail);
  }

  async #sendBy(submit: Submit, mail: Unconfirmed): Promise<void> {
    await submit(mail.text);
    // The answer to any request comes after all that the server has told its other client.
    await this.server.tryRequest('thread/loaded/list', {});
    this.#settle(mail);
  }

  /** An older Codex lets a steer wait for the model's response. Ending its turn instead leaves Nexus's turn open. */
  async #cutResponse(): Promise<boolean> {
    if (this.server.cutsForSteers || !this.#memory.turnId || !this.#memory.responding) return false;
    const seam = (this.#seam = deferred());
    await this.interrupt().catch(() => seam.resolve());
    await seam.promise;
    this.#seam = undefined;
    return !this.#memory.turnId;
  }

  #onEnd(end: { type: 'turn_end' } & TurnEnd): void {
    this.#seam?.resolve();
    if (this.#seam && end.outcome === 'interrupted') return this.emit({ type: 'chunk_end' });
    const mail = this.#unconfirmed;
    if (mail) mail.refusal = refusalIn(end, this.#memory);
    // An older Codex also accepts, and drops, a prompt that a compaction has just overtaken.
    const overtaken = !this.server.cutsForSteers && !this.#memory.prompted;
    if (mail?.turnId && (overtaken || this.#memory.endedTurns.has(mail.turnId))) this.#settle(mail);
    this.emit(end);
  }

  /** Its turn is over. Codex drops a prompt that it has not read by then, without a word. */
  #settle(mail: Unconfirmed): void {
    if (this.#unconfirmed !== mail) return;
    if (mail.refusal) this.#take()?.settled.reject(new Error(mail.refusal));
    else this.giveBack();
  }

  #take(): Unconfirmed | undefined {
    const mail = this.#unconfirmed;
    this.#unconfirmed = undefined;
    return mail;
  }
}

/** Why a turn did not read the mail that it was given, if another turn would not either. */
function refusalIn({ error, limit, login }: TurnEnd, { blockedPrompt, prompted }: ThreadMemory): string | undefined {
  return blockedPrompt ?? (prompted || limit || login ? undefined : error);
}
