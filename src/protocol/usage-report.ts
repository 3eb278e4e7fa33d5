// What `usage` gives.
export const USAGE_GROUPS = ['agent', 'project', 'day', 'task'] as const;

export interface UsageTotals {
  /** A turn that is still running adds its use so far, and counts here once it has ended. */
  turns: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  /** Null unless the harness reports it. */
  costUsd: number | null;
}

export interface AgentUsage extends UsageTotals {
  /** Empty for a task's agent that an earlier release removed. */
  sessionId: string;
  name: string | null;
  /** Null for an agent of this machine. */
  machine: string | null;
  project: string | null;
  /** The task that it wrote or reviewed. */
  task: string | null;
  removed: boolean;
}

export type UsageGroup = (typeof USAGE_GROUPS)[number];

/** The sum of a project, a task or a local day such as `2027-01-05`. Null stands for the agents that have none. */
export type GroupUsage<By extends Exclude<UsageGroup, 'agent'>> = By extends unknown
  ? Record<By, By extends 'day' ? string : string | null> & UsageSum
  : never;

export interface UsageSum extends UsageTotals {
  /** The cost leaves out agents whose harness reports none. */
  partialCost: boolean;
}

/** One agent's use in the quarter of an hour from `at`. Every zone's days begin on one, so a client can make its own. */
export interface TimedUsage extends UsageTotals {
  at: number;
}

export function sumUsage(parts: UsageTotals[]): UsageSum {
  const sum = (key: keyof UsageTotals): number => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  const priced = parts.filter(({ costUsd }) => costUsd !== null).length;
  return {
    turns: sum('turns'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    cachedTokens: sum('cachedTokens'),
    costUsd: priced === 0 ? null : sum('costUsd'),
    partialCost: priced > 0 && priced < parts.length,
  };
}

/** In the order in which the keys first appear. */
export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups];
}
