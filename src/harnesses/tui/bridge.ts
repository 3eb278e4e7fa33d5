import { NexusError } from '../../protocol/errors.js';
import type { Manifest, ManifestTui } from '../../protocol/manifest.js';
import type { Answer } from '../../protocol/request.js';
import { deferred, within, type Deferred } from '../../system/deferred.js';
import type { Bridge, BridgeContext, PastTurn, Prompt, Screen } from '../bridge.js';
import { valuesFor } from '../manifests/template.js';
import { styledRows, textOf } from '../shared/screen.js';
import type { TuiEvent } from './protocol.js';
import { startSide, startTerminal } from './run.js';
import { Speakers } from './speakers.js';
import { translate, turnsOf } from './translate.js';

/** A TUI that reloads its extensions, or exits, is without a speaker for a moment. */
const RETURN_MS = 5000;
/** All other events wait for the earlier turns. */
const HISTORY_MS = 10_000;
const LOST = 'What speaks for its TUI has hung up, so mail cannot get in. Reload that, or restart the agent.';
const UNCONFIRMED =
  'Its last speaker hung up with mail in hand. This one got that as "unconfirmed" in "hello", and owes an "input" or "returned".';

type History = Extract<TuiEvent, { type: 'history' }>['events'];

/** Runs any TUI that has an extension or a side program to speak for it. */
export async function startTui(context: BridgeContext, manifest: Manifest, tui: ManifestTui): Promise<Bridge> {
  const values = { ...valuesFor(context, manifest.tools), socket: context.socketPath('tui') };
  const bridge = new TuiBridge(context, tui, values.primer);
  await bridge.speakers.listen(values.socket);
  await startSide({ context, tui, values }, bridge.speakers.called);
  await startTerminal({ context, tui, values }, () => bridge.isUp);
  return bridge;
}

class TuiBridge implements Bridge {
  readonly speakers: Speakers;
  /** A speaker has said `ready`. */
  isUp = false;
  staysAwakeFor?: Bridge['staysAwakeFor'];
  readonly #handed = new Set<string>();
  /** Mail that came while no speaker was there. */
  #held?: Prompt;
  /** Mail that a speaker has, until it says what became of it. */
  #told?: Prompt;
  #conversation?: string | null;
  #history?: Deferred<History>;
  #lost?: NodeJS.Timeout;
  #awaitsFirstTurn = false;
  #inTurn = false;
  #subagents = 0;

