import { groupBy, sumUsage, type UsageTotals } from '../../protocol/usage-report.js';
import type { UsedTurn } from '../../store/kept-usage.js';
import { gatherUsage } from '../usage/gather.js';
import type { Handlers } from './call.js';

const QUARTER_MS = 15 * 60_000;

export const usageHandlers: Handlers<'usage' | 'usageByTime'> = {
  async usage({ project, since }, { daemon, emitAll }) {
    return (await gatherUsage(daemon, project, emitAll)).flatMap(({ turns, createdAt, ...agent }) => {
      const counted = from(turns, since);
      return agent.removed && counted.length === 0 ? [] : { ...agent, machine: null, ...totalOf(counted) };
    });
  },

  async usageByTime({ project, since }, { daemon, emitAll }) {
    const quarterOf = ({ at }: UsedTurn): number => Math.floor(Date.parse(at) / QUARTER_MS) * QUARTER_MS;
    const quarters = (await gatherUsage(daemon, project, emitAll)).flatMap(({ turns }) => {
      // A turn that failed before it used anything reports no cost, and leaves none out.
      const least = totalOf(turns).costUsd === null ? null : 0;
      return groupBy(from(turns, since), quarterOf).map(([at, some]) => {
        const total = totalOf(some);
        return { at, ...total, costUsd: total.costUsd ?? least };
      });
    });
    await emitAll(quarters);
    return null;
  },
};

function from(turns: UsedTurn[], since = 0): UsedTurn[] {
  return turns.filter(({ at }) => Date.parse(at) >= since);
}

function totalOf(turns: UsedTurn[]): UsageTotals {
  const { partialCost, ...total } = sumUsage(
    turns.map(({ usage, unended }) => ({
      turns: unended === 'running' ? 0 : 1,
      inputTokens: usage?.inputTokens ?? 0,
      outputTokens: usage?.outputTokens ?? 0,
      cachedTokens: usage?.cachedTokens ?? 0,
      costUsd: usage?.costUsd ?? null,
    })),
  );
  return total;
}
