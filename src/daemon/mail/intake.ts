import { addressOn, splitAddress } from '../../protocol/address.js';
import { checkBody } from '../../protocol/body.js';
import { NexusError } from '../../protocol/errors.js';
import type { Alert } from '../../protocol/events.js';
import { newId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Timing } from '../../protocol/message.js';
import { HUMAN } from '../../protocol/names.js';
import { NEXUS_ITSELF, THE_PERSON, type Principal } from '../../protocol/principal.js';
import type { Settings } from '../../protocol/settings.js';
import type { Party, Progress, StoredMessage } from '../../protocol/stored.js';
import { findMessage, readKeys, senderKey } from '../../store/history.js';
import type { Journal } from '../../store/journal.js';
import { fullMoment } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Courier } from './courier.js';
import { hopOfTurn } from './hops.js';
import type { Mailbox } from './mailbox.js';
import type { Receipts } from './receipts.js';

/** A sender that meant "now" may have waited this long for a daemon. */
const LATE_MS = 60_000;
/** How much of a queue other machines may fill, so that they cannot keep this one's own mail out. */
const FAR_SHARE = 0.5;
const LAST_TIME = Date.UTC(9999, 0);

/** The person has no mailbox: the journal is their inbox. */
export type Address = Mailbox | typeof HUMAN;

export interface Draft {
  id: string;
  from: Principal;
  to: Address;
  body: string;
  timing?: Timing;
  key?: string;
  awaited?: boolean;
  /** The first prompt from whoever launched the recipient, which its list of senders does not keep out. */
  isFirstPrompt?: boolean;
  /** The rest of the queue waits for it, so it gets in though that is full. */
  isVital?: boolean;
  /** It neither revives its recipient, nor lifts a stop. */
  quiet?: boolean;
  /** It is purged beforehand, and so never becomes a dead letter. */
  disposable?: boolean;
  /** Default: one more than that of its sender's turn. */
  hop?: number;
  /** In epoch milliseconds: it joins the queue only then. */
  at?: number;
  /** It raises no alert. */
  silent?: boolean;
  /** The id of the machine that handed it over, and the attempt that it was at there. */
  via?: string;
  attempt?: number;
}

interface Parts {
  settings: { current: Settings };
  journal: Journal;
  events: Events;
  faults: Pick<Faults, 'report'>;
  receipts: Receipts;
  courier: Courier;
}

/** Accepts messages, or refuses them and stores nothing. */
export class Intake {
  /** Message ids by sender and key. They are read from disk at the first use of a key. */
  #keys?: Map<string, string>;
  /** Messages that are being synced, by id. */
  readonly #arriving = new Map<string, Promise<StoredMessage>>();

  constructor(private readonly parts: Parts) {}

  /** Resolves once the message is on disk. A key that its sender has used before gives the first message again. */
  async accept(draft: Draft): Promise<StoredMessage> {
    return this.acceptOrThrow(draft);
  }

  /** The same, but a refusal is thrown before it returns. */
  acceptOrThrow(draft: Draft): Promise<StoredMessage> {
    const { id, from, body, key, at } = draft;
    const keyed = key === undefined ? undefined : senderKey(from.id, key);
    const firstId = keyed && (this.#keys ??= readKeys(this.parts.journal)).get(keyed);
    const first = firstId && this.find(firstId);
    if (first) return Promise.resolve(first);

    checkBody(body);
    if (at !== undefined) checkTime(at);
    this.#admit(draft);
    if (keyed) this.#keys?.set(keyed, id);
    return this.#enter(draft);
  }

  /** Timed mail has joined its queues, and now does all that mail sent at this moment would. */
  arrived(messages: StoredMessage[]): void {
    const { courier, events } = this.parts;
    for (const message of messages) this.#announce(message);
    for (const id of new Set(messages.map(({ letter }) => letter.to.id))) courier.review(id);
    for (const message of messages) events.emit('message', message);
  }

  /** All of them or none: they share one sync. */
  acceptAll(drafts: (Draft & { to: Mailbox })[]): Promise<StoredMessage[]> {
    for (const draft of drafts) this.#admit(draft);
    return Promise.all(drafts.map((draft) => this.accept(draft)));
  }

  find(id: string, { archived = true } = {}): Promise<StoredMessage> | StoredMessage | undefined {
    const { journal } = this.parts;
    return this.#arriving.get(id) ?? (archived ? findMessage(journal, id) : journal.get(id));
  }

  /** The hop count of what this sender does now. */
  hopOf(from: Principal): number {
    if (from.kind === 'person') return 0;
    const own = this.parts.courier.find(from.id);
    return 1 + (own ? hopOfTurn(own, this.parts.journal.openFor(from.id)) : 0);
  }

  /** Lets mail that is held at the hop limit go on. */
  releaseLoop({ id }: Mailbox): void {
    const { journal, settings, receipts } = this.parts;
    const looped = [...journal.openFor(id), ...journal.scheduledFor(id)].filter(
      ({ hop }) => hop > settings.current.hop_limit,
    );
    for (const message of looped) receipts.move(message, { hop: 1 });
  }

  /** Raises an alert, and leaves its text in the inbox for a person who is away. */
  tellPerson(alert: Alert): Promise<void> {
    this.parts.events.emit('alert', alert);
    return this.leaveNote(alert.text);
  }

  async leaveNote(body: string): Promise<void> {
    await this.#store({ id: newId('m'), from: NEXUS_ITSELF, to: HUMAN, body }).catch((error: unknown) =>
      this.parts.faults.report('A notice did not reach the inbox', error),
    );
  }

