import type { Logger } from 'winston';
import { isDisconnect, messageOf } from '../../protocol/errors.js';
import type { HostParams, Mail } from '../../protocol/host-api.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import type { Journal } from '../../store/journal.js';
import type { SettingsFile } from '../../store/settings.js';
import type { Lifecycle } from '../agents/lifecycle.js';
import type { Member } from '../agents/member.js';
import type { Events } from '../events.js';
import type { Views } from '../views.js';
import { decide, type Decision, type Waiting } from './policy.js';
import type { Receipts } from './receipts.js';

const MOST_SETBACKS = 8;
/** About what an envelope adds to a body. */
const ENVELOPE_SIZE = 100;

interface Parts {
  log: Logger;
  settings: SettingsFile;
  journal: Journal;
  events: Events;
  receipts: Receipts;
  lifecycle: Lifecycle;
  views: Views;
}

/** Does what the delivery policy decides, whenever an agent or its mail has changed. */
export class Courier {
  constructor(private readonly parts: Parts) {
    parts.events.on('stir', (member) => this.#serve(member));
  }

  #serve(member: Member): void {
    if (member.removed) return;
    const { journal, settings, events } = this.parts;
    const open = journal.openFor(member.id);
    const queue = open.filter(({ state }) => state === 'queued');
    const situation = {
      presence: member.presence,
      paused: member.data.paused,
      limited: member.facts.limit !== null,
      stopped: member.data.stopped,
      unconfirmed: open.some(({ state }) => state === 'sending'),
      hopLimit: settings.current.hop_limit,
    };
    const decision = decide(situation, queue.map(asWaiting));
    const newlyHeld = decision.held !== member.held;
    member.held = decision.held;
    this.#act(member, decision, queue);
    if (newlyHeld) for (const message of queue) if (message.state === 'queued') events.emit('message', message);
    events.emit('agent', member);
  }

  #act(member: Member, decision: Decision, queue: StoredMessage[]): void {
    const { lifecycle } = this.parts;
    if (decision.action === 'wait') return;
    if (decision.action === 'cut') {
      const request = { turn: member.status?.turn ?? 0, by: queue[0]?.id };
      member.host?.call('cut', request).catch((error: unknown) => this.#warn(member, error));
    } else if (member.setbacks >= MOST_SETBACKS) this.#giveUp(member, decision, queue);
    else if (decision.action === 'deliver') void this.#deliver(member, decision.how, queue.slice(0, decision.count));
    else {
      member.setbacks++;
      // A failure is logged, and fails the waiting mail.
      lifecycle.revive(member).catch(() => {});
    }
  }

  async #deliver(member: Member, how: HostParams<'deliver'>['how'], batch: StoredMessage[]): Promise<void> {
    const { receipts, lifecycle, events } = this.parts;
    const { recipient } = member;
    for (const message of batch) receipts.move(message, { state: 'sending' });
    try {
      if (await recipient?.deliver({ how, mail: batch.map((message) => this.#asMail(message)) })) return;
    } catch (error) {
      // After a lost link, the host or its notes will say whether it took the batch.
      if (isDisconnect(error)) return;
      this.#warn(member, error);
      lifecycle.retryLater(member);
    }
    if (member.recipient !== recipient) return;
    for (const message of batch) if (message.state === 'sending') receipts.move(message, { state: 'queued' });
    events.emit('stir', member);
  }

  /** Without this, a harness that dies at each message would be revived for ever. */
  #giveUp(member: Member, { action }: Decision, queue: StoredMessage[]): void {
    const tried = `Nexus tried ${MOST_SETBACKS} times`;
    const error =
      action === 'revive'
        ? ({
            code: 'revive_failed',
            message: `${tried}, and it ended each time. ${member.data.ended?.why ?? ''}`,
          } as const)
        : ({ code: 'harness_error', message: `${tried}, and the harness dropped it each time.` } as const);
    member.setbacks = 0;
    for (const message of queue) this.parts.receipts.move(message, { state: 'failed', error });
  }

  #asMail({ id, attempt, repeat = false, letter: { from, body, awaited } }: StoredMessage): Mail {
    const kind = from.id === HUMAN ? 'human' : 'agent';
    return { id, attempt, from: this.parts.views.label(from), kind, body, awaited, repeat };
  }

  #warn(member: Member, error: unknown): void {
    this.parts.log.warn(`The host of ${member.label} refused: ${messageOf(error)}`);
  }
}

function asWaiting({ hop, letter }: StoredMessage): Waiting {
  return { timing: letter.timing, hop, size: letter.body.length + ENVELOPE_SIZE };
}
