// Changing the options of an agent that is there already.
import { NexusError } from '../../protocol/errors.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { Unattended } from '../../protocol/launch-options.js';
import type { Principal } from '../../protocol/principal.js';
import type { Member } from '../agents/member.js';
import type { Roster } from '../agents/roster.js';
import type { Catalog } from '../catalog.js';
import { checkHeir, type Sources } from './choices.js';

type Parts = Sources & { roster: Roster; catalog: Catalog };

/** A daily budget is the project's, so it also takes the place of those that its other agents were given. */
export function adjust(parts: Parts, by: Principal, member: Member, asked: Unattended): void {
  const given = mergeLaunch(asked);
  const { dailyBudget } = given;
  if (Object.keys(given).length === 0) return;
  if (by.kind !== 'person') throw new NexusError('forbidden', 'Only a person can change a budget. Ask your user.');
  checkAdjustable(parts, member, given);
  const { project } = member.data;
  const peers = dailyBudget === undefined || project === null ? [] : parts.roster.all({ project });
  for (const peer of peers)
    if ('dailyBudget' in peer.data.options) peer.save({ options: { ...peer.data.options, dailyBudget } });
  member.save({ options: { ...member.data.options, ...given } });
}

export function checkAdjustable(
  { tasks, catalog }: Parts,
  member: Member,
  { budget, dailyBudget, onLimit }: Unattended,
): void {
  const task = tasks.launchedFor(member.id) ?? tasks.postings.get(member.id)?.task;
  if (task && budget !== undefined)
    throw new NexusError(
      'not_possible',
      `${member.label} spends the budget of ${task.id}. Change that with "nexus task retry ${task.id} --budget".`,
    );
  if (dailyBudget !== undefined && tasks.postings.get(member.id))
    throw new NexusError(
      'not_possible',
      `${member.label} has the daily budget of its task. Raise that in the team file, then run "nexus task retry ${task?.id}".`,
    );
  checkHeir(catalog, onLimit);
}
