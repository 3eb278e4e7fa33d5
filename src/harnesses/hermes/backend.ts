import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { isDisconnect } from '../../protocol/errors.js';
import type { Answer } from '../../protocol/request.js';
import type { Peer } from '../../transport/rpc.js';
import type { BridgeEvent, Prompt } from '../bridge.js';
import { listOf } from '../shared/lenient.js';
import { GatewayTranslator } from './gateway.js';
import { pastTurns } from './past.js';
import { approvalResult, clarifyResult, noteOf, steerFor } from './requests.js';

const POLL_MS = 50;
/** Hermes calls a session idle for up to half a second before it runs a prompt that it has queued. */
const IDLE_POLLS = 30;
const SLOW_POLL_MS = 250;
/** `/new` closes one session a moment before it opens the next. */
const REOPEN_MS = 5000;
const PATIENCE_MS = 30_000;
const TAKEN = 'Hermes takes no prompt, though it shows no turn. Look at its TUI, where Ctrl+C may free it.';
const NO_SESSION = 'Its TUI has no conversation open. Type /new or /resume there, or restart the agent.';
const OVER = 'Hermes no longer waits for that answer.';

const tooLate = z.union([z.object({ resolved: z.literal(0) }), z.object({ status: z.literal('expired') })]);
const active = z.object({ active: listOf(z.object({ subagent_id: z.string() })) });
const pending = z.object({ images: z.boolean(), turns: z.boolean(), jobs: z.boolean() });
const closing = z.object({ session_id: z.string(), payload: z.object({ method: z.literal('session.close') }) });

/** The backend of the TUI, as runtime/nexus_tui.py serves it. */
export class Backend {
  readonly gateway = new GatewayTranslator(async (id) => pastTurns(await this.#ask('history', { id })));

  constructor(
    private readonly peer: Peer,
    private readonly emit: (events: BridgeEvent[]) => void,
  ) {
    peer.handle('event', (event) => {
      const events = this.gateway.translate(event);
      emit(events);
      if (events.some(({ type }) => type === 'turn_end'))
        this.#dropSilentJobs().catch((error: unknown) => {
          if (!isDisconnect(error)) emit([{ type: 'fault', during: 'Counting its background commands', error }]);
        });
      const closed = closing.safeParse(event).data?.session_id;
      if (closed) void this.#blockUnlessReopened(closed);
    });
  }

  /** Hermes builds a session's agent in the background, from a moment after it has opened the session. */
  async built(): Promise<void> {
    do await setTimeout(SLOW_POLL_MS);
    while ((await this.#ask('status')) === 'starting');
  }

  async submitAsUser(text: string): Promise<void> {
    await this.#ask('submit_as_user', { text });
  }

  /** Hermes stays busy for a while after a turn's last event, such as to judge a goal. */
  async deliver({ text, ids }: Prompt): Promise<void> {
    const { gateway } = this;
    const deadline = Date.now() + PATIENCE_MS;
    while (!gateway.turns.isRunning) {
      const { session } = gateway;
      const status = await this.#submit(text);
      if (status === 'sent') return this.#seeThrough(session, ids);
      if (status === 'gone' && (await this.#blockUnlessReopened(session))) break;
      if (Date.now() > deadline) return this.#blockWhileTaken(ids);
      await setTimeout(POLL_MS);
    }
    this.emit([{ type: 'returned', ids }]);
  }

  async interrupt(forMail = false): Promise<void> {
    const { turns, session } = this.gateway;
    if (turns.isRunning || turns.mail || turns.typed.length > 0)
      await this.#call('session.interrupt', { session_id: session });
    if (forMail || !turns.subagents.stop()) return;
    for (const { subagent_id } of active.parse(await this.#call('delegation.status', {})).active)
      await this.#call('subagent.interrupt', { session_id: session, subagent_id });
  }

  async answer(key: string, answer: Answer): Promise<void> {
    const { questions, session } = this.gateway;
    if (answer.reason && questions.find(key))
      await this.#call('session.steer', { session_id: session, text: steerFor(answer.reason) });
    const question = questions.find(key);
    if (!question) throw new Error(OVER);
    const { kind, request, asked } = question;
    const { id, request_id } = request;
    const result = kind === 'approval' ? approvalResult(answer) : clarifyResult(request, answer);
    const note = noteOf(asked, answer);
    this.emit(questions.close(key));
    if (id) return void (await this.#ask('respond', { id, kind, result, note }));
    const params = { ...result, ...(request_id && { request_id }) };
    const reply = await this.#ask('answer', { kind, params, note, alone: questions.isEmpty });
    if (tooLate.safeParse(reply).success) throw new Error(OVER);
  }

  async staysAwakeFor(): Promise<string | undefined> {
    const { images, turns, jobs } = pending.parse(await this.#ask('pending'));
    if (images) return 'a draft';
    if (turns) return 'a turn';
    return jobs ? 'a background job' : undefined;
  }

  async #submit(text: string): Promise<unknown> {
    try {
      return await this.#ask('submit', { text });
    } catch (error) {
      this.gateway.turns.mail = undefined;
      throw error;
    }
  }

  /** Hermes drops a prompt without a word if the person interrupts, or leaves the session, before its turn runs. */
  async #seeThrough(session: string | null, ids: string[]): Promise<void> {
    const { gateway } = this;
    for (let idle = 0; gateway.turns.mail?.[0] === ids[0];) {
      if (idle === IDLE_POLLS) this.emit(gateway.turns.giveBack());
      await setTimeout(POLL_MS);
      const status = gateway.turns.isRunning ? 'working' : await this.#ask('status');
      idle = status === 'idle' || status === 'gone' ? idle + 1 : 0;
    }
    await this.#ask('settle', { session_id: session, left: session !== gateway.session });
  }

  /** Hermes does not report a command that the model has killed or waited for, nor one that ended as it began. */
  async #dropSilentJobs(): Promise<void> {
    const { turns } = this.gateway;
    if (turns.jobs.ids.length === 0) return;
    const ended = listOf(z.string()).parse(await this.#ask('ended_jobs', { ids: turns.jobs.ids }));
    if (ended.length === 0) return;
    for (let idle = 0; idle < IDLE_POLLS;) {
      await setTimeout(POLL_MS);
      const status = await this.#ask('status');
      // The end of that turn looks again.
      if (turns.isRunning) return;
      idle = status === 'working' ? 0 : idle + 1;
    }
    this.emit(turns.jobs.forget(ended));
  }

  async #blockWhileTaken(ids: string[]): Promise<void> {
    this.emit([
      { type: 'blocked', by: 'taken', cause: TAKEN },
      { type: 'returned', ids },
    ]);
    do await setTimeout(SLOW_POLL_MS);
    while ((await this.#ask('status')) !== 'idle');
    this.emit([{ type: 'blocked', by: 'taken', cause: null }]);
  }

  async #blockUnlessReopened(session: string | null): Promise<boolean> {
    for (let waited = 0; waited < REOPEN_MS; waited += POLL_MS) {
      if (session !== this.gateway.session) return false;
      await setTimeout(POLL_MS, undefined, { ref: false });
    }
    this.emit([...this.gateway.turns.leave(), { type: 'blocked', by: 'session', cause: NO_SESSION }]);
    return true;
  }

  /** A method of Hermes's own. */
  #call(method: string, params: JsonObject): Promise<unknown> {
    return this.peer.request('call', { method, params });
  }

  #ask(method: string, params?: JsonObject): Promise<unknown> {
    return this.peer.request(method, { session_id: this.gateway.session, ...params });
  }
}
