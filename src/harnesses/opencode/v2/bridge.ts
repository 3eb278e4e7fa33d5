import type { Answer } from '../../../protocol/request.js';
import { deferred, within } from '../../../system/deferred.js';
import type { Bridge, BridgeContext, BridgeEvent, Prompt } from '../../bridge.js';
import { isCutOff, unlessGone, type Api } from './api.js';
import { readOtherEvent, readSessionEvent, type OtherEvent, type SessionEvent } from './events.js';
import { askedForm, describeForm } from './forms.js';
import { pendingIn } from './pending.js';
import type { Place } from './place.js';
import { ServerRequests } from './requests.js';
import { Setup } from './setup.js';
import { Takeovers } from './takeover.js';
import { Translator } from './translate.js';

/** How long the reports of stopped subagents may take to reach their parent. */
const REPORT_MS = 5000;

/** Drives the agent's own server. It is the same in both modes, since a TUI is only one more client. */
export class ServerBridge implements Bridge {
  readonly setup: Setup;
  /** Settles at the first turn. */
  readonly started = deferred();
  readonly #requests: ServerRequests;
  readonly #takeovers: Takeovers;
  readonly #translator = new Translator({
    withdraw: (session, id) =>
      this.#attempt('Taking back mail', this.api.call('DELETE', `/session/${session}/inbox/${id}`)),
    stop: (session) => this.#attempt('Ending its retry', this.#holdMailFor(this.#stop([session]))),
  });
  /** The sessions that are at work, subagents included. */
  readonly #running = new Set<string>();
  /** The conversations that have had a turn in this run. */
  readonly #worked = new Set<string>();
  #stopping: Promise<unknown> = Promise.resolve();
  #reported = deferred();

  constructor(
    private readonly api: Api,
    private readonly context: BridgeContext,
    private readonly place: Place,
  ) {
    this.#requests = new ServerRequests(api);
    this.#takeovers = new Takeovers(api, context);
    this.setup = new Setup(api, context, () => place.target(), this.#translator.stepLimits);
  }

  async deliver({ text, ids }: Prompt): Promise<void> {
    try {
      await this.submit(text, { nexus: ids });
    } catch (error) {
      if (!isCutOff(error)) throw error;
    }
  }

  /** The text is taken literally, and the person's draft is left alone. In a turn, the model's next request has it. */
  async submit(text: string, metadata?: object): Promise<void> {
    await this.#stopping;
    const session = this.#translator.busySession ?? (await this.place.session());
    await this.api.call('POST', `/session/${session}/prompt`, { text, metadata, delivery: 'steer' });
  }

  interrupt(forMail = false): Promise<void> {
    const { busySession } = this.#translator;
    return this.#holdMailFor(forMail ? this.#stop(busySession ? [busySession] : []) : this.#stopAll());
  }

  answer(key: string, answer: Answer): Promise<void> {
    return this.#requests.answer(key, answer);
  }

  /** OpenCode marks a turn that a signal has cut, and the user's background service would go on with it later. */
  halt(): Promise<void> {
    return this.#stopAll();
  }

  async staysAwakeFor(): Promise<string | undefined> {
    const { screen, visited } = this.place;
    if (this.#translator.holdsPrompt || (screen && !(await screen.isBlank()))) return 'a draft';
    for (const id of new Set([...this.#worked, ...visited])) {
      const pending = await pendingIn(this.api, id, this.#worked.has(id));
      if (pending) return pending;
    }
    return undefined;
  }

  close(): void {
    this.place.close();
  }

  onEvent(raw: unknown): void {
    try {
      const event = readSessionEvent(raw);
      if (event) return this.#onSessionEvent(event);
      const other = readOtherEvent(raw);
      if (other) this.#onOtherEvent(other);
    } catch (error) {
      this.context.emit({ type: 'fault', during: 'Reading an event', error });
    }
  }

  #onSessionEvent(event: SessionEvent): void {
    const { type, data } = event;
    const session = data.sessionID;
    this.#requests.follow(event);
    if (type === 'session.execution.started') this.#running.add(session);
    else if (type.startsWith('session.execution.') || type === 'session.deleted') {
      this.#running.delete(session);
      this.#emit(this.#requests.close(session));
      this.checkHistory(session);
    }
    if (!this.#translator.subagents.has(session)) {
      if (this.#running.has(session)) this.#worked.add(session);
      this.place.follow(event);
    }
    this.#emit(this.#translator.translate(event, Date.now()));
  }

  #onOtherEvent(event: OtherEvent): void {
    if (event.type.startsWith('credential.')) this.context.emit({ type: 'blocked', by: 'login', cause: null });
    if (!('data' in event)) return this.checkSetup();
    if (event.type !== 'form.created' || this.place.screen || askedForm(event.data.form))
      return this.#emit(this.#requests.take(event));
    const { form } = event.data;
    this.context.emit({
      type: 'notice',
      text: `Only OpenCode's TUI can fill in this form, so it was closed: ${describeForm(form)}`,
    });
    this.#attempt('Closing a form', this.#requests.dismiss(form));
  }

  checkSetup(): void {
    this.#attempt('Reading its settings', this.setup.check());
  }

  checkHistory(session: string): void {
    this.#attempt('Reading its history', this.#takeovers.check(session));
  }

  #emit(events: BridgeEvent[]): void {
    for (const event of events) {
      this.context.emit(event);
      if (event.type === 'turn_start') this.started.resolve();
      else if (event.type === 'turn_end') this.#emit(this.#requests.open);
      else if (event.type === 'subagents' && event.running === 0) this.#reported.resolve();
    }
  }

  async #stopAll(): Promise<void> {
    const reported = this.#translator.subagents.count > 0 ? (this.#reported = deferred()) : undefined;
    await this.#stop([...this.#running]);
    if (!reported) return;
    // A parent wakes to hear that its subagents were stopped.
    await within(REPORT_MS, reported.promise);
    await this.#stop([...this.#running]);
  }

  /** A stop that is still under way would cut the next turn too. */
  #holdMailFor(stopping: Promise<void>): Promise<void> {
    this.#stopping = Promise.allSettled([this.#stopping, stopping]);
    return stopping;
  }

  async #stop(sessions: string[]): Promise<void> {
    if (this.place.screen) await Promise.all(sessions.map((id) => this.#requests.withdraw(id)));
    await Promise.all(sessions.map((id) => this.api.call('POST', `/session/${id}/interrupt`).catch(unlessGone)));
  }

  #attempt(during: string, work: Promise<unknown>): void {
    work.catch(unlessGone).catch((error: unknown) => {
      if (!isCutOff(error)) this.context.emit({ type: 'fault', during, error });
    });
  }
}
