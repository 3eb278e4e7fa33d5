import { isDisconnect, NexusError } from '../../protocol/errors.js';
import type { Answer, Asked } from '../../protocol/request.js';
import { deferred, within, type Deferred } from '../../system/deferred.js';
import type { BridgeEvent, Prompt } from '../bridge.js';
import { missingTools } from './access.js';
import { ApiError, isNotFound, type Api, type VendorAgent } from './api.js';
import type { Flags } from './argv.js';
import { choose, nameOf } from './choice.js';
import { defaultModel } from './defaults.js';
import { isAbort, isReload, readEvent, type Session, type VendorEvent } from './events.js';
import { answersTo } from './questions.js';
import { Translator, type StoredPrompt } from './translate.js';

const TIDY_MS = 1000;
const RELOAD_MS = 30_000;

interface Surroundings {
  api: Api;
  flags: Flags;
  emit: (event: BridgeEvent) => void;
  /** Puts a session that Nexus has made on screen. */
  show?: (session: string) => void;
  /** Settles once the TUI shows what the argv asked for. A copy that it takes is not whole until then. */
  opened?: Promise<void>;
  /** A grant holds for all of OpenCode's process, so it is offered only where that has one conversation. */
  offersGrants?: boolean;
}

/** What both modes do alike: prompts go in through OpenCode's API, and its events say what became of them. */
export class Driver {
  readonly #translator: Translator;
  readonly #firstTurn = deferred();
  readonly firstTurn = this.#firstTurn.promise;
  /** Settles when a turn starts in that session, or when OpenCode refuses the prompt that was to start it. */
  #starting?: Deferred<void> & { session: string };
  /** Mail that OpenCode has not been handed yet. */
  #unsent: string[] = [];
  /** Set from a refused login until OpenCode reads its logins again. */
  #isLoginStale = false;
  #reloaded?: Deferred<void>;
  #hasGranted = false;
  #toolsNotice?: string;
  /** The conversations that began in this run, whose turns are in the record. */
  readonly #made = new Set<string>();
  #hasOpened = false;
  #tidying?: NodeJS.Timeout;

  constructor(private readonly around: Surroundings) {
    this.#translator = new Translator(Date.now(), around.offersGrants);
  }

  get conversation(): string | null {
    return this.#translator.conversation;
  }

  follow(id: string | null): void {
    this.#emit(this.#translator.follow(id));
  }

  /** Says which model the next mail would go to, now and whenever another conversation is opened. */
  tellModel(): void {
    this.#hasOpened = true;
    this.#see('Reading its model', this.#readModel());
  }

  async deliver({ text, ids }: Prompt): Promise<void> {
    this.#unsent = ids;
    try {
      await this.submit(text);
    } catch (error) {
      if (isDisconnect(error)) return;
      this.#unsent = [];
      // The conversation was deleted just now.
      if (isNotFound(error)) this.around.emit({ type: 'returned', ids });
      else throw error;
    }
  }

