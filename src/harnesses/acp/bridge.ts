import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import type { Answer } from '../../protocol/request.js';
import { within } from '../../system/deferred.js';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import type { Bridge, BridgeContext, PastTurn, PipedChild, Prompt, TurnEnd } from '../bridge.js';
import { listOf } from '../shared/lenient.js';
import { harnessPeer } from '../shared/peer.js';
import { causeOf } from './errors.js';
import { FORM_CANCELLED, formRequest, readForm } from './forms.js';
import { openSession } from './handshake.js';
import { isOurTool } from './mcp-calls.js';
import { modelIn } from './model.js';
import { offeredOption, optionsIn, setOptions } from './options.js';
import { PERMISSION_CANCELLED, permissionRequest, readPermission } from './permissions.js';
import { Primer } from './primer.js';
import type { AcpProfile, AcpSession, OpenRequest, PromptReply, RequestSource } from './profile.js';
import { replayedTurns } from './replay.js';
import { Requests } from './requests.js';
import { requestedCall } from './tool-calls.js';
import { readTurnEnd, translateUpdate, type TurnMemory } from './translate.js';

const LAST_OUTPUT_MS = 1000;
/** A context also loses a little when the thinking of earlier turns is dropped. */
const SHRUNK = 0.75;
const INTERNAL_ERROR = -32603;

const notification = z.object({ sessionId: z.string(), update: jsonObject });
const withdrawal = z.object({ requestId: z.unknown() });
const costUpdate = z.object({ cost: z.object({ amount: z.number(), currency: z.literal('USD') }) });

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
  void reportEnd(context, child, peer);
  const bridge = new AcpBridge(context, profile, peer);
  bridge.open().catch((error: unknown) => {
    // A lost connection is reported as the exit that caused it.
    if (!isDisconnect(error)) context.emit({ type: 'broken', reason: `Its ACP handshake failed: ${causeOf(error)}.` });
  });
  return bridge;
}

async function reportEnd(context: BridgeContext, child: PipedChild, peer: Peer): Promise<void> {
  await Promise.race([child.exited, peer.closed]);
  const [exit, fault] = await Promise.all([within(LAST_OUTPUT_MS, child.exited), within(LAST_OUTPUT_MS, peer.closed)]);
  if (exit && !fault) context.emit({ type: 'exited', exit });
  else context.emit({ type: 'broken', reason: fault?.message ?? 'It closed its output.' });
}

class AcpBridge implements Bridge {
  readonly #requests: Requests;
  #session?: AcpSession;
  #turn?: Turn;
  #primer?: Primer;
  /** How many tokens the context holds, where the agent reports it. */
  #contextSize = 0;
  #hasHistory = false;
  /** The updates that came before the session was open. */
  readonly #replay: z.infer<typeof notification>[] = [];
  /** The conversation's cost so far, where the agent reports it. */
  #totalCost: number;

  constructor(
    private readonly context: BridgeContext,
    private readonly profile: AcpProfile,
    private readonly peer: Peer,
  ) {
    this.#totalCost = z.number().catch(0).parse(context.state.acpCost);
    this.#requests = new Requests(context);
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
    const session: AcpSession = (this.#session = {
      ...(await openSession(this.peer, context, this.profile)),
      beginTurn: () => this.#beginOwnTurn(),
      endTurn: (end) => this.#turn?.own && this.#endTurn(this.#turn, end),
    });
    if (!session.resumed) this.#totalCost = 0;
    context.emit({ type: 'conversation', id: session.id, past: this.#pastOf(session, openedAt) });
    this.#tellModel(session.opened);
    const { primer, largestPrompt } = this.profile;
    if (primer && !session.instructed) this.#primer = new Primer(context, session.id, primer, largestPrompt);
    await this.#setOptions(session);
    await this.profile.configure?.(session);
    if (context.initialPrompt !== null) {
      context.emit({ type: 'input', text: context.initialPrompt });
      void this.#runTurn(context.initialPrompt, []);
    }
    context.emit({ type: 'ready' });
  }

  deliver({ text, ids }: Prompt): Promise<void> {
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
    if (this.#hasHistory && !session?.canReopen) return 'a conversation that could not be resumed';
    return session && (await this.profile.staysAwakeFor?.(session));
  }

  close(): void {}

  #pastOf(session: AcpSession, at: string): (() => Promise<PastTurn[]>) | undefined {
    const { past, describeTool } = this.profile;
    const updates = this.#replay
      .splice(0)
      .flatMap(({ sessionId, update }) => (sessionId === session.id ? [update] : []));
    if (!session.resumed) return undefined;
    const replayed = (): PastTurn[] => replayedTurns(updates, at, describeTool);
    return () => past?.(session, replayed) ?? Promise.resolve(replayed());
  }

  async #setOptions(session: AcpSession): Promise<void> {
    const { options = {}, namesModel } = this.profile;
    if (Object.keys(options).length === 0) return;
    const told = optionsIn(session.opened);
    // An agent need not list its options again when it reopens a session.
    const known =
      told.length === 0 && session.resumed ? listOf(offeredOption).parse(this.context.state.acpOptions) : told;
    const offered = await setOptions(session, known, options);
    this.context.emit({
      type: 'state',
      state: { acpOptions: offered.map((each) => ({ ...each, current: undefined })) },
    });
    const name = offered.find(({ category }) => category === 'model')?.current;
    if (namesModel && typeof name === 'string') this.context.emit({ type: 'model', name });
  }

