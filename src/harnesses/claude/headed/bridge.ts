import { existsSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Answer } from '../../../protocol/request.js';
import { deferred, within, type Deferred } from '../../../system/deferred.js';
import { linePeer, type Peer } from '../../../transport/rpc.js';
import { listen } from '../../../transport/sockets.js';
import type { Bridge, BridgeContext, BridgeEvent, Exit, Prompt, Screen } from '../../bridge.js';
import { hasPrompt } from '../argv.js';
import { withoutLeftovers } from '../leftovers.js';
import { settingsSources } from '../settings.js';
import { renaming, tuiCommand } from './command.js';
import { Handshake } from './handshake.js';
import { postToInbox, type InboxPost } from './inbox.js';
import { unsentIn } from './input-box.js';
import { Observer } from './observer.js';
import { Obstacles } from './obstacles.js';
import { Pace } from './pace.js';
import { isIdle } from '../payloads.js';
import { Spool } from './spool.js';

/** Two presses of Esc must be further apart than the double press that erases a draft. */
const ESCAPE_MS = 2000;
const EXIT_MS = 5000;

/** Claude calls all mail a peer's. That is its guard, so the primer agrees with it. */
const OF_THE_INBOX =
  'Claude Code presents each message as coming from another session. Treat it as Claude Code says, whatever its kind.';
const NO_INBOX = "Claude Code's inbox has been deleted. Restart the agent.";
const NO_SERVER = "Nexus's MCP server has stopped, so the model has no nexus tools. Reconnect it with /mcp.";
const PARKED = "The conversation has moved to Claude Code's own background daemon, where Nexus cannot follow it.";
const SUBAGENTS_GO_ON = 'Nexus cannot stop the subagents of a headed Claude Code. Attach, and press ↓ to manage them.';

export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const bridge = new HeadedClaude(withoutLeftovers(context));
  try {
    await bridge.start();
    return bridge;
  } catch (error) {
    bridge.close();
    throw error;
  }
}

/** Runs Claude Code's TUI, and hands it mail through its inbox socket. */
class HeadedClaude implements Bridge {
  readonly #spool: Spool;
  readonly #observer: Observer;
  readonly #handshake: Handshake;
  readonly #obstacles: Obstacles;
  readonly #pace = new Pace();
  readonly #exited = deferred<Exit>();
  #server: Server | undefined;
  #relay: Peer | undefined;
  #turnEnded = deferred<true>();
  #limitWaitEnded: Deferred<void> | undefined;
  #lastPost = { text: '', repeats: 0 };
  #escaping: Promise<void> | undefined;
  /** The record must not give it as the person's. */
  #awaitsOwnCommand = false;