  constructor(
    private readonly context: BridgeContext,
    { empty_prompt: emptyPrompt }: ManifestTui,
    primer: string,
  ) {
    const { program: command, args, env } = context.mcp;
    this.speakers = new Speakers({
      hello: () => ({
        type: 'hello',
        protocol: 1,
        primer,
        mcp: { command, args, env },
        state: context.state,
        unconfirmed: (this.#awaitsFirstTurn && context.initialPrompt) || this.#told?.text,
      }),
      onEvent: (event) => this.#follow(event),
      onFault: (error) => context.emit({ type: 'fault', during: 'Reading an event of its speaker', error }),
      onLost: () => (this.#lost = setTimeout(() => this.#giveUp(), RETURN_MS)),
    });
    if (emptyPrompt) this.staysAwakeFor = (screen) => (shows(screen, emptyPrompt) ? undefined : 'a draft');
  }

  deliver(prompt: Prompt): Promise<void> {
    for (const id of prompt.ids) this.#handed.add(id);
    const isTold = this.speakers.tell({ type: 'prompt', text: prompt.text, steer: prompt.how === 'steer' });
    [this.#told, this.#held] = isTold ? [prompt, undefined] : [undefined, prompt];
    return Promise.resolve();
  }

  interrupt(forMail?: boolean): Promise<void> {
    return this.#insist({ type: 'interrupt', ...(forMail && { forMail }) });
  }

  answer(key: string, answer: Answer): Promise<void> {
    return this.#insist({ type: 'answer', key, ...answer });
  }

  explainSilence(): string {
    return this.speakers.hasCalled
      ? 'Its speaker has connected, and has not sent a line with "ready".'
      : 'No speaker has connected to $NEXUS_BRIDGE.';
  }

  close(): void {
    clearTimeout(this.#lost);
    this.speakers.close();
  }

  #insist(command: Parameters<Speakers['tell']>[0]): Promise<void> {
    return this.speakers.tell(command) ? Promise.resolve() : Promise.reject(new NexusError('not_possible', LOST));
  }

  #follow(event: TuiEvent): void {
    const { context } = this;
    if (event.type === 'ready') return this.#onReady();
    if (event.type === 'conversation') return this.#onConversation(event);
    if (event.type === 'history') return this.#history?.resolve(event.events);
    if (event.type === 'press_escape')
      return void context
        .pressEscape()
        .catch((error: unknown) => context.emit({ type: 'fault', during: 'Esc', error }));
    // The next speaker is there, and waits for a person before it can say `ready`.
    if (event.type === 'dialog' && event.detail) clearTimeout(this.#lost);
    const translated = translate(event, this.#handed);
    if (translated.type === 'confirmed') for (const id of translated.ids) this.#handed.delete(id);
    if (translated.type === 'confirmed' || translated.type === 'returned') this.#told = undefined;
    if (event.type === 'returned' && this.#awaitsFirstTurn) return this.#dropInitialPrompt();
    context.emit(translated);
    if (event.type === 'subagents') this.#subagents = event.running;
    if (event.type === 'turn_end') this.#inTurn = false;
    if (event.type !== 'input' && event.type !== 'turn_start') return;
    this.#inTurn = true;
    if (this.#awaitsFirstTurn) context.emit({ type: 'ready' });
    this.#awaitsFirstTurn = false;
  }

  #onReady(): void {
    const { context } = this;
    clearTimeout(this.#lost);
    if (this.#lost && this.#told) context.emit({ type: 'notice', text: UNCONFIRMED });
    this.#lost = undefined;
    context.emit({ type: 'blocked', by: 'speaker', cause: null });
    if (this.#history) this.speakers.tell({ type: 'history' });
    if (this.#held) void this.deliver(this.#held);
    if (this.isUp) return;
    this.isUp = true;
    if (context.initialPrompt === null) return context.emit({ type: 'ready' });
    this.#awaitsFirstTurn = true;
    this.speakers.tell({ type: 'prompt', text: context.initialPrompt, steer: false });
  }

  /** It is no mail, so nothing queues it again. The record keeps its text. */
  #dropInitialPrompt(): void {
    const { context } = this;
    this.#awaitsFirstTurn = false;
    context.emit({ type: 'input', text: context.initialPrompt ?? '' });
    context.emit({ type: 'turn_end', outcome: 'failed', error: 'The TUI dropped this prompt unread. Send it again.' });
    context.emit({ type: 'ready' });
  }

  #onConversation({ id, resumed }: Extract<TuiEvent, { type: 'conversation' }>): void {
    const { context } = this;
    const isFirst = this.#conversation === undefined;
    if (id === this.#conversation) return;
    this.#conversation = id;
    // Some TUIs answer an unknown id with a new conversation, and may give it that id.
    const isOther = id !== context.resumeId || resumed === false;
    if (isFirst && context.revival && context.resumeId && !context.forkOf && isOther)
      context.emit({ type: 'resume_failed' });
    const openedAt = new Date().toISOString();
    context.emit({ type: 'conversation', id, past: resumed ? () => this.#askHistory(openedAt) : undefined });
  }

  /** With no speaker yet, it is asked for at `ready`. */
  async #askHistory(at: string): Promise<PastTurn[]> {
    const history = (this.#history = deferred<History>());
    this.speakers.tell({ type: 'history' });
    const events = await within(HISTORY_MS, history.promise);
    this.#history = undefined;
    if (!events) throw new Error(`Its speaker said "resumed", and did not answer "history" in ${HISTORY_MS / 1000} s.`);
    return turnsOf(events, at);
  }

  /** Nothing would tell the end of a running turn, or of its subagents. */
  #giveUp(): void {
    const { context } = this;
    const works = this.#inTurn || this.#subagents > 0;
    // A turn that only waits for its subagents would end as completed without this.
    if (works) context.emit({ type: 'turn_start' });
    context.emit({ type: 'subagents', running: 0 });
    context.emit({ type: 'jobs', running: 0 });
    if (works) context.emit({ type: 'turn_end', outcome: 'failed', error: LOST });
    if (this.#held) context.emit({ type: 'returned', ids: this.#held.ids });
    [this.#held, this.#inTurn, this.#subagents] = [undefined, false, 0];
    context.emit({ type: 'blocked', by: 'speaker', cause: LOST });
  }
}

function shows(screen: Screen | undefined, pattern: string): boolean {
  return screen !== undefined && new RegExp(pattern, 'm').test(styledRows(screen).map(textOf).join('\n'));
}
