// Who may give which name to whom.
import type { Logger } from 'winston';
import { backendFor } from '../../backends/registry.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import { someOf } from '../../text/words.js';
import type { Member } from './member.js';
import type { Roster } from './roster.js';

interface Parts {
  home: string;
  log: Logger;
  roster: Roster;
  tasks: { wouldHire(agent: Member['data'], name: string): boolean };
}

/**
 * A name in a list of senders is a permission, even while nobody bears it. An agent may hand that out only where the
 * list is its own, or one that it wrote. Nor may it draw off the mail of a scoped agent, by giving its bare name.
 */
export function checkMayGiveName(roster: Roster, by: Principal, name: string): void {
  const isRestrained = by.kind === 'agent' || (roster.get(by.id)?.data.ancestors.length ?? 0) > 0;
  const truster = roster
    .all()
    .find(({ id, data }) => data.acceptFrom?.includes(name) && id !== by.id && data.launchedBy?.id !== by.id);
  if (!isRestrained) return;
  const [hidden] = roster.hiddenBy(name);
  if (hidden)
    throw new NexusError(
      'forbidden',
      `${hidden} goes by "${name}", so only your user can give that name. Choose another.`,
    );
  if (!truster) return;
  throw new NexusError(
    'forbidden',
    `${truster.label} takes mail from "${name}", so only your user can give that name. Choose another.`,
  );
}

/** For the person who gives a name that scoped agents have gone by. */
export function noticeOfHiding(roster: Roster, name: string | null, before?: string): string[] {
  const hidden = name === null ? [] : roster.hiddenBy(name).filter((each) => each !== before);
  if (hidden.length === 0) return [];
  return [`"${name}" has no scope, so it now means this agent everywhere, and no longer ${someOf(hidden)}.`];
}

/** An agent may choose its first name, and no later one, whether it asks by itself or through a descendant. */
export async function rename(
  { home, log, roster, tasks }: Parts,
  by: Principal,
  member: Member,
  text: string,
): Promise<void> {
  const { name: before } = member.data;
  if (before === text.toLowerCase()) return;
  if (by.id === member.id && before !== null)
    throw new NexusError('not_possible', `You are "${before}" already. Only your user can rename you.`);
  if (roster.descendsFrom(by.id, member))
    throw new NexusError(
      'forbidden',
      `${by.label} descends from ${member.label}, and may not rename it. Ask your user.`,
    );
  const name = roster.freeName(text, member);
  checkMayGiveName(roster, by, name);
  if (by.kind !== 'person' && tasks.wouldHire(member.data, name))
    throw new NexusError('forbidden', `"${name}" may add tasks, so only your user can give that name. Choose another.`);
  member.save({ name });
  followRename(roster, member.id, before, name);
  const { backend, place, runtime, asleep } = member.data;
  if (!runtime && !asleep) return;
  const relabelled = backendFor(backend).relabel?.({ home, sessionId: member.id, label: name, place });
  await relabelled?.catch((error: unknown) =>
    log.warn(`The window of ${name} keeps its old name: ${messageOf(error)}`),
  );
}

/** Whoever took mail from the old name means this agent, not the next to bear it. */
export function followRename(roster: Roster, id: string, before: string | null, name: string): void {
  for (const other of roster.all()) {
    const { acceptFrom, launchedBy } = other.data;
    if (before && acceptFrom?.includes(before))
      other.save({ acceptFrom: [...new Set(acceptFrom.map((each) => (each === before ? name : each)))] });
    if (launchedBy?.id === id) other.save({ launchedBy: { ...launchedBy, label: name } });
  }
}
