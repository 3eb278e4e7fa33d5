import { NexusError } from '../protocol/errors.js';
import {
  groupBy,
  sumUsage,
  USAGE_GROUPS,
  type AgentUsage,
  type GroupUsage,
  type UsageGroup,
} from '../protocol/usage-report.js';
import { localDay } from '../text/words.js';
import type { Calls } from './calls.js';
import { timeOf } from './dates.js';
import type { UsageFilter } from './options.js';

export type UsageRow<By extends UsageGroup> = By extends Exclude<UsageGroup, 'agent'> ? GroupUsage<By> : AgentUsage;

/** The grouping is done here, since a day is that of the caller's zone and not the daemon's. */
export async function usage(
  calls: Calls,
  { by = 'agent', project, since }: UsageFilter,
): Promise<UsageRow<UsageGroup>[]> {
  if (!USAGE_GROUPS.includes(by)) throw new NexusError('bad_usage', `"by" takes one of ${USAGE_GROUPS.join(', ')}.`);
  const wanted = { project, since: timeOf('since', since) };
  if (by === 'day') {
    const quarters = (await calls.collect('usageByTime', wanted)).sort((one, other) => one.at - other.at);
    return groupBy(quarters, ({ at }) => localDay(new Date(at))).map(([day, all]) => ({ day, ...sumUsage(all) }));
  }
  const agents = await calls.call('usage', wanted);
  if (by === 'agent') return agents;
  const active = agents.filter(({ turns, inputTokens, outputTokens }) => turns + inputTokens + outputTokens > 0);
  if (by === 'project') {
    const projects = groupBy(active, (agent) => agent.project?.toLowerCase());
    return projects.map(([, all]) => ({ project: all[0]?.project ?? null, ...sumUsage(all) }));
  }
  const rank = ({ task }: AgentUsage): number => (task === null ? Number.MAX_VALUE : Number(task.slice('t_'.length)));
  active.sort((one, other) => rank(one) - rank(other));
  return groupBy(active, ({ task }) => task).map(([task, all]) => ({ task, ...sumUsage(all) }));
}
