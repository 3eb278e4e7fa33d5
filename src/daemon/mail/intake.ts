import { checkBody } from '../../protocol/body.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Timing } from '../../protocol/message.js';
import { HUMAN, NEXUS } from '../../protocol/names.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import { findMessage, readKeys, senderKey } from '../../store/history.js';
import type { Journal } from '../../store/journal.js';
import type { SettingsFile } from '../../store/settings.js';
import type { Member } from '../agents/member.js';
import type { Events } from '../events.js';
import { hopOfTurn } from './hops.js';
import type { Receipts } from './receipts.js';

const THE_HUMAN: Party = { id: HUMAN, label: HUMAN };

/** A missing sender or recipient is the human. */
export interface Draft {
  id: string;
  from?: Member;
  to?: Member;
  body: string;
  timing?: Timing;
  key?: string;
  awaited?: boolean;
}

interface Parts {
  settings: SettingsFile;
  journal: Journal;
  events: Events;
  receipts: Receipts;
}

/** Accepts messages, or refuses them and stores nothing. */
export class Post {
  /** Message ids by sender and key. They are read from disk at the first use of a key. */
  #keys?: Map<string, string>;
  /** Messages that are being synced, by id. */
  readonly #arriving = new Map<string, Promise<StoredMessage>>();

  constructor(private readonly parts: Parts) {}

  /** Resolves once the message is on disk. A key that its sender has used before gives the first message again. */
  async accept(draft: Draft): Promise<StoredMessage> {
    const { id, from, to, body, key, awaited = false } = draft;
    const sender = from?.party ?? THE_HUMAN;
    const keyed = key === undefined ? undefined : senderKey(sender.id, key);
    const firstId = keyed && (this.#keys ??= readKeys(this.parts.journal)).get(keyed);
    const first = firstId && this.find(firstId);
    if (first) return first;

    checkBody(body);
    if (to) this.#admit(to, sender, body);
    if (keyed) this.#keys?.set(keyed, id);
    const timing = draft.timing ?? this.parts.settings.current.timing;
    const letter = { from: sender, to: to?.party ?? THE_HUMAN, body, timing, key, awaited };
    const message = await this.#store(id, from ? hopOfTurn(from, this.parts.journal.openFor(from.id)) + 1 : 0, letter);
    if (to) this.#enqueue(to, message);
    else this.parts.events.emit('alert', { kind: 'message', agent: sender.label, text: `${sender.label}: ${body}` });
    return message;
  }

  /** All of them or none: they share one sync. */
  acceptAll(drafts: (Draft & { to: Member })[]): Promise<StoredMessage[]> {
    for (const { to, from, body } of drafts) this.#admit(to, from?.party ?? THE_HUMAN, body);
    return Promise.all(drafts.map((draft) => this.accept(draft)));
  }

  find(id: string): Promise<StoredMessage> | StoredMessage | undefined {
    return this.#arriving.get(id) ?? findMessage(this.parts.journal, id);
  }

  /** Lets mail that is held at the hop limit go on. */
  releaseLoop(member: Member): void {
    const { journal, settings, receipts } = this.parts;
    const looped = journal.openFor(member.id).filter(({ hop }) => hop > settings.current.hop_limit);
    for (const message of looped) receipts.move(message, { hop: 1 });
  }

  #admit(to: Member, sender: Party, body: string): void {
    if (!acceptsFrom(to, sender)) {
      throw new NexusError('not_accepted', `${to.label} takes messages only from ${to.data.acceptFrom?.join(', ')}.`);
    }
    const open = this.parts.journal.openFor(to.id);
    const size = open.reduce((sum, { letter }) => sum + letter.body.length, body.length);
    if (open.length >= LIMITS.queuedMessages || size > LIMITS.queuedBytes) {
      throw new NexusError('over_limit', `The queue of ${to.label} is full. See why with "nexus show ${to.label}".`);
    }
    if (to.data.stopped) to.file.save({ stopped: false });
  }

  async #store(id: string, hop: number, parts: Omit<StoredMessage['letter'], 'acceptedAt'>): Promise<StoredMessage> {
    const letter = { ...parts, acceptedAt: new Date().toISOString() };
    // The journal is the human's inbox, so mail for them has arrived once it is there.
    const progress =
      letter.to.id === HUMAN
        ? ({ state: 'done', deliveredAt: letter.acceptedAt } as const)
        : ({ state: 'queued' } as const);
    const arriving = this.parts.journal.accept({ id, attempt: 1, hop, ...progress, letter });
    this.#arriving.set(id, arriving);
    const message = await arriving.finally(() => this.#arriving.delete(id));
    this.parts.events.emit('message', message);
    return message;
  }

  #enqueue(to: Member, message: StoredMessage): void {
    const { events, receipts, settings } = this.parts;
    if (to.removed) return receipts.failAll(to.id, { code: 'agent_removed', message: `${to.label} was removed.` });
    if (message.letter.from.id === HUMAN) this.releaseLoop(to);
    else if (message.hop > settings.current.hop_limit && to.held !== 'loop') this.#reportLoop(to, message);
    events.emit('stir', to);
  }

  #reportLoop({ label }: Member, { hop, letter }: StoredMessage): void {
    const text = `Agents have passed on ${hop - 1} messages in a row without you, so mail from ${letter.from.label} to ${label} is held. Let it go on with "nexus resume ${label}", or write to ${label}.`;
    this.parts.events.emit('alert', { kind: 'loop', agent: label, text });
    const notice = {
      from: { id: NEXUS, label: NEXUS },
      to: THE_HUMAN,
      body: text,
      timing: letter.timing,
      awaited: false,
    };
    // The journal reports its own faults, and the alert has gone out.
    this.#store(newId('m'), 0, notice).catch(() => {});
  }
}

export function acceptsFrom({ data }: Member, sender: Party = THE_HUMAN): boolean {
  return data.acceptFrom === null || data.acceptFrom.includes(sender.id) || data.acceptFrom.includes(sender.label);
}
