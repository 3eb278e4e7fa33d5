import { labelOf } from '../protocol/names.js';
import { groupBy, sumUsage, type AgentUsage, type UsageSum } from '../protocol/usage-report.js';
import type { Paint } from '../text/paint.js';
import { excerpt, grouped } from '../text/words.js';
import { table } from './table.js';

const TITLES = ['TURNS', 'INPUT', 'OUTPUT', 'CACHED', 'COST'];
const RIGHT = TITLES.map(() => 'r' as const);

/** Each project's agents, then its total. */
export function usageTable(usage: AgentUsage[], paint: Paint): string {
  if (usage.length === 0) return 'No agent matches.';
  const who = (agent: AgentUsage): string => labelOf(agent) + (agent.removed ? ` ${paint('dim', '(removed)')}` : '');
  const rows = groupBy(usage, ({ project }) => project).flatMap(([project, agents]) => {
    const name = excerpt(project ?? '-', 24);
    const total = [name, 'all', ...cells(sumUsage(agents))].map((cell) => paint('bold', cell));
    const own = agents.map((agent) => [name, who(agent), ...cells(sumUsage([agent]))]);
    return agents.length > 1 ? [...own, total] : own;
  });
  return table([['PROJECT', 'AGENT', ...TITLES].map((title) => paint('dim', title)), ...rows], ['l', 'l', ...RIGHT]);
}

/** One row for each group, then the total. */
export function groupTable<By extends string>(
  by: By,
  groups: (UsageSum & Partial<Record<By, string | null>>)[],
  paint: Paint,
): string {
  if (groups.length === 0) return 'No turn matches.';
  const all = sumUsage(groups);
  const total = cells({ ...all, partialCost: all.partialCost || groups.some(({ partialCost }) => partialCost) });
  return table(
    [
      [by.toUpperCase(), ...TITLES].map((title) => paint('dim', title)),
      ...groups.map((group) => [excerpt(group[by] ?? '-', 24), ...cells(group)]),
      ...(groups.length > 1 ? [['all', ...total].map((cell) => paint('bold', cell))] : []),
    ],
    ['l', ...RIGHT],
  );
}

/** A `+` marks a cost that leaves out agents whose harness reports none. */
function cells({ turns, inputTokens, outputTokens, cachedTokens, costUsd, partialCost }: UsageSum): string[] {
  const cost = costUsd === null ? '-' : `$${costUsd.toFixed(2)}${partialCost ? '+' : ''}`;
  return [...[turns, inputTokens, outputTokens, cachedTokens].map(grouped), cost];
}
