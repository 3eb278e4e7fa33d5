import type { AgentUsage } from '../protocol/daemon-api.js';
import { labelOf } from '../protocol/names.js';
import type { Paint } from '../text/paint.js';
import { excerpt, grouped } from '../text/words.js';
import { table } from './table.js';

const COUNTS = ['turns', 'inputTokens', 'outputTokens', 'cachedTokens'] as const;

/** Each project's agents, then its total. */
export function usageTable(usage: AgentUsage[], paint: Paint): string {
  if (usage.length === 0) return 'No agent matches.';
  const rows = [...new Set(usage.map(({ project }) => project))].flatMap((project) => {
    const agents = usage.filter((agent) => agent.project === project);
    const name = excerpt(project ?? '-', 24);
    const total = [name, 'all', ...sums(agents)].map((cell) => paint('bold', cell));
    return [...agents.map((agent) => [name, labelOf(agent), ...sums([agent])]), ...(agents.length > 1 ? [total] : [])];
  });
  const titles = ['PROJECT', 'AGENT', 'TURNS', 'INPUT', 'OUTPUT', 'CACHED', 'COST'].map((title) => paint('dim', title));
  return table([titles, ...rows], ['l', 'l', 'r', 'r', 'r', 'r', 'r']);
}

/** A `+` marks a cost that leaves out agents whose harness reports none. */
function sums(agents: AgentUsage[]): string[] {
  const sum = (key: (typeof COUNTS)[number] | 'costUsd'): number =>
    agents.reduce((total, agent) => total + (agent[key] ?? 0), 0);
  const priced = agents.filter(({ costUsd }) => costUsd !== null).length;
  const cost = priced === 0 ? '-' : `$${sum('costUsd').toFixed(2)}${priced < agents.length ? '+' : ''}`;
  return [...COUNTS.map((key) => grouped(sum(key))), cost];
}
