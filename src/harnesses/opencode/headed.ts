import { isDisconnect, messageOf } from '../../protocol/errors.js';
import { deferred } from '../../system/deferred.js';
import type { Bridge, BridgeContext, BridgeEvent, Prompt } from '../bridge.js';
import { readFlags, type Flags } from './argv.js';
import { choose } from './choice.js';
import { isAbort, type VendorEvent } from './events.js';
import { isWaitingToRetry } from './limits.js';
import { PluginLink } from './plugin-link.js';
import { requestEvents } from './tools.js';
import { Translator } from './translate.js';
import { startTui } from './tui.js';

export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const bridge = new HeadedBridge(context);
  await bridge.start();
  return bridge;
}

class HeadedBridge implements Bridge {
  readonly #translator = new Translator(Date.now());
  readonly #flags: Flags;
  readonly #plugin = new PluginLink({ event: (event) => this.#onEvent(event), shown: (id) => this.#onShown(id) });
  /** Settles once the TUI shows what the argv asked for. */
  readonly #opened = deferred();
  /** Settles when a turn starts, or when OpenCode refuses the prompt that was to start it. */
  #started = deferred();
  /** Mail that OpenCode has not been handed yet. */
  #unsent: string[] = [];
  #hasMail = false;
  /** A session that met a provider limit, and that OpenCode would try again by itself. */
  #parked?: string;
  #stopListening?: () => void;

  constructor(private readonly context: BridgeContext) {
    this.#flags = readFlags(context.argv);
  }

  async start(): Promise<void> {
    const context = { ...this.context, emit: (event: BridgeEvent) => this.#emit([event]) };
    this.#stopListening = await startTui(context, (peer) => this.#plugin.attach(peer));
    this.#becomeReady().catch((error: unknown) => {
      if (isDisconnect(error)) return;
      context.emit({ type: 'broken', reason: `It did not take the initial prompt: ${messageOf(error)}` });
    });
  }

  async deliver({ text, ids }: Prompt): Promise<void> {
    this.#unsent = ids;
    try {
      await this.#submit(text);
    } catch (error) {
      if (isDisconnect(error)) return;
      this.#unsent = [];
      throw error;
    }
  }

  async interrupt(): Promise<void> {
    const { busySession } = this.#translator;
    if (busySession) await this.#plugin.abort(busySession);
  }

  answer(key: string, allow: boolean): Promise<void> {
    return this.#plugin.answer(key, allow);
  }

  close(): void {
    this.#stopListening?.();
  }

  async #becomeReady(): Promise<void> {
    const { initialPrompt } = this.context;
    await (this.#flags.prompts ? this.#started.promise : this.#opened.promise);
    if (initialPrompt !== null) await this.#submit(initialPrompt);
    this.context.emit({ type: 'ready' });
  }

  async #submit(text: string): Promise<void> {
    await this.#unpark();
    const { busySession, conversation, lastPrompt } = this.#translator;
    const known = busySession ?? conversation;
    const session = await (known ? this.#plugin.getSession(known) : this.#plugin.openNewSession());
    if (!known) this.#emit(this.#translator.follow(session.id));
    const started = this.#translator.busySession ? undefined : (this.#started = deferred());
    this.#unsent = [];
    await this.#plugin.prompt(session.id, choose(session, this.#flags, lastPrompt), text);
    await started?.promise;
  }

  /** A new prompt would wait behind the parked one. */
  async #unpark(): Promise<void> {
    if (this.#parked) await this.#plugin.abort(this.#parked);
    this.#parked = undefined;
  }

  #onShown(id: string | null): void {
    // Built-in commands raise no event, but this one is the way from a conversation to the home screen.
    if (!id && this.#translator.conversation) this.context.emit({ type: 'command', name: 'new' });
    this.#emit(this.#translator.follow(id));
    if (id || !this.#flags.forks) this.#opened.resolve();
  }

  #onEvent(event: VendorEvent): void {
    const { type, properties } = event;
    if (type === 'session.error' && properties.sessionID === this.#translator.conversation) {
      const { name, data } = properties.error;
      if (!isAbort(properties.error)) this.#started.reject(new Error(data.message ?? name));
    }
    const events = [...this.#translator.translate(event, Date.now()), ...requestEvents(event)];
    this.#emit(events);
    for (const made of events) {
      if (made.type === 'confirmed') this.#hasMail = true;
      else if (made.type === 'turn_start') this.#onTurnStart();
      else if (made.type === 'turn_end') this.#onTurnEnd(event);
    }
  }

  #onTurnStart(): void {
    this.#hasMail = false;
    this.#parked = undefined;
    this.#started.resolve();
  }

  #onTurnEnd(cause: VendorEvent): void {
    // An abort withdraws an open question without an event.
    this.context.emit({ type: 'dialog', detail: null });
    if (!isWaitingToRetry(cause)) return;
    this.#parked = cause.properties.sessionID;
    // The mail has failed, so OpenCode must not act on it later. The person's own turn may keep its countdown.
    if (this.#hasMail)
      this.#unpark().catch((error: unknown) => this.context.emit({ type: 'fault', during: 'Ending its retry', error }));
  }

  #emit(events: BridgeEvent[]): void {
    for (const event of events) {
      if (event.type === 'exited' && this.#unsent.length > 0)
        this.context.emit({ type: 'returned', ids: this.#unsent });
      this.context.emit(event);
    }
  }
}
