import pLimit from 'p-limit';
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { messageOf } from '../../protocol/errors.js';
import { deferred } from '../../system/deferred.js';
import type { BridgeContext, PastTurn, Prompt } from '../bridge.js';
import { text } from '../shared/lenient.js';
import type { AppServer, ServerCall } from './app-server.js';
import { readPast } from './past.js';
import { PlanReview } from './plan-review.js';
import { Turns, type Submit } from './turns.js';

/** What these notifications say of a thread that takes no more turns. */
const FATES: Record<string, string> = {
  'thread/archived': 'archived',
  'thread/deleted': 'deleted',
  'thread/closed': 'closed',
};

/** Archiving takes a while, and the thread refuses turns before anything is said of it. */
const UNLOADED = /thread not (found|loaded)|is closing|shutting down/;

/** Codex cannot take a message out of a thread. */
const SUPERSEDES = 'This replaces whatever Nexus has said before of your name and role.';

const aboutThread = z.object({ threadId: z.string() });
const shortened = z.union([
  z.object({ method: z.literal('thread/reverted') }),
  z.object({
    method: z.literal('item/completed'),
    params: z.object({ item: z.object({ type: z.literal('contextCompaction') }) }),
  }),
]);
const pastTurn = z.looseObject({ id: z.string(), status: z.string(), items: z.array(jsonObject) });
const subscription = z.looseObject({
  model: text,
  initialTurnsPage: z
    .object({ data: z.array(pastTurn) })
    .nullish()
    .catch(null),
});

/** Holds the thread that is the agent's conversation, and keeps the primer in it. */
export class Threads {
  readonly #inOrder = pLimit(1);
  readonly #first = deferred<Turns>();
  readonly first = this.#first.promise;
  #lost = false;
  current?: Turns;
  review?: PlanReview;

  constructor(
    private readonly server: AppServer,
    private readonly context: Pick<BridgeContext, 'emit' | 'primer' | 'revival' | 'state'>,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** Whether the bridge is on this thread, and it takes turns. */
  holds(threadId: string): boolean {
    return !this.#lost && threadId === this.current?.threadId;
  }

  /** The current thread, once any move to another is complete. */
  async settled(): Promise<Turns> {
    await this.first;
    return this.#inOrder(() => this.current ?? this.first);
  }

  async deliver(turns: Turns, prompt: Prompt, submit?: Submit): Promise<void> {
    try {
      await turns.deliver(prompt, submit);
    } catch (error) {
      if (!UNLOADED.test(messageOf(error))) throw error;
      if (this.holds(turns.threadId)) this.#lose('closed');
      this.context.emit({ type: 'returned', ids: prompt.ids });
    }
  }

  /** Runs a change of thread after those before it. Mail waits for it. */
  change<T>(steps: () => Promise<T>): Promise<T> {
    return this.#inOrder(steps);
  }

  /** The same, where nobody waits for the outcome. */
  changeSoon(steps: () => Promise<void>): void {
    this.change(steps).catch(this.fail);
  }

  see(call: ServerCall): void {
    const threadId = aboutThread.safeParse(call.params).data?.threadId;
    if (threadId !== undefined && threadId !== this.current?.threadId) return;
    if (threadId && shortened.safeParse(call).success) this.changeSoon(() => this.prime(threadId));
    this.current?.see(call);
    this.review?.see(call);
    const fate = FATES[call.method];
    if (fate) this.#lose(fate);
  }

  /**
   * Unlike `developer_instructions`, this leaves the user's own in place, but a compaction or a rewind drops it.
   * It also saves a thread with no turns, which could not be subscribed to otherwise.
   */
  async prime(threadId: string, { hasOther = false } = {}): Promise<void> {
    const { primer } = this.context;
    const text = hasOther ? `${primer}\n${SUPERSEDES}` : primer;
    const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
    await this.server.request('thread/inject_items', { threadId, items });
    this.context.emit({ type: 'state', state: { primer } });
  }

  /** A thread that is resumed has the primer, unless it is new to this agent or the primer has changed. */
  async primeResumed(threadId: string, { forked = false } = {}): Promise<void> {
    const { revival, state, primer } = this.context;
    if (forked || !revival || state.primer !== primer) await this.prime(threadId, { hasOther: true });
  }

  /**
   * Subscribes to a thread in place of the current one, and returns the server's account of it.
   * With `isCopy`, its earlier turns are those of a thread that the agent has been on.
   */
  async moveTo(threadId: string, { isNew = false, isCopy = false } = {}): Promise<JsonObject> {
    const { server, context } = this;
    const goal = await server.tryRequest('thread/goal/get', { threadId });
    const initialTurnsPage = { limit: 1, itemsView: 'full' };
    const reply = subscription.parse(
      await server.request('thread/resume', { threadId, excludeTurns: true, initialTurnsPage }),
    );
    const left = this.current;
    left?.leave();
    this.review?.close();
    const turns = (this.current = new Turns(server, threadId, (event) => context.emit(event)));
    this.review = new PlanReview(server, threadId, reply, (event) => context.emit(event));
    this.#lost = false;
    const latest = reply.initialTurnsPage?.data[0];
    const live = isNew || latest?.status === 'inProgress';
    const past = latest && ((): Promise<PastTurn[]> => readPast(server, threadId, { id: latest.id, live }));
    context.emit({ type: 'conversation', id: threadId, past: isNew || isCopy ? undefined : past });
    if (reply.model) context.emit({ type: 'model', name: reply.model });
    context.emit({ type: 'blocked', by: 'thread', cause: null });
    turns.see({ method: 'thread/goal/updated', params: goal });
    if (latest && live) catchUp(turns, latest);
    else if (latest) turns.noteHistory();
    this.#first.resolve(turns);
    if (left && left.threadId !== threadId) void server.tryRequest('thread/unsubscribe', { threadId: left.threadId });
    return reply;
  }

  #lose(fate: string): void {
    this.#lost = true;
    const cause = `Its conversation has been ${fate} in Codex. Open another in its TUI, or restart the agent.`;
    this.context.emit({ type: 'blocked', by: 'thread', cause });
    this.current?.giveBack();
    this.current?.leave();
    this.review?.close();
  }
}

/** Reports a turn that started before the bridge had subscribed. */
function catchUp(turns: Turns, turn: z.infer<typeof pastTurn>): void {
  turns.see({ method: 'turn/started', params: { turn } });
  for (const item of turn.items) {
    const method = item.status === 'inProgress' ? 'item/started' : 'item/completed';
    turns.see({ method, params: { turnId: turn.id, item } });
  }
  if (turn.status !== 'inProgress') turns.see({ method: 'turn/completed', params: { turn } });
}
