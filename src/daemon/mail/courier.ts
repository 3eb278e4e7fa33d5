import { isDisconnect, toNexusError } from '../../protocol/errors.js';
import type { HostParams, Mail } from '../../protocol/host-api.js';
import type { Failure } from '../../protocol/message.js';
import { HUMAN } from '../../protocol/names.js';
import type { Settings } from '../../protocol/settings.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import { Mailbox, type LocalMailbox, type Recipient, type Relay } from './mailbox.js';
import { decide, type Decision, type Situation, type Waiting } from './policy.js';
import type { Receipts } from './receipts.js';

/** Without a bound, a harness that dies at each message, or drops it, would be tried for ever. */
const MOST_TRIES = 8;
const TRIED = `Nexus tried ${MOST_TRIES} times`;
/** A disk gives no event when it has room again. */
const RETRY_MS = 2000;
/** About what an envelope adds to a body. */
const ENVELOPE_SIZE = 100;

interface Parts {
  settings: { current: Settings };
  journal: Journal;
  events: Events;
  faults: Pick<Faults, 'report'>;
  receipts: Receipts;
}

/** Keeps a mailbox for each recipient, and does with it what the delivery policy decides. */
export class Courier {
  readonly #mailboxes = new Map<string, Mailbox>();
  #stopped = false;

  constructor(private readonly parts: Parts) {}

  open(recipient: Recipient | Relay): Mailbox {
    const mailbox = new Mailbox(recipient);
    this.#mailboxes.set(mailbox.id, mailbox);
    return mailbox;
  }

  /** What is still on its way there becomes dead letters. */
  close(id: string, message: string): void {
    clearTimeout(this.#mailboxes.get(id)?.trouble?.timer);
    this.#mailboxes.delete(id);
    const { journal, receipts } = this.parts;
    const error = { code: 'agent_removed', message } as const;
    receipts.failAll(id, error);
    for (const timed of [...journal.scheduledFor(id)]) receipts.move(timed, { state: 'failed', error });
  }

  find(id: string): Mailbox | undefined {
    return this.#mailboxes.get(id);
  }

  /** A party's name now, or its last one if it has been removed. */
  labelOf({ id, label }: Party): string {
    return this.find(id)?.label ?? label;
  }

  /** Leaves all that is still to do to the next daemon. */
  stop(): void {
    this.#stopped = true;
  }

  /** Acts on a change of a recipient or its mail. When this returns, the mailbox says why the rest is held. */
  review(id: string): void {
    const mailbox = this.find(id);
    if (!mailbox) return;
    if (!mailbox.isLocal()) return this.#passOn(mailbox);
    const { journal, events } = this.parts;
    const open = journal.openFor(id);
    if (open.length === 0) {
      mailbox.clearSetbacks();
      mailbox.held = null;
      return void events.emit('agent', id);
    }
    const queue = open.filter(({ state }) => state === 'queued');
    const resumedAt = open.find((message) => message.resumedAt)?.resumedAt ?? '';
    const decision = decide(
      this.#situation(mailbox, open),
      queue.map((each) => asWaiting(each, resumedAt)),
    );
    const newlyHeld = decision.held !== mailbox.held;
    mailbox.held = decision.held;
    if (!this.#stopped) this.#act(mailbox, decision, queue);
    if (newlyHeld) for (const message of queue) if (message.state === 'queued') events.emit('message', message);
    events.emit('agent', id);
  }

  /** What is on its way to a recipient, and then the timed mail that is not due yet. */
  mailOf(id: string): StoredMessage[] {
    return [...this.parts.journal.openFor(id), ...this.parts.journal.scheduledFor(id)];
  }

  /** Timed mail goes at once too, so that it falls due even while this machine sleeps. */
  #passOn(mailbox: Mailbox): void {
    const { events } = this.parts;
    const [mail, before] = [this.mailOf(mailbox.id), mailbox.held];
    if (!this.#stopped) mailbox.held = mailbox.relay?.passOn(mail) ?? null;
    if (mailbox.held !== before)
      for (const message of mail) if (message.state === 'queued') events.emit('message', message);
    events.emit('agent', mailbox.id);
  }

  #situation({ recipient, trouble, waking }: Mailbox, open: StoredMessage[]): Situation {
    const { presence, ...standing } = recipient.standing;
    const mustWait = trouble !== undefined || (waking && presence.state === 'offline');
    return {
      ...standing,
      presence: mustWait ? { state: 'offline', revivable: false } : presence,
      unconfirmed: open.some(({ state }) => state === 'sending'),
      hopLimit: this.parts.settings.current.hop_limit,
    };
  }

  #act(mailbox: LocalMailbox, decision: Decision, queue: StoredMessage[]): void {
    if (decision.action === 'cut') void this.#cut(mailbox, queue[0]?.id);
    if (decision.action === 'revive') void this.#wake(mailbox, queue);
    if (decision.action === 'deliver') void this.#deliver(mailbox, decision.how, queue.slice(0, decision.count));
  }