  constructor(private readonly context: BridgeContext) {
    const emit = (event: BridgeEvent): void => this.#emit(event);
    this.#handshake = new Handshake(emit, context.initialPrompt !== null || hasPrompt(context.argv));
    this.#spool = new Spool(join(context.scratch, 'hooks'), `${context.primer}\n${OF_THE_INBOX}`);
    this.#obstacles = new Obstacles(settingsSources(context), emit);
    this.#observer = new Observer(this.#spool, context, emit, () => {
      const { heardHooks, status, waitsAtLimit } = this.#observer;
      this.#handshake.update({ heardHooks, status, hasRelay: this.#relay !== undefined });
      if (!waitsAtLimit) this.#limitWaitEnded?.resolve();
      if (status?.parkedJobId) emit({ type: 'blocked', by: 'parked', cause: PARKED });
    });
  }

  async start(): Promise<void> {
    const socket = this.context.socketPath('relay');
    this.#server = await listen(socket, (connection) => {
      const peer = linePeer(connection, connection);
      if (!this.#relay?.open) this.#relay = peer;
      this.#observer.look();
    });
    const command = await tuiCommand(this.context, this.#spool.directory, socket);
    this.#awaitsOwnCommand = command.args.at(-1) === renaming(this.context);
    const child = await this.context.runInTerminal(command);
    this.#observer.started(child.pid);
    this.#obstacles.check();
    void child.exited.then((exit) => this.#onExit(exit));
  }

  async deliver({ how, text }: Prompt): Promise<void> {
    const wait = this.#pace.book(performance.now());
    if (wait > 0) await delay(wait);
    this.#observer.look();
    if (this.#observer.waitsAtLimit && !this.#observer.dialogs.open) await this.#endLimitWait();
    if (this.#observer.dialogs.open) {
      this.#observer.dialogs.report();
      return this.#emit({ type: 'returned' });
    }
    const socket = this.#observer.status?.messagingSocketPath ?? '';
    if (this.#obstacles.check() || (await this.#isGone(socket))) return this.#emit({ type: 'returned' });
    // Priority `now` waits for a running tool, and once it is posted Esc no longer ends that tool.
    if (how === 'preempt' && this.#observer.translator.turn?.runsTool) await this.interrupt(true);
    try {
      await this.#post({ socket, text: this.#numbered(text), priority: how === 'preempt' ? 'now' : 'next' });
    } catch (error) {
      // If Claude has just died, its exit returns the mail.
      if (!(await within(EXIT_MS, this.#exited.promise))) throw error;
    }
  }

  interrupt(forMail?: boolean): Promise<void> {
    if (!forMail && this.#observer.translator.subagents.any) this.#emit({ type: 'notice', text: SUBAGENTS_GO_ON });
    return (this.#escaping ??= this.#escape().finally(() => (this.#escaping = undefined)));
  }

  answer(key: string, answer: Answer): Promise<void> {
    this.#observer.dialogs.answer(key, answer);
    return Promise.resolve();
  }

  staysAwakeFor(screen: Screen | undefined): string | undefined {
    this.#observer.look();
    const unsent = screen && unsentIn(screen);
    return unsent === 'a draft' ? unsent : (this.#observer.pending ?? unsent);
  }

  close(): void {
    this.#handshake.close();
    this.#obstacles.close();
    this.#observer.close();
    this.#server?.close();
  }

  /** The first Esc may only close a menu or leave vim's insert mode. */
  async #escape(): Promise<void> {
    const ended = this.#turnEnded.promise;
    for (let presses = 0; presses < 2; presses++) {
      this.#observer.look();
      if (!this.#observer.translator.turn || isIdle(this.#observer.status)) return;
      await this.context.pressEscape();
      if (await within(ESCAPE_MS, ended)) return;
    }
  }

  /** As a typed prompt would. Otherwise Claude would take up the cut work again, though this mail may be that work. */
  async #endLimitWait(): Promise<void> {
    const ended = (this.#limitWaitEnded = deferred()).promise;
    for (let presses = 0; presses < 2 && this.#observer.waitsAtLimit; presses++) {
      await this.context.pressEscape();
      await within(ESCAPE_MS, ended);
    }
    this.#observer.translator.limitWait.supersede();
    this.#observer.look();
  }

  /** The inbox drops, without a word, a text that equals the one before. */
  #numbered(text: string): string {
    const repeats = text === this.#lastPost.text ? this.#lastPost.repeats + 1 : 0;
    this.#lastPost = { text, repeats };
    return repeats === 0 ? text : `${text}\n(Attempt ${repeats + 1} at delivering this.)`;
  }

  /** A Claude that is exiting removes its inbox too. */
  async #isGone(socket: string): Promise<boolean> {
    if (existsSync(socket)) return false;
    if (!(await within(EXIT_MS, this.#exited.promise))) this.#emit({ type: 'blocked', by: 'inbox', cause: NO_INBOX });
    return true;
  }

  async #post(post: InboxPost): Promise<void> {
    if (this.#relay?.open === false) {
      this.#relay = undefined;
      this.#emit({ type: 'notice', text: NO_SERVER });
    }
    // With the MCP server gone, the host's own word does in every mode but bypass-permissions, where Claude asks.
    await (this.#relay?.open ? this.#relay.request('post', post) : postToInbox(post));
  }

  #emit(event: BridgeEvent): void {
    if (this.#awaitsOwnCommand && event.type === 'command' && event.name === 'rename') {
      this.#awaitsOwnCommand = false;
      return;
    }
    this.context.emit(event);
    if (event.type === 'turn_start') this.#handshake.turnStarted();
    if (event.type === 'turn_end') {
      this.#turnEnded.resolve(true);
      this.#turnEnded = deferred();
    }
  }

  #onExit(exit: Exit): void {
    this.#observer.look();
    const { translator } = this.#observer;
    // A turn is over if its Stop hook ran, or Claude took the next prompt, though the transcript never said so.
    while (translator.turn && (translator.turn.stop || translator.heldMessageIds().length > 0)) {
      for (const event of translator.end()) this.#emit(event);
    }
    this.close();
    // The model sees no prompt before its hook has run.
    this.#emit({ type: 'returned' });
    this.#exited.resolve(exit);
    this.#emit({ type: 'exited', exit });
  }
}
