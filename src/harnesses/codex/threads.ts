import pLimit from 'p-limit';
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { deferred } from '../../system/deferred.js';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { maybe } from '../shared/lenient.js';
import type { ServerCall } from './app-server.js';
import { permissions, restoring, type Permissions } from './permissions.js';
import { Turns } from './turns.js';

/** Refusals to resume that do not mean that the thread is gone. */
const THREAD_EXISTS = /active writer|MCP server/;

const rootThread = z.object({
  thread: z.object({
    id: z.string(),
    ephemeral: z.literal(false).optional(),
    parentThreadId: z.null().optional(),
    forkedFromId: z.string().nullish(),
  }),
});
const aboutThread = z.object({
  threadId: z.string(),
  status: maybe(z.object({ type: z.string() })),
  threadSettings: maybe(permissions),
});
const compacted = z.object({
  method: z.literal('item/completed'),
  params: z.object({ item: z.object({ type: z.literal('contextCompaction') }) }),
});
const pastTurn = z.looseObject({ id: z.string(), status: z.string(), items: z.array(jsonObject) });
const subscription = z.looseObject({
  sandbox: jsonObject,
  initialTurnsPage: z
    .object({ data: z.array(pastTurn) })
    .nullish()
    .catch(null),
});

/** Keeps the bridge on the thread that the TUI shows, through /new, /fork and /resume. */
export class Threads {
  readonly #inOrder = pLimit(1);
  readonly #first = deferred<Turns>();
  readonly first = this.#first.promise;
  readonly #active = new Set<string>();
  #permissions?: Permissions;
  /** A TUI that resumes cannot be given permission flags, so its new threads would get the defaults. */
  #resumed = false;
  current?: Turns;

  constructor(
    private readonly server: Peer,
    private readonly context: Pick<BridgeContext, 'emit' | 'primer' | 'revival' | 'state'>,
    private readonly fail: (error: unknown) => void,
  ) {
    this.#permissions = permissions.safeParse(context.state.permissions).data;
  }

  /** The current thread, once any move to another is complete. */
  async settled(): Promise<Turns> {
    await this.first;
    return this.#inOrder(() => this.current ?? this.first);
  }

  /** Loads a thread before the TUI does. False if it is gone. */
  resume(threadId: string, settings: JsonObject): Promise<boolean> {
    return this.#inOrder(async () => {
      try {
        await this.server.request('thread/resume', { threadId, excludeTurns: true, ...settings });
      } catch (error) {
        if (error instanceof RemoteError && !THREAD_EXISTS.test(error.message)) return false;
        throw error;
      }
      if (!this.context.revival) await this.#prime(threadId);
      await this.#moveTo(threadId, { keep: this.#permissions });
      return (this.#resumed = true);
    });
  }

  see(call: ServerCall): void {
    const { data } = aboutThread.safeParse(call.params);
    const becameActive = data?.status && this.#noteStatus(data.threadId, data.status.type);
    if (call.method === 'thread/started') this.#inOrder(() => this.#onStarted(call.params)).catch(this.fail);
    else if (!data || data.threadId === this.current?.threadId) {
      if (data?.threadSettings) this.#remember(data.threadSettings);
      if (data && compacted.safeParse(call).success) this.#inOrder(() => this.#prime(data.threadId)).catch(this.fail);
      this.current?.see(call);
    } else if (becameActive || call.method === 'thread/goal/cleared') {
      // Nothing announces that the TUI has resumed a thread, but these two follow it.
      this.#inOrder(() => this.#onSignOf(data.threadId)).catch(this.fail);
    }
  }

  #noteStatus(threadId: string, status: string): boolean {
    const wasActive = this.#active.delete(threadId);
    if (status === 'active') this.#active.add(threadId);
    return status === 'active' && !wasActive;
  }

  async #onStarted(params: unknown): Promise<void> {
    const thread = rootThread.safeParse(params).data?.thread;
    if (!thread) return;
    const keep = this.#resumed || !this.current ? this.#permissions : undefined;
    await this.#prime(thread.id);
    await this.#moveTo(thread.id, { keep, isNew: !thread.forkedFromId });
  }

  async #onSignOf(threadId: string): Promise<void> {
    if (threadId === this.current?.threadId) return;
    const found = await this.server.request('thread/read', { threadId }).catch(() => undefined);
    if (!rootThread.safeParse(found).success) return;
    await this.#prime(threadId);
    await this.#moveTo(threadId, {});
  }

  /**
   * Unlike `developer_instructions`, this leaves the user's own in place, but a compaction drops it.
   * It also saves a thread with no turns, which could not be subscribed to otherwise.
   */
  async #prime(threadId: string): Promise<void> {
    const content = [{ type: 'input_text', text: this.context.primer }];
    const items = [{ type: 'message', role: 'developer', content }];
    await this.server.request('thread/inject_items', { threadId, items });
  }

  async #moveTo(threadId: string, { keep, isNew }: { keep?: Permissions; isNew?: boolean }): Promise<void> {
    if (keep) await this.server.request('thread/settings/update', { threadId, ...restoring(keep) });
    const initialTurnsPage = { limit: 1, itemsView: 'full' };
    const reply = subscription.parse(
      await this.server.request('thread/resume', { threadId, excludeTurns: true, initialTurnsPage }),
    );
    const left = this.current;
    left?.leave();
    const turns = (this.current = new Turns(this.server, threadId, (event) => this.context.emit(event)));
    this.context.emit({ type: 'conversation', id: threadId });
    this.#remember(keep ?? permissions.parse({ ...reply, sandboxPolicy: reply.sandbox }));
    const latest = reply.initialTurnsPage?.data[0];
    if (latest && (isNew || latest.status === 'inProgress')) catchUp(turns, latest);
    this.#first.resolve(turns);
    if (left) await this.server.request('thread/unsubscribe', { threadId: left.threadId });
  }

  #remember(current: Permissions): void {
    this.#permissions = current;
    this.context.emit({ type: 'state', state: { permissions: current } });
  }
}

/** Reports a turn that the person started before the bridge had subscribed. */
function catchUp(turns: Turns, turn: z.infer<typeof pastTurn>): void {
  turns.see({ method: 'turn/started', params: { turn } });
  for (const item of turn.items) {
    const method = item.status === 'inProgress' ? 'item/started' : 'item/completed';
    turns.see({ method, params: { turnId: turn.id, item } });
  }
  if (turn.status !== 'inProgress') turns.see({ method: 'turn/completed', params: { turn } });
}
