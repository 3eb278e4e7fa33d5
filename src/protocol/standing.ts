import type { Agent, AgentState } from './agent.js';

/** What a person is shown in place of the state: that, or how a turn ended that they have yet to see. */
export type Standing = AgentState | 'done' | 'failed';

export function standingOf({ state, lastTurn }: Pick<Agent, 'state' | 'lastTurn'>): Standing {
  const isAtRest = state === 'idle' || state === 'offline' || state === 'asleep';
  if (!isAtRest || !lastTurn || lastTurn.seen) return state;
  return ({ completed: 'done', failed: 'failed', interrupted: state } as const)[lastTurn.outcome];
}

/** The first line of the answer or the cause, while the agent stands as done or failed. */
export function newsOf(agent: Pick<Agent, 'state' | 'lastTurn'>): string | undefined {
  return standingOf(agent) === agent.state ? undefined : agent.lastTurn?.summary;
}

/** When it came to stand so. */
export function standingSince(agent: Pick<Agent, 'state' | 'lastTurn' | 'since'>): number {
  return Date.parse((standingOf(agent) !== agent.state && agent.lastTurn?.at) || agent.since);
}
