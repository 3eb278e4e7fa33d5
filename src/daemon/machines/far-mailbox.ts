import { addressOn, splitAddress } from '../../protocol/address.js';
import { attemptKey } from '../../protocol/host-api.js';
import { LIMITS } from '../../protocol/limits.js';
import { FRAME_ENTRIES, outcomeAnswer, type Letter } from '../../protocol/link-api.js';
import type { HeldReason } from '../../protocol/message.js';
import type { Party, StoredMessage } from '../../protocol/stored.js';
import { isOpen, isScheduled } from '../../store/replay.js';
import type { Daemon } from '../daemon.js';
import type { Answer, Relay } from '../mail/mailbox.js';
import { farError } from './calls.js';
import { LinkError } from './carrier.js';
import type { FarMachine } from './far-machine.js';
import type { Link } from './link.js';

/** A disk or a queue over there gives no event when it has room again. */
const RETRY_MS = 2000;

export type Parts = Pick<Daemon, 'journal' | 'events' | 'faults' | 'courier' | 'tidings'>;

/** Someone on another machine. All their mail is offered at once and in order, and that machine decides when it goes in. */
export class FarMailbox implements Relay {
  readonly acceptFrom = null;
  readonly standing = { presence: { state: 'idle' }, paused: false, limited: false, stopped: false, turn: 0 } as const;
  /** Why the mail that has crossed is held over there. */
  held: HeldReason | null = null;
  /** Once a letter of a round is put off, so is the rest of that round, and nothing overtakes it. */
  #round = 0;
  /** What has been said in this round. */
  readonly #said = new Set<string>();
  #pause?: NodeJS.Timeout;

  constructor(
    readonly machine: FarMachine,
    private readonly sessionId: string,
    private readonly lastName: string,
    private readonly parts: Parts,
  ) {}

  get party(): Party {
    const { machine, sessionId, lastName } = this;
    const name = machine.copy.get(sessionId)?.agent.name ?? lastName;
    return { id: machine.partyId(sessionId), label: addressOn(machine.name, name) };
  }

  get isLinked(): boolean {
    return this.machine.link !== undefined;
  }

  expectMail(): void {
    // Its own machine lifts a stop, when the mail gets there.
  }

  hasCrossed({ crossedTo }: StoredMessage): boolean {
    return crossedTo === this.machine.nextStop.id;
  }

  passOn(mail: StoredMessage[]): HeldReason | null {
    const { link } = this.machine;
    if (mail.length === 0) this.#said.clear();
    if (mail.length === 0) this.held = null;
    if (!link) return 'unreachable';
    for (const { id, attempt } of mail.filter((message) => message.cancelling && this.#isNews('cancel', message)))
      link.tell('cancel', { id, attempt });
    const waiting = mail.filter((each) => !this.hasCrossed(each) && !each.cancelling);
    if (!this.#pause) this.#offer(link, waiting);
    return this.#pause ? 'unreachable' : this.held;
  }

  /** What was said on an earlier link may never have arrived. */
  startAfresh(): void {
    this.#pause = void clearTimeout(this.#pause);
    this.#round++;
    this.#said.clear();
  }

  putOff(round: number): void {
    if (round !== this.#round) return;
    this.startAfresh();
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      this.parts.courier.review(this.party.id);
    }, RETRY_MS);
  }

  purge({ id }: StoredMessage): void {
    this.machine.link?.tell('purge', { id });
  }

  /** It asks as soon as the message is there, so that the other machine sees who waits for whom. */
  async answerTo(message: StoredMessage, signal: AbortSignal): Promise<Answer> {
    const { machine, parts } = this;
    const isOver = (): boolean => !isOpen(message);
    for (;;) {
      await parts.events.until(message, () => isOver() || this.hasCrossed(message), signal);
      if (isOver() && message.state !== 'done') return { last: message };
      await machine.nextStop.until(() => this.isLinked, signal);
      const { link } = machine;
      try {
        const said = await link?.onChannel(signal, (channel) => link.ask('outcome', { channel, id: message.id }));
        const { data } = outcomeAnswer.safeParse(said);
        if (!data) link?.reject('an answer that is not valid');
        else {
          await parts.events.until(message, isOver, signal);
          return { last: { ...message, error: data.error ?? message.error }, answer: data.answer };
        }
      } catch (error) {
        if (!(error instanceof LinkError)) throw signal.aborted ? error : farError(machine.nextStop, error);
      }
    }
  }

  #offer(link: Link, waiting: StoredMessage[]): void {
    const { machine, sessionId: to, parts } = this;
    const fresh = waiting.filter((message) => !this.#said.has(`mail ${attemptKey(message)}`));
    try {
      // Only what is known never to have left can be cancelled without asking.
      const unmarked = fresh.filter(({ offered }) => !offered);
      if (unmarked.length > 0) parts.journal.commitAll(unmarked, { offered: true });
    } catch (error) {
      parts.faults.report(`The mail of ${this.party.label} has to wait`, error, this.party.label);
      return this.putOff(this.#round);
    }
    // The other machine should know a sender's name before its mail comes.
    if (fresh.length > 0) parts.tidings.flush();
    while (fresh.length > 0 && !link.isFull) {
      const batch = fresh.splice(0, frameOf(fresh)).filter((message) => this.#isNews('mail', message));
      const beyond = machine.nextStop === machine ? undefined : machine.id;
      link.tell('mail', { to, machine: beyond, round: this.#round, letters: batch.map(asLetter) });
    }
  }

  #isNews(what: string, message: StoredMessage): boolean {
    const key = `${what} ${attemptKey(message)}`;
    return !this.#said.has(key) && Boolean(this.#said.add(key));
  }
}

/** How many of these go in the next frame. */
function frameOf(messages: StoredMessage[]): number {
  let size = 0;
  const end = messages.findIndex(
    ({ letter }, at) => at === FRAME_ENTRIES || (size += letter.body.length) > LIMITS.bodyBytes,
  );
  return end === -1 ? messages.length : Math.max(1, end);
}

function asLetter(message: StoredMessage): Letter {
  const { id, attempt, hop, purged, letter } = message;
  const { body, timing, awaited, quiet, acceptedAt } = letter;
  const [who, label] = [splitAddress(letter.from.id), splitAddress(letter.from.label)];
  const machine = who.machine === undefined ? undefined : { id: who.machine, name: label.machine ?? '' };
  const dueInMs = isScheduled(message) ? Math.max(0, Date.parse(acceptedAt) - Date.now()) : undefined;
  const from = { id: who.name, label: label.name, machine };
  return { id, attempt, from, body, timing, hop, awaited, quiet, disposable: purged, dueInMs };
}