  async #runTurn(text: string, ids: string[]): Promise<void> {
    const turn: Turn = (this.#turn = { unconfirmed: ids, cancelled: false, calls: new Map() });
    const replied = this.#prompt(text);
    this.context.emit({ type: 'turn_start' });
    const reply = await replied;
    if (!reply) return;
    this.#confirm();
    const plain = readTurnEnd(reply, this.profile.limitCodes);
    this.#primer?.settle(plain.outcome === 'completed' && !turn.cancelled);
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
      return { result: jsonObject.catch({}).parse(result) };
    } catch (error) {
      if (isDisconnect(error)) return undefined;
      return { error: error instanceof RemoteError ? error : new RemoteError(messageOf(error), INTERNAL_ERROR) };
    }
  }

  #onUpdate(params: unknown): void {
    const { data } = notification.safeParse(params);
    if (data && !this.#session) this.#replay.push(data);
    if (!data || data.sessionId !== this.#session?.id) return;
    const { update } = data;
    if (update.sessionUpdate === 'config_option_update') this.#tellModel(update);
    this.#watchContext(update);
    if (!this.#turn) this.profile.onIdleUpdate?.(update, this.#session);
    const turn = this.#turn;
    if (!turn) return;
    if (update.sessionUpdate === 'usage_update') this.#countCost(update);
    const events = this.profile.translate?.(update) ?? translateUpdate(update, turn, this.profile.describeTool);
    if (events.length > 0) this.#confirm();
    for (const event of events) this.context.emit(event);
  }

  /** Not every agent tells of a compaction, but its context shrinks. */
  #watchContext({ sessionUpdate, status, used }: JsonObject): void {
    if (sessionUpdate === 'compaction_update' && status === 'completed') this.#primer?.forget();
    if (sessionUpdate !== 'usage_update' || typeof used !== 'number' || used === 0) return;
    if (used < this.#contextSize * SHRUNK) this.#primer?.forget();
    this.#contextSize = used;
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

  #countCost(update: JsonObject): void {
    const totalCost = costUpdate.safeParse(update).data?.cost.amount;
    if (totalCost === undefined) return;
    // Some agents count from zero again in a new process.
    const costUsd = totalCost >= this.#totalCost ? totalCost - this.#totalCost : totalCost;
    this.#totalCost = totalCost;
    this.context.emit({ type: 'state', state: { acpCost: totalCost } });
    this.context.emit({ type: 'usage', usage: { inputTokens: 0, outputTokens: 0, costUsd } });
  }

  async #onPermission(params: unknown, id: unknown): Promise<JsonObject> {
    this.#confirm();
    const request = permissionRequest.parse(params);
    const calls = this.#turn?.calls;
    const isUnderWay = Boolean(calls?.get(String(request.toolCall.toolCallId)));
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
    return this.#requests.ask(id, this.profile.review?.(plain, source) ?? plain);
  }
}
