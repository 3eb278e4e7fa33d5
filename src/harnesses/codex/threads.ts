import pLimit from 'p-limit';
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { deferred } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import type { AppServer, ServerCall } from './app-server.js';
import { Turns } from './turns.js';

const aboutThread = z.object({ threadId: z.string() });
const compacted = z.object({
  method: z.literal('item/completed'),
  params: z.object({ threadId: z.string(), item: z.object({ type: z.literal('contextCompaction') }) }),
});
const pastTurn = z.looseObject({ id: z.string(), status: z.string(), items: z.array(jsonObject) });
const subscription = z.looseObject({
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
  current?: Turns;

  constructor(
    private readonly server: AppServer,
    private readonly context: Pick<BridgeContext, 'emit' | 'primer' | 'revival' | 'state'>,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** The current thread, once any move to another is complete. */
  async settled(): Promise<Turns> {
    await this.first;
    return this.#inOrder(() => this.current ?? this.first);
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
    if (threadId && compacted.safeParse(call).success) this.changeSoon(() => this.prime(threadId));
    this.current?.see(call);
  }

  /**
   * Unlike `developer_instructions`, this leaves the user's own in place, but a compaction drops it.
   * It also saves a thread with no turns, which could not be subscribed to otherwise.
   */
  async prime(threadId: string): Promise<void> {
    const { primer } = this.context;
    const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text: primer }] }];
    await this.server.request('thread/inject_items', { threadId, items });
    this.context.emit({ type: 'state', state: { primer } });
  }

  /** A thread that is resumed has the primer, unless it is new to this agent or the agent has been renamed. */
  async primeResumed(threadId: string): Promise<void> {
    const { revival, state, primer } = this.context;
    if (!revival || state.primer !== primer) await this.prime(threadId);
  }

  /** Subscribes to a thread in place of the current one, and returns the server's account of it. */
  async moveTo(threadId: string, { isNew = false } = {}): Promise<JsonObject> {
    const { server, context } = this;
    const goal = await server.tryRequest('thread/goal/get', { threadId });
    const initialTurnsPage = { limit: 1, itemsView: 'full' };
    const reply = subscription.parse(
      await server.request('thread/resume', { threadId, excludeTurns: true, initialTurnsPage }),
    );
    const left = this.current;
    left?.leave();
    const turns = (this.current = new Turns(server, threadId, (event) => context.emit(event)));
    context.emit({ type: 'conversation', id: threadId });
    turns.see({ method: 'thread/goal/updated', params: goal });
    const latest = reply.initialTurnsPage?.data[0];
    if (latest && (isNew || latest.status === 'inProgress')) catchUp(turns, latest);
    this.#first.resolve(turns);
    if (left) void server.tryRequest('thread/unsubscribe', { threadId: left.threadId });
    return reply;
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
