// What one page hears, for as long as it stays connected.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Nexus } from '../client/nexus.js';
import { codeOf } from '../protocol/errors.js';
import type { NexusEvent } from '../protocol/events.js';
import type { Message } from '../protocol/message.js';
import { HUMAN } from '../protocol/names.js';
import { deferred, within } from '../system/deferred.js';
import { messageReceipt, pageAgent, pageMail, pageTask } from './views.js';
import { HEARTBEAT_MS, type Lists, type Update } from './wire.js';

/** Changes that come within this time share a frame. */
const GATHER_MS = 50;

export class Feed {
  /** It holds only the latest of each item, however slowly the page reads. */
  #next: Update = {};
  #news = deferred();
  readonly #leave = new AbortController();
  readonly #signal: AbortSignal;
  /** The first frame says that the page is up to date, so it waits for these. */
  readonly #first = { agents: deferred(), tasks: deferred() };

  constructor(
    private readonly nexus: Nexus,
    private readonly token: string,
    gone: AbortSignal,
  ) {
    this.#signal = AbortSignal.any([gone, this.#leave.signal]);
  }

  /** Ends when the page goes. It rejects if the device is revoked, or the daemon cannot be heard. */
  async run(after: string | undefined, send: (update: Update) => Promise<void>): Promise<void> {
    try {
      await Promise.race([this.#followEvents(after), this.#followBoard(), this.#tell(send)]);
    } catch (error) {
      if (!this.#signal.aborted) throw error;
    } finally {
      this.#leave.abort();
      this.#news.resolve();
    }
  }

  async #tell(send: (update: Update) => Promise<void>): Promise<void> {
    await Promise.all([this.#first.agents.promise, this.#first.tasks.promise]);
    while (!this.#signal.aborted) {
      // So a heartbeat vouches for the daemon too, and no frame follows a revocation.
      await this.nexus.checkDevice(this.token);
      const update = this.#next;
      [this.#next, this.#news] = [{}, deferred()];
      await send(update);
      await within(HEARTBEAT_MS, this.#news.promise);
      await sleep(GATHER_MS, undefined, { signal: this.#signal });
    }
  }

  async #followEvents(after: string | undefined): Promise<void> {
    // A page that returns has caught up once it has heard this.
    const now = after && (await this.nexus.calls.call('latestCursor', {}));
    if (after && after === now) this.#first.agents.resolve();
    try {
      for await (const event of this.nexus.events({ after, signal: this.#signal })) {
        await this.#take(event);
        this.#next.cursor = event.cursor;
        if (event.type === 'roster' || event.cursor === now) this.#first.agents.resolve();
      }
    } catch (error) {
      // A page that was refused for its cursor would come back with the same one for ever.
      if (!after || codeOf(error) !== 'bad_usage') throw error;
      await this.#followEvents(undefined);
    }
  }

  async #take(event: NexusEvent): Promise<void> {
    switch (event.type) {
      case 'roster': {
        const mail = await this.nexus.unread();
        // Or a receipt on screen would say "queued" for ever. After a reload, a repeat gets such an old one too.
        for (const message of await this.nexus.messages({ agent: HUMAN })) this.#putReceipt(message);
        this.#replace('agents', event.agents.map(pageAgent));
        return this.#replace('mail', mail.map(pageMail));
      }
      case 'agent':
        return this.#put('agents', event.agent.sessionId, pageAgent(event.agent));
      case 'agent_removed':
        return this.#put('agents', event.sessionId, null);
      case 'message': {
        const { message } = event;
        if (message.to === HUMAN && message.state === 'done') this.#put('mail', message.id, pageMail(message));
        return this.#putReceipt(message);
      }
      case 'mail_read':
        return event.ids.forEach((id) => this.#put('mail', id, null));
      case 'device_revoked':
        return this.#news.resolve();
    }
  }

  /** Unlike the events, the board also tells of a change in what holds a task, and of a check's output. */
  async #followBoard(): Promise<void> {
    let told: Map<string, string> | undefined;
    for await (const { tasks, moreQueued } of this.nexus.board({ follow: true, signal: this.#signal })) {
      const now = new Map(tasks.map((task) => [task.id, JSON.stringify(task)]));
      if (!told) this.#replace('tasks', []);
      for (const id of told?.keys() ?? []) if (!now.has(id)) this.#put('tasks', id, null);
      for (const task of tasks)
        if (told?.get(task.id) !== now.get(task.id)) this.#put('tasks', task.id, pageTask(task));
      told = now;
      this.#next.moreQueued = moreQueued;
      this.#news.resolve();
      this.#first.tasks.resolve();
    }
  }

  #putReceipt(message: Message): void {
    if (message.from === HUMAN) this.#put('receipts', message.id, messageReceipt(message));
  }

  #replace<List extends 'agents' | 'mail' | 'tasks'>(list: List, items: Lists[List][]): void {
    this.#next.whole = [...new Set(this.#next.whole).add(list)];
    this.#next.changes = { ...this.#next.changes, [list]: Object.fromEntries(items.map((item) => [item.id, item])) };
    this.#news.resolve();
  }

  #put<List extends keyof Lists>(list: List, id: string, item: Lists[List] | null): void {
    Object.assign(((this.#next.changes ??= {})[list] ??= {}), { [id]: item });
    this.#news.resolve();
  }
}
