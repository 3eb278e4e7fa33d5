// Adds to the judge of mail what only a link can break: cancels, answers and the receipts at both ends.
import type { Message } from '../../../src/protocol/message.js';
import type { Seen } from '../../support/stand-in/install.js';
import { idsIn, judge as judgeMail, withCases, type Sent } from '../judge.js';

export const ANSWER = 'ok';

export interface Posted extends Sent {
  from: string;
  /** The machines of its sender and of its recipient. */
  origin: string;
  destination: string;
  /** Only a confirmed cancel binds. One that was just asked for may come too late. */
  cancel?: 'asked' | 'confirmed';
  /** What a wait for it came back with: null while it has not, or if there was no answer. */
  answer?: string | null;
}

type Receipt = Pick<Message, 'id' | 'state' | 'error' | 'outcome' | 'turn'>;

export interface Case {
  sent: Posted[];
  /** By machine. */
  receipts: Record<string, Receipt[]>;
  /** The logs of the agents of all machines. */
  log: Seen[];
  /** The errors of sends and waits. No fault of the run is a reason to refuse one. */
  refused: string[];
  /** Agents that were found with two living harnesses. */
  twoCopies: string[];
  strays: string[];
}

/** Each kind of violation that has a case. No host or harness is harmed, so every dead letter is one. */
export function judge({ sent, receipts, log, refused, twoCopies, strays }: Case) {
  const books = new Map(
    Object.entries(receipts).flatMap(([machine, all]) => all.map((receipt) => [`${machine} ${receipt.id}`, receipt])),
  );
  const atOrigin = ({ origin, id }: Posted) => books.get(`${origin} ${id}`);
  const atDestination = ({ destination, id }: Posted) => books.get(`${destination} ${id}`);
  const isCancelled = (message: Posted) =>
    message.cancel === 'confirmed' || (message.cancel === 'asked' && atOrigin(message)?.state === 'cancelled');
  const agrees = (message: Posted) => {
    const [here, there] = [atOrigin(message), atDestination(message)];
    // What was cancelled before it crossed is unknown over there.
    if (isCancelled(message)) return here?.state === 'cancelled' && (there ?? here).state === 'cancelled';
    return (['state', 'outcome', 'turn'] as const).every((field) => here?.[field] === there?.[field]);
  };

  const due = sent.filter((message) => !isCancelled(message));
  const verdict = judgeMail(
    due,
    due.flatMap((message) => atOrigin(message) ?? []),
    log,
  );
  const seen = new Set(log.flatMap(({ text }) => idsIn(text)));
  const ids = (isWrong: (message: Posted) => boolean) => sent.filter(isWrong).map(({ id }) => id);
  const accepted = new Set(ids(() => true));
  return withCases({
    ...verdict,
    twoCopies: [...verdict.twoCopies, ...twoCopies],
    // A copy under a new id would otherwise pass.
    neverSent: [...seen].filter((id) => !accepted.has(id)),
    seenThoughCancelled: ids((message) => isCancelled(message) && seen.has(message.id)),
    receiptsDiffer: ids((message) => !agrees(message)),
    unanswered: ids(({ answer }) => answer !== undefined && !answer?.includes(ANSWER)),
    refused,
    strays,
  });
}
