import { setTimeout as sleep } from 'node:timers/promises';
import type { BridgeContext, PastTurn } from '../../bridge.js';
import { unlessGone, type Api } from './api.js';
import { nameOf, type Flags } from './argv.js';
import { findSession, session } from './conversation.js';
import type { SessionEvent } from './events.js';
import { readPast } from './history.js';
import { Screen } from './screen.js';
import type { Target } from './setup.js';

/** The TUI shows a new conversation a moment before its server has it. */
const CREATION_MS = 2000;

/** Which conversation is the agent's: the one that mail goes to and a revival resumes. Headed, it is the one on screen. */
export class Place {
  readonly screen?: Screen;
  /** Null until there is one, and while the TUI is on its home screen. */
  conversation: string | null = null;
  /** Each that has been the conversation in this run. */
  readonly visited = new Set<string>();
  onMove?: () => void;
  /** The conversations that began in this run, whose turns are in the record. */
  readonly #made = new Set<string>();
  /** Who gave the latest answer of this run. */
  #last?: Pick<Target, 'agent' | 'model'>;

  constructor(
    private readonly api: Api,
    private readonly context: BridgeContext,
    private readonly flags: Flags,
    headed: boolean,
  ) {
    if (headed) this.screen = new Screen(context, (id) => this.#onShown(id));
  }

  move(id: string | null): void {
    if (id === this.conversation) return;
    this.conversation = id;
    if (id) this.visited.add(id);
    const past = id && !this.#made.has(id) ? () => this.#past(id) : undefined;
    this.context.emit({ type: 'conversation', id, past });
    this.onMove?.();
  }

  /** Takes the events of every session but those of subagents. */
  follow({ type, data }: SessionEvent): void {
    if (type === 'session.created' || type === 'session.forked') this.#made.add(data.sessionID);
    if (type === 'session.step.started') {
      this.#last = { agent: data.agent, model: data.model };
      if (data.model) this.context.emit({ type: 'model', name: nameOf(data.model) });
    }
    if (type === 'session.deleted' && data.sessionID === this.conversation) this.move(null);
  }

  async target(): Promise<Target> {
    const found = this.conversation ? await findSession(this.api, this.conversation) : undefined;
    return found ? { ...found, directory: found.location.directory } : this.#fresh();
  }

  /** The conversation, which is made and shown if there is none. */
  async session(): Promise<string> {
    const known = this.conversation;
    if (known && (await this.#exists(known))) return known;
    // Another OpenCode has deleted it, which raises no event here.
    if (known && known === this.conversation) {
      this.context.emit({ type: 'resume_failed' });
      this.conversation = null;
    }
    const { directory, ...choice } = this.#fresh();
    const { id } = session.parse(await this.api.call('POST', '/session', { ...choice, location: { directory } }));
    // The person may have opened one meanwhile.
    if (this.conversation) return id;
    this.#made.add(id);
    this.move(id);
    this.screen?.show(id);
    return id;
  }

  close(): void {
    this.screen?.close();
  }

  /** The TUI may show a conversation before its server has told of making it. */
  async #past(id: string): Promise<PastTurn[]> {
    const turns = await readPast(this.api, id).catch(unlessGone);
    return turns && !this.#made.has(id) ? turns : [];
  }

  async #exists(id: string): Promise<boolean> {
    const found = (await findSession(this.api, id)) ?? (await sleep(CREATION_MS).then(() => findSession(this.api, id)));
    return found !== undefined;
  }

  /** Flags hold until the first answer, and a new conversation goes on as the last one did. */
  #fresh(): Target {
    const [last, selected] = [this.#last, this.screen?.model];
    const model = last ? (selected ?? last.model) : (this.flags.model ?? selected);
    return { directory: this.context.cwd, agent: (last ?? this.flags).agent, model };
  }

  #onShown(id: string | null): void {
    // Built-in commands raise no event, but this one is the way from a conversation to the home screen.
    if (!id && this.conversation) this.context.emit({ type: 'command', name: 'new' });
    this.move(id);
  }
}
