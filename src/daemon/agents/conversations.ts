// Two agents in one native conversation would write over each other's history.
import { builtInHarness } from '../../harnesses/registry.js';
import { NexusError } from '../../protocol/errors.js';
import type { Facts } from '../../protocol/host-api.js';
import type { Descriptor } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import type { Member } from './member.js';

type Asker = Pick<Descriptor, 'sessionId' | 'harness' | 'extends'>;

export interface Members {
  all(): Member[];
}

/** Whose conversation an agent has: its built-in harness's, under any profile, or else its manifest's. */
export function vendorOf({ harness, extends: base }: Pick<Descriptor, 'harness' | 'extends'>): string {
  return base ?? harness;
}

/** Another agent that has this conversation. A stopped one counts, since mail revives it. */
export function ownerOf(roster: Members, asker: Asker, conversation: string | null): Member | undefined {
  return othersOf(roster, asker).find(({ facts }) => facts.resumeId === conversation);
}

export function checkUnowned(roster: Members, asker: Asker, conversation: string | null): void {
  const label = ownerOf(roster, asker, conversation)?.label;
  if (label === undefined) return;
  throw new NexusError(
    'not_possible',
    `The conversation ${conversation} belongs to ${label}. Write to ${label}, fork the conversation with the harness's own flag, or free it with "nexus rm ${label}".`,
  );
}

/** Its conversation was not found, and the new one has had no turn. */
export function hasStartedAfresh({ facts }: Member): boolean {
  return facts.contextLost && !facts.hadTurn;
}

/** What is left of an agent's facts when it starts a new conversation: what it has spent and has on record. */
export function withoutConversation(facts: Facts): Facts {
  const { forkOf, model, ...rest } = facts;
  return { ...rest, resumeId: null, hadTurn: false, contextLost: false, bridgeState: {}, limit: null };
}

/** Another agent whose conversation may be the latest in this directory. */
export function neighbourIn(roster: Members, asker: Asker, cwd: string): Member | undefined {
  return othersOf(roster, asker).find(({ data }) => isSamePlace(data.cwd, cwd));
}

/** The ids of a manifest's agent need not be unique. Two profiles of one vendor may share its files. */
function othersOf(roster: Members, asker: Asker): Member[] {
  const vendor = vendorOf(asker);
  if (!builtInHarness(vendor)) return [];
  return roster
    .all()
    .filter(({ id, data, facts }) => id !== asker.sessionId && vendorOf(data) === vendor && facts.resumeId);
}
