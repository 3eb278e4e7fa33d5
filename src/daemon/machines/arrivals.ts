// Mail that other machines hand over. It is checked as a local sender's would be, and more.
import { splitAddress } from '../../protocol/address.js';
import { NexusError, toNexusError } from '../../protocol/errors.js';
import { isGoOnId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Letter, Said } from '../../protocol/link-api.js';
import { HUMAN } from '../../protocol/names.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { findHandedOver, readCrossedIds } from '../../store/history.js';
import type { Daemon } from '../daemon.js';
import type { Address, Draft } from '../mail/intake.js';
import { requeue } from '../mail/requeue.js';
import { Allowance } from './allowance.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';
import { stamp } from './stamp.js';

/** In a minute, for each machine. No message counts as less than the second figure. */
const INBOX_BYTES = 16 * LIMITS.bodyBytes;
const LEAST_BYTES = INBOX_BYTES / 2000;
const ALERTS = 30;

export class Arrivals {
  /** The ids of all mail that has crossed, either way. An id that is not here needs no search of the archive. */
  #crossed?: Set<string>;
  /** For each link, the round in which a recipient's mail was last put off. */
  readonly #putOff = new WeakMap<Link, Map<string, number>>();
  readonly #allowances = new WeakMap<FarMachine, { inbox: Allowance; alerts: Allowance }>();

  constructor(private readonly daemon: Daemon) {
    daemon.events.on('message', ({ id, letter, offered }) => (letter.via ?? offered) && this.#crossed?.add(id));
  }

  /** All that decides the order is done before this returns. */
  take(machine: FarMachine, link: Link, mail: Said<'mail'>): void {
    const { acknowledgements } = this.daemon;
    const { to, round, letters } = mail;
    const rounds = this.#putOff.get(link) ?? new Map<string, number>();
    this.#putOff.set(link, rounds);
    const refuse = ({ id, attempt }: Letter, cause: unknown): void => {
      const { code, message } = toNexusError(cause);
      const isFinal = ['no_such_agent', 'not_accepted', 'bad_usage'].includes(code);
      const error = { code: code === 'no_such_agent' ? 'agent_removed' : 'not_accepted', message } as const;
      if (!isFinal) rounds.set(to, round);
      acknowledgements.send(
        machine,
        isFinal ? { is: 'refused', id, attempt, error } : { is: 'later', id, round, why: message },
      );
    };
    for (const letter of letters) {
      if (rounds.get(to) === round) return;
      try {
        this.#takeOne(machine, link, mail, letter).then(
          (message) => acknowledgements.tell(machine, message, letter.attempt),
          (error: unknown) => refuse(letter, error),
        );
      } catch (error) {
        refuse(letter, error);
      }
    }
  }

