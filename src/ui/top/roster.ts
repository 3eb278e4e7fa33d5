// Which agents the dashboard lists, and in what order.
import type { Agent } from '../../protocol/agent.js';
import type { Happening } from '../../protocol/events.js';
import { labelOf } from '../../protocol/names.js';
import { isOutOfHand, standingOf, standingSince, urgencyOf } from '../../protocol/standing.js';

/** The same array, when the event is not about agents. */
export function rosterAfter(agents: Agent[], event: Happening): Agent[] {
  switch (event.type) {
    case 'roster':
      return event.agents;
    case 'agent': {
      const index = agents.findIndex(({ sessionId }) => sessionId === event.agent.sessionId);
      return index === -1 ? [...agents, event.agent] : agents.with(index, event.agent);
    }
    case 'agent_removed':
      return agents.filter(({ sessionId }) => sessionId !== event.sessionId);
    default:
      return agents;
  }
}

export function ofProject(agents: Agent[], project: string | undefined): Agent[] {
  return agents.filter((agent) => isOfProject(agent, project));
}

export function isOfProject(item: { project: string | null }, project: string | undefined): boolean {
  return project === undefined || item.project?.toLowerCase() === project.toLowerCase();
}

/** Of those that wait, have failed or are done, the one that has stood so longest leads; the rest go by name. */
export function byUrgency(agents: Agent[]): Agent[] {
  const names = new Intl.Collator('en', { numeric: true });
  return agents.toSorted(
    (a, b) =>
      urgencyOf(standingOf(a), isOutOfHand(a)) - urgencyOf(standingOf(b), isOutOfHand(b)) ||
      (['waiting', 'failed', 'done'].includes(standingOf(a)) && standingSince(a) - standingSince(b)) ||
      names.compare(labelOf(a), labelOf(b)),
  );
}

/** The agents that have every word of the filter in their name, state, harness, profile, model, project or role. */
export function matching(agents: Agent[], filter: string): Agent[] {
  return agents.filter((agent) => {
    const { state, paused, harness, profile, model, project, role } = agent;
    const also = [paused ? 'paused' : '', agent.reachable ? '' : 'unreachable'];
    return hasWords(
      [labelOf(agent), state, standingOf(agent), ...also, harness, profile, model, project, role],
      filter,
    );
  });
}

export function hasWords(facts: (string | null)[], filter: string): boolean {
  const text = facts.join(' ').toLowerCase();
  const words = filter.toLowerCase().split(/\s+/);
  return words.every((word) => text.includes(word));
}
