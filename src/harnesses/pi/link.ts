import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { SaidEvent, TuiCommand } from '../tui/protocol.js';
import type { Context, Pi } from './api.js';
import { historyOf, type Ending } from './translate.js';

const REVIEW_MS = 200;
const NO_LOGIN = 'pi has no login for its model. Attach, and type /login or /model.';

/**
 * The line to the host. It outlives the extension, which pi loads anew for each conversation, so no mail falls between two.
 * Mail waits here and not in pi's queue, which Esc empties into the editor.
 */
export class Link {
  session?: { pi: Pi; context: Context };
  mail?: { text: string; steer: boolean };
  /** The text that was last handed to pi. */
  sent?: string;
  /** Set while the host is told of a turn. */
  ending?: Ending;
  readonly #socket: Socket;
  #timer?: NodeJS.Timeout;

  constructor(path: string) {
    // The host notices a broken line by itself, and pi must not crash of it.
    this.#socket = connect(path).unref();
    createInterface({ input: this.#socket })
      .on('line', (line) => this.#obey(JSON.parse(line) as TuiCommand))
      .on('error', () => this.#socket.destroy());
  }

  say(event: SaidEvent): void {
    if (this.#socket.writable) this.#socket.write(`${JSON.stringify(event)}\n`);
  }

  startTurn(): void {
    this.ending = {};
    this.say({ type: 'turn_start' });
  }

  endTurn(ending = this.ending): void {
    this.say({ type: 'turn_end', ...ending });
    this.ending = undefined;
  }

  /** pi tells of neither a login nor the end of a summary, so those are looked for until they come. */
  reviewSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.review(), REVIEW_MS).unref();
  }

  review(): void {
    if (!this.session) return;
    const { pi, context } = this.session;
    if (!context.isIdle()) return this.reviewSoon();
    if (this.ending) this.endTurn();
    const isLoggedIn = context.model && context.modelRegistry.hasConfiguredAuth(context.model);
    this.say({ type: 'blocked', by: 'model', cause: isLoggedIn ? null : NO_LOGIN });
    if (!isLoggedIn) return this.reviewSoon();
    if (!this.mail) return;
    [this.sent, this.mail] = [this.mail.text, undefined];
    pi.sendUserMessage(this.sent, { deliverAs: 'followUp' });
  }

  #obey(command: TuiCommand): void {
    const context = this.session?.context;
    if (command.type === 'interrupt') context?.abort();
    if (command.type === 'history') this.say(historyOf(context?.sessionManager.getBranch() ?? []));
    if (command.type !== 'prompt') return;
    this.mail = command;
    this.review();
  }
}
