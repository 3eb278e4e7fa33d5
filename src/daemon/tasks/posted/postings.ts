import { EventEmitter } from 'node:events';
import { isFar } from '../../../protocol/address.js';
import { NexusError } from '../../../protocol/errors.js';
import { HUMAN } from '../../../protocol/names.js';
import type { Posting, PostingSight } from '../../../protocol/posting.js';
import type { StoredMessage } from '../../../protocol/stored.js';
import { readPostings, removePosting, writePosting } from '../../../store/postings.js';
import type { Daemon } from '../../daemon.js';
import { localSight } from '../condition.js';

/** The authors that other machines have put here. What they report is kept until their machine has let them go. */
export class Postings {
  /** A posting or its agent may have changed. */
  readonly news = new EventEmitter<{ changed: [id: string] }>().setMaxListeners(0);
  readonly #all: Map<string, Posting>;
  #serial = 0;

  constructor(private readonly daemon: Daemon) {
    const { home, events } = daemon;
    this.#all = new Map(readPostings(home).map((posting) => [posting.id, posting]));
    events.on('agent', (id) => this.#heardOf(id));
    events.on('removed', (id) => this.#heardOf(id));
    events.on('typed', (id) => this.#spokenTo(id, new Date().toISOString()));
    events.on('message', (message) => this.#noteMail(message));
  }

  ids(): string[] {
    return [...this.#all.keys()];
  }

  get(id: string): Posting | undefined {
    return this.#all.get(id);
  }

  find(id: string): Posting {
    const posting = this.get(id);
    if (posting) return posting;
    throw new NexusError('no_such_task', 'That machine no longer knows the task. Retry it, for a new author.');
  }

  add(posting: Posting): void {
    writePosting(this.daemon.home, posting);
    this.#all.set(posting.id, posting);
  }

  /** It is on disk when this returns. If the write fails, nothing changes. */
  update(posting: Posting, change: Partial<Posting>): void {
    if (!this.#all.has(posting.id)) return;
    writePosting(this.daemon.home, { ...posting, ...change });
    Object.assign(posting, change);
    this.news.emit('changed', posting.id);
  }

  remove({ id }: Posting): void {
    removePosting(this.daemon.home, id);
    this.#all.delete(id);
  }

  sightOf(id: string): PostingSight {
    const { letter = null, report = null, refusal = null, spokenAt = null, terms = {} } = this.get(id) ?? {};
    const sight = localSight(this.daemon, { id, letter });
    return {
      ...sight,
      ...(!this.#all.has(id) && { condition: 'absent' as const }),
      id,
      serial: ++this.#serial,
      report,
      refusal,
      spokenAt,
      spent: this.daemon.budgets.spentBy(id),
      terms,
    };
  }

  #heardOf(id: string): void {
    if (!this.#all.has(id)) return;
    const member = this.daemon.roster.get(id);
    // Its task says when it is done.
    if (member?.lastTurn?.outcome === 'completed') this.daemon.outcomes.markSeen(member);
    this.news.emit('changed', id);
  }

  #noteMail({ id, deliveredAt, letter: { from, to } }: StoredMessage): void {
    const posting = this.get(to.id);
    const isFeedback = from.id === HUMAN || (isFar(from.id) && from.id === posting?.adder);
    if (deliveredAt && isFeedback && id !== posting?.letter?.id) this.#spokenTo(to.id, deliveredAt);
  }

  #spokenTo(id: string, at: string): void {
    const posting = this.get(id);
    if (!posting || at <= (posting.spokenAt ?? posting.report?.at ?? '')) return;
    try {
      this.update(posting, { spokenAt: at });
    } catch (error) {
      this.daemon.faults.report(`The task ${posting.task.id} will not hear that its author was spoken to`, error);
    }
  }
}