  /** Of these messages, those that the machine handed over, or that came from it by another way. */
  async own(machine: FarMachine, ids: string[]): Promise<Map<string, StoredMessage>> {
    const { journal, intake } = this.daemon;
    const recent = new Map(ids.map((id) => [id, intake.find(id, { archived: false })]));
    const archived = findHandedOver(
      journal,
      ids.filter((id) => !recent.get(id) && this.#hasCrossed(id)),
    );
    const stored = await Promise.all([...recent.values()].map((each) => Promise.resolve(each).catch(() => undefined)));
    const found = [...stored, ...archived].filter((message) => message !== undefined);
    const own = found.filter((message) => [message.letter.via, originOf(message)].includes(machine.id));
    return new Map(own.map((message) => [message.id, message]));
  }

  /** Puts a copy of what a machine's own inbox got in this one. Throws if it has to wait. */
  async copyToInbox(machine: FarMachine, draft: Pick<Draft, 'id' | 'from' | 'body' | 'silent'>): Promise<void> {
    if (this.#find(draft.id) || isGoOnId(draft.id)) return;
    await this.#accept(machine, { ...draft, to: HUMAN, hop: 1 });
  }

  mayAlert(machine: FarMachine): boolean {
    return this.#allowancesOf(machine).alerts.take();
  }

  /** A refusal is thrown at once, so that the next letter does not overtake one that is put off. */
  #takeOne(machine: FarMachine, link: Link, mail: Said<'mail'>, letter: Letter): Promise<StoredMessage> {
    const { id, attempt, from: sender, hop, dueInMs, ...rest } = letter;
    const third = sender.machine && (this.daemon.machines.get(sender.machine.id) ?? sender.machine);
    const from = stamp({ ...sender, machine: third }, machine, link === machine.accepted);
    if (!from || isGoOnId(id)) throw new NexusError('not_accepted', 'It is not what a machine may send.');
    const [earlier, origin] = [this.#find(id), (third ?? machine).id];
    if (earlier instanceof Promise) return earlier.then((message) => this.#again(message, letter, origin));
    if (earlier) return Promise.resolve(this.#again(earlier, letter, origin));
    const to = this.#addressOf(machine, mail);
    const at = dueInMs === undefined ? undefined : Date.now() + dueInMs;
    return this.#accept(machine, { ...rest, id, attempt, from, to, at, hop: from.id === HUMAN ? 0 : Math.max(1, hop) });
  }

  #accept(machine: FarMachine, draft: Draft): Promise<StoredMessage> {
    const { inbox, alerts } = this.#allowancesOf(machine);
    const { to, body } = draft;
    if (to === HUMAN && !inbox.take(Math.max(LEAST_BYTES, body.length)))
      throw new NexusError('over_limit', 'The inbox has had all that one machine may send in a minute.');
    const silent = draft.silent || (to === HUMAN && !alerts.take());
    return this.daemon.intake.acceptOrThrow({ ...draft, silent, via: machine.id });
  }

  /** An offer is repeated after a lost link. With a later attempt, its sender has requeued it. */
  #again(message: StoredMessage, { attempt }: Letter, origin: string): StoredMessage {
    const { letter, state } = message;
    if (originOf(message) !== origin) throw new NexusError('not_accepted', 'Another message has that id.');
    if (state !== 'failed' || attempt <= message.attempt) return message;
    const mailbox = this.daemon.courier.find(letter.to.id);
    if (!mailbox) return message;
    mailbox.recipient.expectMail();
    // It may have been purged here while the link was down.
    if (message.purged) this.daemon.journal.bringBack(Object.assign(message, { purged: undefined }));
    requeue(this.daemon, [message]);
    this.daemon.courier.review(mailbox.id);
    return message;
  }

  #addressOf(from: FarMachine, { to, machine: beyond }: Said<'mail'>): Address {
    const { roster, machines, outbox } = this.daemon;
    const next = beyond === undefined ? undefined : machines.get(beyond);
    const member = roster.get(to);
    if (beyond === undefined && (member || to === HUMAN)) return member ? roster.mailboxOf(member) : HUMAN;
    const agent = to === HUMAN ? { sessionId: HUMAN, name: null } : next?.copy.get(to)?.agent;
    if (next?.isDialled && from.isDialled && next !== from && agent) return outbox.open(next, agent);
    throw new NexusError('no_such_agent', 'That agent has been removed.');
  }

  #find(id: string): Promise<StoredMessage> | StoredMessage | undefined {
    return this.daemon.intake.find(id, { archived: this.#hasCrossed(id) });
  }

  #hasCrossed(id: string): boolean {
    return (this.#crossed ??= readCrossedIds(this.daemon.journal)).has(id);
  }

  #allowancesOf(machine: FarMachine): { inbox: Allowance; alerts: Allowance } {
    const fresh = { inbox: new Allowance(INBOX_BYTES, 60_000), alerts: new Allowance(ALERTS, 60_000) };
    if (!this.#allowances.has(machine)) this.#allowances.set(machine, fresh);
    return this.#allowances.get(machine) ?? fresh;
  }
}

/** The id of the machine that it was written on, unless that is this one. */
export function originOf({ letter: { from, via } }: StoredMessage): string | undefined {
  return via && (splitAddress(from.id).machine ?? via);
}
