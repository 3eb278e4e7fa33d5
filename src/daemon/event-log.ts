import { EventEmitter, once } from 'node:events';
import { splitAddress } from '../protocol/address.js';
import type { Agent } from '../protocol/agent.js';
import { NexusError } from '../protocol/errors.js';
import type { Happening, NexusEvent } from '../protocol/events.js';
import { newId } from '../protocol/ids.js';
import { LIMITS } from '../protocol/limits.js';
import type { Machine } from '../protocol/machine.js';
import type { Message } from '../protocol/message.js';
import type { StoredMessage } from '../protocol/stored.js';
import { hasEnded, type Task } from '../protocol/task.js';
import type { Events } from './events.js';

/** By then its agents have gone, and nothing more is heard of it. */
const ENDED_TASK_MS = 60_000;
const CURSOR = /^(e_[a-z0-9]+)\.(\d+)$/;

interface Sources {
  events: Events;
  tasks: { view(id: string): Task };
  viewOfMachine(id: string): Machine | undefined;
  views: { agents(): Agent[]; agentById(id: string): Agent | undefined; message(message: StoredMessage): Message };
}

/**
 * The latest events, numbered, for readers to take at their own pace. A cursor is this daemon's mark and a number.
 * Nothing is kept before the first reader comes, since nobody can have a cursor then.
 */
export class EventLog {
  readonly #mark = newId('e');
  readonly #kept = new Map<number, { happening: Happening; bytes: number }>();
  /** What all readers were last told of each agent, task and machine, as JSON. */
  readonly #shown = new Map<string, string>();
  readonly #news = new EventEmitter().setMaxListeners(0);
  #last = 0;
  #bytes = 0;
  #recording = false;

  constructor(
    private readonly sources: Sources,
    private readonly limits: { keptEvents: number; keptEventBytes: number } = LIMITS,
  ) {}

  get latestCursor(): string {
    return `${this.#mark}.${this.#last}`;
  }

  /**
   * Gives the events after a cursor to `take`, a run at a time, until the signal aborts. With no cursor, and wherever
   * the next event is no longer kept, a roster stands in for all that came before.
   */
  async follow(
    after: string | undefined,
    signal: AbortSignal,
    take: (events: Iterable<NexusEvent>) => Promise<void>,
  ): Promise<never> {
    const reader = { position: this.#positionOf(after), missed: after !== undefined };
    this.#record();
    for (;;) {
      await take(this.#unread(reader));
      if (reader.position === this.#last) await once(this.#news, 'news', { signal });
    }
  }

  *#unread(reader: { position: number; missed: boolean }): Generator<NexusEvent> {
    while (reader.position !== this.#last) {
      const next = this.#kept.get(reader.position + 1)?.happening;
      const happening = next ?? { type: 'roster', agents: this.#roster(), missed: reader.missed };
      reader.position = next ? reader.position + 1 : this.#last;
      reader.missed = true;
      yield { ...happening, cursor: `${this.#mark}.${reader.position}` };
    }
  }

  /** It may catch a state that no event tells of, such as the end of a process that was left running. The next is then news. */
  #roster(): Agent[] {
    const agents = this.sources.views.agents();
    for (const agent of agents)
      if (this.#shown.get(agent.sessionId) !== JSON.stringify(agent)) this.#shown.delete(agent.sessionId);
    return agents;
  }

  /** NaN for a place that is not in this log. */
  #positionOf(cursor: string | undefined): number {
    const [, mark, number] = CURSOR.exec(cursor?.trim() ?? '') ?? [];
    if (mark || cursor === undefined) return mark === this.#mark ? Number(number) : NaN;
    throw new NexusError(
      'bad_usage',
      `${JSON.stringify(cursor.slice(0, 40))} is not a cursor. Take one from a line of "nexus events --json".`,
    );
  }

  #record(): void {
    if (this.#recording) return;
    this.#recording = true;
    const { events, views, tasks } = this.sources;
    const shown = this.#shown;
    for (const agent of views.agents()) shown.set(agent.sessionId, JSON.stringify(agent));
    // The events of one message share its body.
    const weighed = new WeakSet<StoredMessage>();
    events.on('agent', (id) => {
      const agent = views.agentById(id);
      const json = JSON.stringify(agent);
      if (!agent || shown.get(agent.sessionId) === json) return;
      shown.set(agent.sessionId, json);
      this.#add({ type: 'agent', agent }, json.length);
    });
    events.on('removed', (id) => {
      const sessionId = splitAddress(id).name;
      shown.delete(sessionId);
      this.#add({ type: 'agent_removed', sessionId }, 0);
    });
    events.on('message', (message) => {
      this.#add(
        { type: 'message', message: views.message(message) },
        weighed.has(message) ? 0 : message.letter.body.length,
      );
      weighed.add(message);
    });
    events.on('task', (id) => {
      const task = tasks.view(id);
      // The output of a running check would crowd all else out.
      const json = JSON.stringify({ ...task, check: task.check?.state });
      if (shown.get(id) !== json) this.#add({ type: 'task', task }, json.length + (task.check?.output.length ?? 0));
      shown.set(id, json);
      if (hasEnded(task.state)) setTimeout(() => shown.delete(id), ENDED_TASK_MS).unref();
    });
    events.on('machine', (id) => {
      const machine = this.sources.viewOfMachine(id);
      const json = JSON.stringify(machine);
      if (machine && shown.get(id) !== json) this.#add({ type: 'machine', machine }, json.length);
      shown.set(id, json);
    });
    events.on('machineRemoved', (_, name) => this.#add({ type: 'machine_removed', name }, 0));
    events.on('mailRead', (ids) => this.#add({ type: 'mail_read', ids }, ids.join().length));
    events.on('device', (type, device) => this.#add({ type, device }, 0));
    events.on('worktreeRemoved', (removed) => this.#add({ type: 'worktree_removed', ...removed }, 0));
    events.on('alerted', (alert) =>
      this.#add({ type: 'alert', ...alert }, alert.text.length + (alert.request?.text.length ?? 0)),
    );
    events.on('action', (action) => this.#add({ type: 'action', ...action }, action.text.length));
  }

  #add(happening: Happening, bytes: number): void {
    this.#kept.set(++this.#last, { happening, bytes });
    this.#bytes += bytes;
    while (this.#kept.size > this.limits.keptEvents || this.#bytes > this.limits.keptEventBytes) {
      const oldest = this.#last - this.#kept.size + 1;
      this.#bytes -= this.#kept.get(oldest)?.bytes ?? 0;
      this.#kept.delete(oldest);
    }
    this.#news.emit('news');
  }
}
