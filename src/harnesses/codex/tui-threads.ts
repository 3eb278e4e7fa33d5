import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { RemoteError } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { maybe, text } from '../shared/lenient.js';
import type { AppServer, ServerCall } from './app-server.js';
import { changedChoices, readDefaults } from './choices.js';
import { permissions, permissionsIn, restoring, type Permissions } from './permissions.js';
import { releaseThread } from './shared-server.js';
import type { Threads } from './threads.js';

/** Any other refusal to resume may pass, and must not cost the conversation. */
const THREAD_GONE = /no rollout found|thread not found|invalid (thread|session) id|is archived/;
const LOCKED = /already has an active writer/;
const RELEASE_TRIES = 12;
const RELEASE_MS = 500;

const rootThread = z.object({
  thread: z.object({
    id: z.string(),
    ephemeral: z.literal(false).optional(),
    parentThreadId: z.null().optional(),
    forkedFromId: z.string().nullish(),
  }),
});
const branch = z.object({ thread: z.object({ id: z.string() }) });
const sideThread = z.object({
  thread: z.object({ ephemeral: z.literal(true), forkedFromId: z.string(), threadSource: z.literal('user').nullish() }),
});
const aboutThread = z.object({
  threadId: z.string(),
  turnId: text,
  status: maybe(z.object({ type: z.string() })),
  threadSettings: maybe(permissions),
});

/** Keeps the bridge on the thread that the TUI shows, through /new, /fork and /resume. */
export class TuiThreads {
  readonly #active = new Set<string>();
  /** What each thread so far may do. An older TUI that goes back to one would give it the defaults. */
  readonly #visited = new Map<string, Permissions>();
  #permissions?: Permissions;
  /** A TUI that resumes cannot be given permission flags, so its new threads would get the defaults. */
  #resumed = false;

  constructor(
    private readonly server: AppServer,
    private readonly threads: Threads,
    private readonly context: Pick<BridgeContext, 'emit' | 'state' | 'argv' | 'cwd' | 'env' | 'resumeId' | 'forkOf'>,
  ) {
    if (!changedChoices(context).permissions) this.#permissions = permissions.safeParse(context.state.permissions).data;
  }

  /** Loads the agent's thread, or else a branch of `forkOf`, before the TUI does. Undefined if there is neither. */
  load(settings: JsonObject): Promise<string | undefined> {
    return this.threads.change(async () => {
      const { cwd, resumeId, forkOf } = this.context;
      if (!resumeId && !forkOf) return undefined;
      const changed = changedChoices(this.context);
      const defaults = changed.model || changed.permissions ? await readDefaults(this.server) : undefined;
      const params = { excludeTurns: true, cwd, ...settings, ...(changed.model && defaults?.model) };
      const threadId = (await this.#resume(params)) ?? (await this.#fork(params));
      if (!threadId) return undefined;
      await this.threads.primeResumed(threadId, { forked: threadId !== resumeId });
      await this.#moveTo(threadId, { keep: changed.permissions ? defaults?.permissions : this.#permissions });
      this.#resumed = true;
      return threadId;
    });
  }

  see({ method, params }: ServerCall): void {
    const { threads } = this;
    if (method === 'thread/started') return threads.changeSoon(() => this.#onStarted(params));
    const { data } = aboutThread.safeParse(params);
    if (!data) return;
    const becameActive = data.status && this.#noteStatus(data.threadId, data.status.type);
    if (threads.holds(data.threadId)) {
      if (data.threadSettings) this.#remember(data.threadId, data.threadSettings);
    } else if (becameActive || (method.startsWith('thread/goal/') && !data.turnId)) {
      // Nothing announces that the TUI has resumed a thread, but it then hears of the thread's goal.
      threads.changeSoon(() => this.#onSignOf(data.threadId));
    }
  }

  async #resume(params: JsonObject, tries = RELEASE_TRIES): Promise<string | undefined> {
    const threadId = this.context.resumeId;
    if (!threadId) return undefined;
    try {
      await this.server.request('thread/resume', { threadId, ...params });
      return threadId;
    } catch (error) {
      if (error instanceof RemoteError && THREAD_GONE.test(error.message)) return undefined;
      const isLocked = error instanceof RemoteError && LOCKED.test(error.message);
      if (!isLocked || tries === 0) throw error;
      // It may have been let go since, so it is tried once more in any case.
      const isHeld = await releaseThread(this.context, threadId);
      await delay(RELEASE_MS);
      return this.#resume(params, isHeld ? tries - 1 : 0);
    }
  }

  async #fork(params: JsonObject): Promise<string | undefined> {
    const threadId = this.context.forkOf;
    if (!threadId) return undefined;
    return branch.parse(await this.server.request('thread/fork', { threadId, ...params })).thread.id;
  }

  #noteStatus(threadId: string, status: string): boolean {
    const wasActive = this.#active.delete(threadId);
    if (status === 'active') this.#active.add(threadId);
    return status === 'active' && !wasActive;
  }

  async #onStarted(params: unknown): Promise<void> {
    if (sideThread.safeParse(params).success) {
      const text = 'A side conversation began. Codex keeps nothing of it, so its turns and tokens are not recorded.';
      return this.context.emit({ type: 'notice', text });
    }
    const thread = rootThread.safeParse(params).data?.thread;
    if (!thread || this.threads.holds(thread.id)) return;
    const keep = this.#resumed || !this.threads.current ? this.#permissions : undefined;
    const isNew = !thread.forkedFromId;
    const isCopy = this.#visited.has(thread.forkedFromId ?? '');
    await this.threads.prime(thread.id, { hasOther: !isNew && !isCopy });
    await this.#moveTo(thread.id, { keep, isNew, isCopy });
  }

  async #onSignOf(threadId: string): Promise<void> {
    if (this.threads.holds(threadId)) return;
    if (!rootThread.safeParse(await this.server.tryRequest('thread/read', { threadId })).success) return;
    if (!this.#visited.has(threadId)) await this.threads.prime(threadId, { hasOther: true });
    await this.#moveTo(threadId, { keep: this.#visited.get(threadId) });
  }

  async #moveTo(
    threadId: string,
    { keep, ...origin }: { keep?: Permissions; isNew?: boolean; isCopy?: boolean },
  ): Promise<void> {
    if (keep) await this.server.request('thread/settings/update', { threadId, ...restoring(keep) });
    const reply = await this.threads.moveTo(threadId, origin);
    this.#remember(threadId, keep ?? permissionsIn(reply));
  }

  #remember(threadId: string, current: Permissions): void {
    this.#visited.set(threadId, current);
    this.#permissions = current;
    this.context.emit({ type: 'state', state: { permissions: current } });
  }
}