  async #cut({ recipient, label }: LocalMailbox, by: string | undefined): Promise<void> {
    try {
      await recipient.cut({ turn: recipient.standing.turn, by });
    } catch (error) {
      if (!isDisconnect(error)) this.parts.faults.report(`The turn of ${label} was not interrupted`, error, label);
    }
  }

  async #wake(mailbox: LocalMailbox, queue: StoredMessage[]): Promise<void> {
    const { recipient, id } = mailbox;
    if (mailbox.revivals >= MOST_TRIES) {
      mailbox.revivals = 0;
      const message = `${TRIED}, and it ended each time. ${recipient.ending ?? ''}`;
      return this.#giveUp(mailbox, queue, { code: 'revive_failed', message });
    }
    mailbox.waking = true;
    try {
      await recipient.wake();
      mailbox.revivals++;
    } catch (error) {
      if (!recipient.standing.stopped && this.parts.journal.openFor(id).length > 0) this.#retryLater(mailbox, error);
    }
    mailbox.waking = false;
    this.review(id);
  }

  async #deliver(mailbox: LocalMailbox, how: HostParams<'deliver'>['how'], batch: StoredMessage[]): Promise<void> {
    const { receipts } = this.parts;
    const spent = batch.filter(({ id }) => (mailbox.drops.get(id) ?? 0) >= MOST_TRIES);
    if (spent.length > 0)
      return this.#giveUp(mailbox, spent, {
        code: 'harness_error',
        message: `${TRIED}, and the harness dropped it each time.`,
      });

    const mail = batch.map((message) => this.#asMail(message));
    const { missingVariables = [] } = mailbox.recipient;
    for (const message of batch) {
      const isLacking = missingVariables.length > 0 || message.missingVariables !== undefined;
      receipts.move(message, { state: 'sending', ...(isLacking && { missingVariables }) });
    }
    let refusal: unknown;
    try {
      if (await mailbox.recipient.deliver({ how, mail })) return;
    } catch (error) {
      // After a lost link, the recipient or its notes will say whether it took the batch.
      if (isDisconnect(error)) return;
      refusal = error;
    }
    const back = batch.filter(({ state }) => state === 'sending');
    for (const message of back) receipts.move(message, { state: 'queued' });
    this.#afterRefusal(mailbox, back, refusal);
  }

  /** "Not now" is usual once or twice, and a disk may take days to mend. Any other refusal will not pass. */
  #afterRefusal(mailbox: Mailbox, batch: StoredMessage[], refusal: unknown): void {
    const error = refusal === undefined ? undefined : toNexusError(refusal);
    const isLasting = error?.code !== 'disk' && ++mailbox.refusals >= MOST_TRIES;
    if (isLasting) mailbox.refusals = 0;
    if (isLasting && error) {
      const message = `${TRIED}, and its Nexus process refused it each time: ${error.message}`;
      return this.#giveUp(mailbox, batch, { code: 'harness_error', message });
    }
    if (error || isLasting) this.#retryLater(mailbox, refusal ?? 'It keeps putting its mail off.');
    this.review(mailbox.id);
  }

  #retryLater(mailbox: Mailbox, error: unknown): void {
    const { id, label } = mailbox;
    this.parts.faults.report(`The mail of ${label} has to wait`, error, label);
    clearTimeout(mailbox.trouble?.timer);
    const timer = setTimeout(() => {
      mailbox.trouble = undefined;
      this.review(id);
    }, RETRY_MS);
    mailbox.trouble = { why: typeof error === 'string' ? error : toNexusError(error).message, timer };
  }

  #giveUp(mailbox: Mailbox, messages: StoredMessage[], error: Failure): void {
    for (const message of messages) {
      mailbox.drops.delete(message.id);
      this.parts.receipts.move(message, { state: 'failed', error });
    }
    this.review(mailbox.id);
  }

  #asMail({ id, attempt, repeat = false, letter: { from, body, awaited } }: StoredMessage): Mail {
    const kind = from.id === HUMAN ? 'human' : 'agent';
    return { id, attempt, from: this.labelOf(from), kind, body, awaited, repeat };
  }
}

/** What was held while work stood still does not cut that work as soon as it goes on. */
function asWaiting({ hop, letter, resumedAt: own }: StoredMessage, resumedAt: string): Waiting {
  const timing = letter.acceptedAt <= resumedAt ? 'yield_turn' : letter.timing;
  return { timing, hop, size: letter.body.length + ENVELOPE_SIZE, quiet: letter.quiet, resumed: own !== undefined };
}
