import type { Agent, AgentState } from './agent.js';

/** What a person is shown in place of the state: that, a budget that holds it, or how an unseen turn ended. */
export type Standing = AgentState | 'done' | 'failed' | 'budget';

/** Those that need a person come first. */
export const URGENCY: Standing[] = [
  'waiting',
  'failed',
  'budget',
  'limited',
  'done',
  'busy',
  'starting',
  'idle',
  'asleep',
  'offline',
];

type Stance = Pick<Agent, 'state' | 'lastTurn'> & Partial<Pick<Agent, 'budgets'>>;

export function standingOf({ state, lastTurn, budgets }: Stance): Standing {
  const isAtRest = state === 'idle' || state === 'offline' || state === 'asleep';
  if (isAtRest && budgets?.some(({ reached }) => reached)) return 'budget';
  if (!isAtRest || !lastTurn || lastTurn.seen) return state;
  return ({ completed: 'done', failed: 'failed', interrupted: state } as const)[lastTurn.outcome];
}

/** Of an agent on a machine that this one does not dial, only the name and the state are known. It only takes mail. */
export function isNameOnly({ machine, harness, cwd }: Agent): boolean {
  return Boolean(machine) && harness === '' && cwd === '';
}

/** Whatever it needs, nobody here can give it now. */
export function isOutOfHand(agent: Agent): boolean {
  return !agent.reachable || isNameOnly(agent);
}

/** The lower, the earlier in a list of agents. */
export function urgencyOf(standing: Standing, outOfHand: boolean): number {
  return URGENCY.indexOf(standing) + (outOfHand ? URGENCY.length : 0);
}

/** The first line of the answer or the cause, while the agent stands as done or failed. */
export function newsOf(agent: Stance): string | undefined {
  return [agent.state, 'budget'].includes(standingOf(agent)) ? undefined : agent.lastTurn?.summary;
}

/** When it came to stand so. */
export function standingSince(agent: Stance & Pick<Agent, 'since'>): number {
  return Date.parse((standingOf(agent) !== agent.state && agent.lastTurn?.at) || agent.since);
}
