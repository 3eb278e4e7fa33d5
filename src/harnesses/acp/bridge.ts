import * as z from 'zod';
import { setTimeout as delay } from 'node:timers/promises';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import type { Answer } from '../../protocol/request.js';
import { within } from '../../system/deferred.js';
import { sentence } from '../../text/words.js';
import { InvalidParams, RemoteError, type Peer } from '../../transport/rpc.js';
import type { Bridge, BridgeContext, BridgeEvent, PastTurn, PipedChild, Prompt, TurnEnd } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import { causeOf, CODES } from './errors.js';
import { FORM_CANCELLED, formRequest, readForm } from './forms.js';
import { openSession } from './handshake.js';
import { loginAdvice } from './login.js';
import { isOurTool } from './mcp-calls.js';
import { Meter } from './meter.js';
import { modelIn } from './model.js';
import { applyOptions } from './options.js';
import { PERMISSION_CANCELLED, permissionRequest, readPermission } from './permissions.js';
import { isCommand, Primer } from './primer.js';
import type { AcpProfile, AcpSession, OpenRequest, PromptReply, RequestSource } from './profile.js';
import { replayedTurns } from './replay.js';
import { Requests } from './requests.js';
import { requestedCall } from './tool-calls.js';
import { fieldsOf } from './tool-content.js';
import { readTurnEnd, translateUpdate, type TurnMemory } from './translate.js';
import { Unprompted } from './unprompted.js';

const LAST_OUTPUT_MS = 1000;
/** How long an agent that replays after its answer to `session/load` may pause in it, and may take in all. */
const REPLAY_PAUSE_MS = 200;
const LATE_REPLAY_MS = 5000;

const notification = z.object({ sessionId: z.string(), update: jsonObject });
const withdrawal = z.object({ requestId: z.unknown() });

interface Turn extends TurnMemory {
  unconfirmed: string[];
  cancelled: boolean;
  /** No prompt asked for it. */
  own?: boolean;
}

/** Runs any ACP agent. The profile says where it departs from the plain protocol. */
export async function startAcp(context: BridgeContext, profile: AcpProfile): Promise<Bridge> {
  const child = await context.runPiped(profile.command);
  const peer = harnessPeer(context, child.stdout, child.stdin);
  const bridge = new AcpBridge(context, profile, peer);
  void endOf(child, peer).then((end) => bridge.end(end));
  bridge.open().catch((error: unknown) => {
    // A lost connection is reported as the exit that caused it.
    if (!isDisconnect(error))
      context.emit({ type: 'broken', reason: `Its ACP handshake failed: ${sentence(causeOf(error))}` });
  });
  return bridge;
}

async function endOf(child: PipedChild, peer: Peer): Promise<BridgeEvent> {
  await Promise.race([child.exited, peer.closed]);
  const [exit, fault] = await Promise.all([within(LAST_OUTPUT_MS, child.exited), within(LAST_OUTPUT_MS, peer.closed)]);
  if (exit && !fault) return { type: 'exited', exit };
  return { type: 'broken', reason: fault?.message ?? 'It closed its output.' };
}

class AcpBridge implements Bridge {
  readonly #requests: Requests;
  #session?: AcpSession;
  #turn?: Turn;
  /** What is remembered of the last turn, for what comes after it. */
  #memory: TurnMemory = { calls: new Map() };
  #primer?: Primer;
  #meter?: Meter;
  readonly #unprompted?: Unprompted;
  #hasHistory = false;
  /** The updates that came before the session was open. */
  readonly #replay: z.infer<typeof notification>[] = [];

