// No dead letter is silent. What was to follow it may not make sense alone.
import { newId, promptIdOf } from '../../protocol/ids.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { groupBy } from '../../protocol/usage-report.js';
import type { Journal } from '../../store/journal.js';
import { isDeadLetter } from '../../store/replay.js';
import { count } from '../../text/strings.js';
import { excerpt, sentence, someOf } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Courier } from './courier.js';
import type { Intake } from './intake.js';
import type { Waits } from './waits.js';

const CAUSE_LENGTH = 500;

interface Parts {
  journal: Journal;
  events: Events;
  faults: Faults;
  courier: Courier;
  intake: Intake;
  waits: Waits;
}

/** `answered`: its sender was waiting, and has the failure as their answer. */
type Batch = Map<StoredMessage, { answered: boolean }>;

/** Tells the user, and each agent that sent any of it, once for all that one failure took. */
export function reportBounces(parts: Parts): void {
  const pending = new Map<string, Batch>();
  const gather = (message: StoredMessage): void => {
    const { id } = message.letter.to;
    if (!message.untold) return;
    const batch: Batch = pending.get(id) ?? new Map<StoredMessage, { answered: boolean }>();
    if (batch.size === 0) setImmediate(() => pending.delete(id) && void tell(parts, batch));
    pending.set(id, batch.set(message, batch.get(message) ?? { answered: parts.waits.awaits(message) }));
  };
  parts.events.on('message', gather);
  // The last daemon may have ended before it could.
  for (const message of parts.journal.recent()) gather(message);
}

async function tell(parts: Parts, batch: Batch): Promise<void> {
  const { journal, faults } = parts;
  const dead = [...batch.keys()].filter((message) => isDeadLetter(message) && !failedWithLaunch(message));
  const attempts = new Map([...batch.keys()].map((message) => [message, message.attempt]));
  const unanswered = dead.filter((message) => !batch.get(message)?.answered);

  await Promise.all([
    // The machine where it failed tells the person, and the one where it was written tells the sender.
    tellPerson(
      parts,
      dead.filter(({ crossedTo }) => !crossedTo),
    ),
    ...groupBy(unanswered, ({ letter }) => letter.from.id).map(([id, own]) =>
      tellSender(parts, id, own).catch((error: unknown) => faults.report('A sender was not told of lost mail', error)),
    ),
  ]);
  for (const [message, attempt] of attempts)
    if (message.attempt === attempt && journal.get(message.id)) journal.update(message, { untold: undefined });
}

/** A launch that fails says so itself. */
function failedWithLaunch({ id, letter, error }: StoredMessage): boolean {
  return id === promptIdOf(letter.to.id) && (error?.code === 'revive_failed' || error?.code === 'agent_removed');
}

async function tellPerson({ courier, intake }: Parts, dead: StoredMessage[]): Promise<void> {
  const [first] = dead;
  if (!first) return;
  const agent = courier.labelOf(first.letter.to);
  const standing = courier.find(first.letter.to.id)?.recipient.standing;
  const next = standing ? `Once that is fixed: "nexus retry ${agent}".` : 'See "nexus admin dlq list".';
  const text = `${whatFailed(agent, dead)} ${next}`;
  // A limit and a block have an alert of their own.
  const isAlerted = first.error?.code === 'provider_limit' || standing?.presence.state === 'waiting';
  await (isAlerted ? intake.leaveNote(text) : intake.tellPerson({ kind: 'failed', agent, text }));
}

async function tellSender({ courier, intake }: Parts, sender: string, own: StoredMessage[]): Promise<void> {
  const to = courier.find(sender);
  if (!to?.isLocal() || !own[0]) return;
  // It counts as a hop, so that a sender which only tries again comes to the limit.
  const hop = own.reduce((highest, each) => Math.max(highest, each.hop), 0) + 1;
  const body = whatFailed(courier.labelOf(own[0].letter.to), own);
  await intake.accept({ id: newId('m'), from: NEXUS_ITSELF, to, body, timing: 'yield_turn', quiet: true, hop });
}

function whatFailed(agent: string, dead: StoredMessage[]): string {
  const { error, turn } = dead[0] ?? {};
  const cause = sentence(excerpt(error?.message ?? '', CAUSE_LENGTH));
  const mail = `${count(dead.length, 'message')} (${someOf(dead.map(({ id }) => id))})`;
  if (error?.code === 'revive_failed') return `${agent} could not be revived, and did not get ${mail}. ${cause}`;
  return turn === undefined
    ? `${mail} to ${agent} failed. ${cause}`
    : `${agent} failed: ${cause} It did not finish ${mail}.`;
}