  async #enter(draft: Draft): Promise<StoredMessage> {
    const { to, at, silent } = draft;
    const message = await this.#store(draft);
    const { courier } = this.parts;
    if (at === undefined && !silent) this.#announce(message);
    if (to === HUMAN) return message;
    if (courier.find(to.id)) courier.review(to.id);
    else courier.close(to.id, `${to.label} was removed.`);
    return message;
  }

  #admit({ from, to, body, isFirstPrompt, isVital, quiet, at, via }: Draft): void {
    if (to !== HUMAN && !isFirstPrompt && !acceptsFrom(to, from)) {
      throw new NexusError(
        'not_accepted',
        `${to.label} takes messages only from ${to.recipient.acceptFrom?.join(', ')}.`,
      );
    }
    const { journal } = this.parts;
    const { id, label } = to === HUMAN ? THE_PERSON : to;
    // Timed mail has room of its own, so that it keeps no other mail out.
    if (
      !isVital &&
      isFull(
        at === undefined ? journal.openFor(id) : [...journal.scheduledFor(id)],
        body,
        via === undefined ? 1 : FAR_SHARE,
      )
    ) {
      throw new NexusError(
        'over_limit',
        at === undefined
          ? `The queue of ${label} is full. See why with "nexus show ${label}".`
          : `${label} has all the timed mail that it can hold. See "nexus messages ${label}", and cancel some.`,
      );
    }
    if (to !== HUMAN && !quiet && at === undefined) to.recipient.expectMail();
  }

  async #store({
    id,
    from,
    to,
    body,
    timing,
    key,
    awaited = false,
    quiet,
    disposable,
    at,
    via,
    attempt = 1,
    hop = this.hopOf(from),
  }: Draft): Promise<StoredMessage> {
    const { journal, settings, events } = this.parts;
    const now = new Date().toISOString();
    const letter = {
      from: partyOf(from),
      to: partyOf(to === HUMAN ? THE_PERSON : to),
      body,
      timing: timing ?? settings.current.timing,
      key,
      awaited,
      quiet,
      via,
      ...(at === undefined ? { acceptedAt: now } : { acceptedAt: new Date(at).toISOString(), writtenAt: now }),
    };
    const progress = firstProgress(to, at !== undefined, now);
    const arriving = journal.accept({ id, attempt, hop, ...progress, ...(disposable && { purged: true }), letter });
    this.#arriving.set(id, arriving);
    const message = await arriving.finally(() => this.#arriving.delete(id));
    events.emit('message', message);
    return message;
  }

  #announce(message: StoredMessage): void {
    const { courier, settings, events } = this.parts;
    const { from, body } = message.letter;
    const to = courier.find(message.letter.to.id);
    if (message.letter.to.id === HUMAN)
      events.emit('alert', { kind: 'message', agent: from.label, text: `${from.label}: ${body}` });
    else if (!to?.isLocal()) return;
    else if (from.id === HUMAN) this.releaseLoop(to);
    else if (message.hop > settings.current.hop_limit && to.held !== 'loop') this.#reportLoop(to, message);
  }

  #reportLoop({ label }: Mailbox, { hop, letter }: StoredMessage): void {
    const text = `Agents have passed on ${hop - 1} messages in a row without you, so mail from ${letter.from.label} to ${label} is held. Let it go on with "nexus resume ${label}", or write to ${label}.`;
    void this.tellPerson({ kind: 'loop', agent: label, text });
  }
}

function checkTime(at: number): void {
  if (!(Math.abs(at) < LAST_TIME)) throw new NexusError('bad_usage', 'That time is too far off. Give a nearer one.');
  if (at < Date.now() - LATE_MS)
    throw new NexusError('bad_usage', `${fullMoment(new Date(at))} has passed. Give a later time.`);
}

function isFull(held: StoredMessage[], body: string, share: number): boolean {
  const size = held.reduce((sum, { letter }) => sum + letter.body.length, body.length);
  return held.length >= LIMITS.queuedMessages * share || size > LIMITS.queuedBytes * share;
}

function firstProgress(to: Address, isTimed: boolean, now: string): Pick<Progress, 'state'> & Partial<Progress> {
  // It is about to be offered, and this spares that a second sync.
  const queued = { state: 'queued', ...(to !== HUMAN && to.relay?.isLinked && { offered: true }) } as const;
  if (!isTimed) return to === HUMAN ? { state: 'done', deliveredAt: now } : queued;
  return {
    ...queued,
    scheduled: true,
    ...(to !== HUMAN && to.recipient.standing.stopped && { liftsStop: true }),
  };
}

export function acceptsFrom({ recipient: { acceptFrom } }: Mailbox, { kind, id, label }: Principal): boolean {
  const byId = addressOn(splitAddress(label).machine, splitAddress(id).name);
  return acceptFrom === null || kind === 'nexus' || acceptFrom.includes(byId) || acceptFrom.includes(label);
}

/** The journal is searched by text, so the id has to come first. */
export function partyOf({ id, label }: Party): Party {
  return { id, label };
}