  constructor(
    private readonly context: BridgeContext,
    private readonly profile: AcpProfile,
    private readonly peer: Peer,
  ) {
    this.#requests = new Requests(context);
    if (profile.extras) this.#unprompted = new Unprompted(context, () => this.#requests.any);
    for (const [method, handle] of Object.entries(profile.notifications ?? {}))
      peer.handle(method, (params) => this.#session && handle(params, this.#session));
    peer.handle('session/update', (params) => this.#onUpdate(params));
    peer.handle('session/request_permission', (params, id) => this.#onPermission(params, id));
    if (profile.forms) peer.handle('elicitation/create', (params, id) => this.#onForm(params, id));
    peer.handle('$/cancel_request', (params) => this.#requests.withdraw(withdrawal.safeParse(params).data?.requestId));
  }

  async open(): Promise<void> {
    const { context } = this;
    const openedAt = new Date().toISOString();
    const opened = await openSession(this.peer, context, this.profile);
    if (opened.loaded && context.hadTurn && this.profile.extras) await this.#awaitLateReplay();
    const session: AcpSession = (this.#session = {
      ...opened,
      beginTurn: () => this.#beginOwnTurn(),
      endTurn: (end) => this.#turn?.own && this.#endTurn(this.#turn, end),
    });
    this.#meter = new Meter(context, session, this.profile);
    const early = this.#replay.splice(0).flatMap(({ sessionId, update }) => (sessionId === session.id ? [update] : []));
    context.emit({ type: 'conversation', id: session.id, past: this.#pastOf(session, early, openedAt) });
    this.#tellModel(session.opened);
    const { primer, largestPrompt } = this.profile;
    if (primer && !session.instructed) this.#primer = new Primer(context, session.id, primer, largestPrompt);
    for (const update of this.profile.extras ? early : []) {
      if (session.resumed) this.#meter.startFrom(update);
      else this.#follow(update, session);
    }
    await applyOptions(context, session, this.profile);
    await this.profile.configure?.(session);
    if (context.initialPrompt !== null) {
      this.#unprompted?.record();
      context.emit({ type: 'input', text: context.initialPrompt });
      void this.#runTurn(context.initialPrompt, []);
    }
    context.emit({ type: 'ready' });
  }

  deliver({ text, ids }: Prompt): Promise<void> {
    this.#unprompted?.record();
    // The host had not yet heard of that turn.
    if (this.#turn) this.context.emit({ type: 'returned', ids });
    else void this.#runTurn(text, ids);
    return Promise.resolve();
  }

  interrupt(): Promise<void> {
    if (this.#turn) this.#turn.cancelled = true;
    this.peer.notify('session/cancel', { sessionId: this.#session?.id });
    this.#requests.cancelAll();
    this.profile.onCancel?.();
    return Promise.resolve();
  }

  answer(key: string, answer: Answer): Promise<void> {
    return new Promise((resolve) => resolve(this.#requests.answer(key, answer)));
  }

  async staysAwakeFor(): Promise<string | undefined> {
    const session = this.#session;
    this.#unprompted?.record();
    if (this.#hasHistory && !session?.canReopen) return 'a conversation that could not be resumed';
    return session && (await this.profile.staysAwakeFor?.(session));
  }

  flush(): void {
    this.#unprompted?.record();
  }

  close(): void {
    this.#unprompted?.close();
  }

  end(event: BridgeEvent): void {
    this.#unprompted?.record();
    this.context.emit(event);
  }

  /** Some agents answer `session/load` first, and a prompt sent at once would get the replay as its answer. */
  async #awaitLateReplay(): Promise<void> {
    if (this.#replay.some(({ update }) => String(update.sessionUpdate).endsWith('_message_chunk'))) return;
    for (
      let [waited, heard] = [0, -1];
      heard < this.#replay.length && waited < LATE_REPLAY_MS;
      waited += REPLAY_PAUSE_MS
    ) {
      heard = this.#replay.length;
      await delay(REPLAY_PAUSE_MS);
    }
  }

  #pastOf(session: AcpSession, updates: JsonObject[], at: string): (() => Promise<PastTurn[]>) | undefined {
    const { past, describeTool } = this.profile;
    if (!session.resumed) return undefined;
    const replayed = (): PastTurn[] => replayedTurns(updates, at, describeTool);
    return () => past?.(session, replayed) ?? Promise.resolve(replayed());
  }

  async #runTurn(text: string, ids: string[]): Promise<void> {
    const turn: Turn = (this.#turn = { unconfirmed: ids, cancelled: false, calls: new Map() });
    this.#meter?.beginPrompt(isCommand(text));
    const replied = this.#prompt(text);
    this.context.emit({ type: 'turn_start' });
    const reply = await replied;
    if (!reply) return;
    this.#confirm();
    const plain = readTurnEnd(reply, this.profile.limitCodes);
    const completed = plain.outcome === 'completed' && !turn.cancelled;
    this.#primer?.settle(completed);
    if (reply.result) plain.usage = this.#meter?.endPrompt(reply.result, completed);
    else if (plain.login && this.profile.extras)
      plain.error = `It ${loginAdvice(reply.error, this.#session?.abilities.login.methods ?? [], this.profile.invocation)}.`;
    this.#endTurn(turn, (await this.profile.judge?.(plain, reply)) ?? plain);
  }

  #beginOwnTurn(): void {
    if (this.#turn) return;
    this.#turn = { unconfirmed: [], cancelled: false, own: true, calls: new Map() };
    this.context.emit({ type: 'turn_start' });
  }

  #endTurn(turn: Turn, end: TurnEnd): void {
    this.#turn = undefined;
    this.#hasHistory = true;
    this.#memory = { calls: turn.calls };
    if (this.#unprompted) this.#unprompted.isTurn = end.outcome === 'completed' && !turn.cancelled;
    this.#requests.cancelAll();
    // Agents give all sorts of stop reasons for a turn that was cancelled.
    this.context.emit({
      type: 'turn_end',
      ...end,
      ...(turn.cancelled && !end.limit && { outcome: 'interrupted', error: undefined }),
    });
  }

  /** Undefined if the agent went away first. */
  async #prompt(text: string): Promise<PromptReply | undefined> {
    try {
      const prompt = (this.#primer?.addTo(text) ?? [text]).map((each) => ({ type: 'text', text: each }));
      const result = await this.#session?.request('session/prompt', { prompt });
      return { result: fieldsOf(result) };
    } catch (error) {
      if (isDisconnect(error)) return undefined;
      return { error: error instanceof RemoteError ? error : new RemoteError(messageOf(error), CODES.internal) };
    }
  }

  #onUpdate(params: unknown): void {
    const { data } = notification.safeParse(params);
    if (data && !this.#session) this.#replay.push(data);
    if (!data || data.sessionId !== this.#session?.id) return;
    this.#follow(data.update, this.#session);
  }

  #follow(update: JsonObject, session: AcpSession): void {
    const { profile } = this;
    if (update.sessionUpdate === 'config_option_update') this.#tellModel(update);
    if (!this.#turn) profile.onIdleUpdate?.(update, session);
    const turn = this.#turn;
    if (!turn && !this.#unprompted) return;
    if (!turn && !this.#hasHistory) {
      this.#meter?.startFrom(update);
      // Until the first prompt, nothing tells news from the rest of a replay.
      if (session.resumed && update.sessionUpdate !== 'notice') return;
    } else if (this.#meter?.see(update)) this.#primer?.forget();
    const events = profile.translate?.(update) ?? translateUpdate(update, turn ?? this.#memory, profile.describeTool);
    if (events.length > 0) this.#confirm();
    for (const event of events) {
      this.#meter?.follow(event);
      if (turn) this.context.emit(event);
      else this.#unprompted?.add(event);
    }
  }

  #tellModel(said: JsonObject): void {
    const name = this.profile.namesModel && modelIn(said);
    if (name) this.context.emit({ type: 'model', name });
  }

  /** ACP echoes no prompt, so the first sign of its turn stands for that. */
  #confirm(): void {
    const ids = this.#turn?.unconfirmed.splice(0) ?? [];
    if (ids.length > 0) this.context.emit({ type: 'confirmed', ids });
  }

  async #onPermission(params: unknown, id: unknown): Promise<JsonObject> {
    this.#confirm();
    const { data: request, error } = permissionRequest.safeParse(params);
    if (!request) throw new InvalidParams(z.prettifyError(error));
    const calls = this.#turn?.calls ?? (this.#unprompted && this.#memory.calls);
    const isUnderWay = Boolean(this.#turn?.calls.get(String(request.toolCall.toolCallId)));
    const { raw: toolCall, call, announced } = requestedCall(request.toolCall, calls, this.profile.describeTool);
    if (isUnderWay) this.context.emit({ type: 'tool_start', call });
    const plain = readPermission({ ...request, toolCall }, call, this.profile.grant);
    const isAllowed = this.profile.allows?.(call) || (this.profile.allowsOurTools && isOurTool(toolCall, announced));
    if (isAllowed && !plain.asked.notOnce) return plain.reply({ allow: true });
    return (await this.#ask(id, plain, { method: 'session/request_permission', params, call })) ?? PERMISSION_CANCELLED;
  }

  async #onForm(params: unknown, id: unknown): Promise<JsonObject> {
    this.#confirm();
    const { data: form } = formRequest.safeParse(params);
    if (!form) return FORM_CANCELLED;
    const call = this.#turn?.calls.get(form.toolCallId ?? '')?.call;
    return (await this.#ask(id, readForm(form), { method: 'elicitation/create', params, call })) ?? FORM_CANCELLED;
  }

  #ask(id: unknown, plain: OpenRequest, source: RequestSource): Promise<JsonObject | undefined> {
    // It crossed our `session/cancel` on the wire.
    if (this.#turn?.cancelled && this.profile.extras) return Promise.resolve(undefined);
    return this.#requests.ask(id, this.profile.review?.(plain, source) ?? plain);
  }
}
