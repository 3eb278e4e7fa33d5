// Mail that died because its recipient could not be brought back. What was to follow it may not make sense alone.
import { newId, promptIdOf } from '../../protocol/ids.js';
import { NEXUS } from '../../protocol/names.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { count } from '../../text/strings.js';
import { excerpt, someOf } from '../../text/words.js';
import type { Events } from '../events.js';
import type { Faults } from '../faults.js';
import type { Courier } from './courier.js';
import type { Intake } from './intake.js';

const CAUSE_LENGTH = 500;

interface Parts {
  events: Events;
  faults: Faults;
  courier: Courier;
  intake: Intake;
}

/** Tells the user, and each agent that sent any of it, once for all that one failure took. */
export function reportBounces(parts: Parts): void {
  const pending = new Map<string, StoredMessage[]>();
  parts.events.on('message', (message) => {
    const { id, state, error, letter } = message;
    // A first prompt fails with its launch, which says so itself.
    if (state !== 'failed' || error?.code !== 'revive_failed' || id === promptIdOf(letter.to.id)) return;
    if (letter.from.id === NEXUS) return;
    const batch = pending.get(letter.to.id) ?? [];
    pending.set(letter.to.id, batch);
    if (batch.push(message) === 1) setImmediate(() => pending.delete(letter.to.id) && tell(parts, batch));
  });
}

function tell({ courier, intake, faults }: Parts, batch: StoredMessage[]): void {
  const [first] = batch;
  if (!first) return;
  const agent = courier.labelOf(first.letter.to);
  const cause = excerpt(first.error?.message ?? '', CAUSE_LENGTH);
  const lost = (some: StoredMessage[]): string =>
    `${agent} could not be revived, and did not get ${count(some.length, 'message')} (${someOf(some.map(({ id }) => id))}). ${cause}`;
  intake.tellPerson({
    kind: 'failed',
    agent,
    text: `${lost(batch)} Once that is mended: "nexus admin dlq requeue --all".`,
  });

  // A sender that waits has the failure as its answer.
  const unheard = batch.filter(({ letter }) => !letter.awaited);
  for (const sender of new Set(unheard.map(({ letter }) => letter.from.id))) {
    const to = courier.find(sender);
    const own = unheard.filter(({ letter }) => letter.from.id === sender);
    // It counts as a hop, so that a sender which only tries again comes to the limit.
    const hop = own.reduce((highest, each) => Math.max(highest, each.hop), 0) + 1;
    const draft = {
      id: newId('m'),
      from: NEXUS_ITSELF,
      body: lost(own),
      timing: 'yield_turn',
      quiet: true,
      hop,
    } as const;
    if (to)
      intake
        .accept({ ...draft, to })
        .catch((error: unknown) => faults.report(`${to.label} was not told of lost mail`, error, to.label));
  }
}