  async submit(text: string): Promise<void> {
    const { api, flags } = this.around;
    // A new prompt would wait behind a parked one.
    for (const { session, parked } of this.#translator.threads) if (parked) await api.abort(session);
    if (this.#isLoginStale && !this.#translator.busySession) await this.#reload();
    const [server, agents] = await Promise.all([api.mcpStatus('nexus'), this.readAgents()]);
    const session = await this.#target();
    const choice = choose(session, flags, this.#translator.lastPrompt);
    this.#noteTools(missingTools(server, choice.agent ? agents.find(({ name }) => name === choice.agent) : agents[0]));

    const joins = this.#translator.threads.some((thread) => thread.session === session.id && thread.inTurn);
    const starting = (this.#starting = joins ? undefined : { ...deferred(), session: session.id });
    this.#unsent = [];
    await api.prompt(session.id, choice, text);
    await starting?.promise;
  }

  async readAgents(): Promise<VendorAgent[]> {
    const agents = await this.around.api.agents();
    this.#translator.stepLimits.learn(agents);
    return agents;
  }

  async interrupt(): Promise<void> {
    const { busySession } = this.#translator;
    if (busySession) await this.around.api.abort(busySession);
  }

  async answer(key: string, answer: Answer): Promise<void> {
    const request = this.#translator.requests.get(key);
    if (request) await this.#reply(key, request.asked, answer);
    else if (answer.allow) throw new NexusError('not_possible', 'OpenCode has closed that request.');
  }

  staysAwakeFor(): string | undefined {
    return this.#translator.threads.some(({ parked }) => parked) ? 'a wake-up of its own' : undefined;
  }

  onEvent(raw: unknown): void {
    if (isReload(raw)) return this.#onReload();
    const event = readEvent(raw);
    if (!event) return;
    this.#rejectOrphans(event);
    const { lastPrompt } = this.#translator;
    const isLaunchCopy = this.around.flags.forks && !this.#hasOpened;
    if (event.type === 'session.created' && !isLaunchCopy) this.#made.add(event.properties.sessionID);
    const wasParked = this.#translator.threads.filter(({ parked }) => parked);
    this.#emit(this.#translator.translate(event, Date.now()));
    const model = this.#translator.lastPrompt !== lastPrompt && this.#translator.lastPrompt?.model;
    if (model) this.around.emit({ type: 'model', name: nameOf(model) });
    this.#settleStart(event);
    for (const thread of this.#translator.threads) {
      // The mail has failed, so OpenCode must not act on it later. The person's own turn may keep its countdown.
      if (thread.parked?.withMail && !wasParked.includes(thread))
        this.#see('Ending its retry', this.around.api.abort(thread.session));
    }
    this.#tidy();
  }

  /** OpenCode can no longer be reached. With an error, what it was doing ends with that. */
  lose(error?: string): void {
    if (this.#unsent.length > 0) this.around.emit({ type: 'returned', ids: this.#unsent });
    this.#unsent = [];
    if (error) this.#emit(this.#translator.abandon(error, Date.now()));
  }

  close(): void {
    clearTimeout(this.#tidying);
  }

  async #reply(key: string, asked: Asked, answer: Answer): Promise<void> {
    const { api } = this.around;
    if (answer.always) this.#hasGranted = true;
    try {
      if (asked.kind === 'permission') await api.answerPermission(key, answer);
      else await api.answerQuestion(key, answersTo(asked, answer));
    } catch (error) {
      // One denial rejects the session's other requests too.
      if (answer.allow || !isNotFound(error)) throw error;
    }
  }

  /** An abort leaves its requests pending in OpenCode, and their dialogs in the TUI. */
  #rejectOrphans({ type, properties }: VendorEvent): void {
    if (type !== 'session.status' || properties.status.type !== 'idle') return;
    for (const [key, { asked }] of this.#translator.requests.of(properties.sessionID))
      this.#see('Closing a request', this.#reply(key, asked, { allow: false }));
  }

  /** OpenCode forgets its grants, and reads its logins again. */
  async #reload(): Promise<void> {
    this.#reloaded = deferred();
    await Promise.all([within(RELOAD_MS, this.#reloaded.promise), this.around.api.reload()]);
    this.#hasGranted = false;
  }

  async #target(): Promise<Session> {
    const { api, show } = this.around;
    const known = this.#translator.busySession ?? this.conversation;
    try {
      if (known) return await api.getSession(known);
    } catch (error) {
      if (!isNotFound(error)) throw error;
      // Another copy of OpenCode can delete a conversation without an event in this one.
      if (known === this.conversation) this.around.emit({ type: 'resume_failed' });
    }
    // A grant is for the conversation that got it.
    if (this.#hasGranted) await this.#reload();
    const created = await api.createSession();
    this.#made.add(created.id);
    show?.(created.id);
    this.follow(created.id);
    return created;
  }

  async #readModel(): Promise<void> {
    const { api, flags, emit } = this.around;
    const { conversation, lastPrompt } = this.#translator;
    const session = conversation ? await api.getSession(conversation) : { id: '' };
    const { model, agent } = choose(session, flags, lastPrompt);
    const name = model ? nameOf(model) : await defaultModel(api, agent);
    const isCurrent = conversation === this.conversation && lastPrompt === this.#translator.lastPrompt;
    if (name && isCurrent) emit({ type: 'model', name });
  }

  #onConversation(id: string | null): void {
    const { api, opened, emit } = this.around;
    if (!id || this.#made.has(id)) return emit({ type: 'conversation', id });
    emit({ type: 'conversation', id, past: () => Promise.resolve(opened).then(() => api.past(id)) });
    if (this.#hasOpened) this.tellModel();
  }

  #settleStart({ type, properties }: VendorEvent): void {
    if (properties.sessionID !== this.#starting?.session) return;
    if (type === 'session.status' || type === 'session.deleted') this.#starting.resolve();
    if (type === 'session.error' && !isAbort(properties.error))
      this.#starting.reject(new Error(properties.error.data.message ?? properties.error.name));
  }

  #noteTools(text: string | undefined): void {
    if (text && text !== this.#toolsNotice) this.around.emit({ type: 'notice', text });
    this.#toolsNotice = text;
  }

  #onReload(): void {
    this.#reloaded?.resolve();
    if (!this.#isLoginStale) return;
    this.#isLoginStale = false;
    this.around.emit({ type: 'blocked', by: 'login', cause: null });
  }

  #tidy(): void {
    const now = Date.now();
    this.#emit(this.#translator.expire(now));
    for (const prompt of this.#translator.stranded(now)) this.#see('Taking back unread mail', this.#withdraw(prompt));
    clearTimeout(this.#tidying);
    if (this.#translator.hasLooseEnds) this.#tidying = setTimeout(() => this.#tidy(), TIDY_MS);
  }

  /** The event of its removal gives the mail back. If a turn has started meanwhile, that turn reads it. */
  async #withdraw(prompt: StoredPrompt): Promise<void> {
    try {
      await this.around.api.remove(prompt);
    } catch (error) {
      if (isNotFound(error)) this.onEvent({ type: 'message.removed', properties: prompt });
      else if (!(error instanceof ApiError && [400, 409].includes(error.status ?? 0))) throw error;
    }
  }

  #see(during: string, work: Promise<void>): void {
    work.catch((error: unknown) => isDisconnect(error) || this.around.emit({ type: 'fault', during, error }));
  }

  #emit(events: BridgeEvent[]): void {
    for (const event of events) {
      if (event.type === 'conversation') this.#onConversation(event.id);
      else this.around.emit(event);
      if (event.type === 'turn_start') this.#firstTurn.resolve();
      if (event.type === 'turn_end') this.#isLoginStale = event.login ?? false;
    }
  }
}
