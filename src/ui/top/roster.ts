// Which agents the dashboard lists, and in what order.
import type { Agent, AgentState } from '../../protocol/agent.js';
import type { Happening } from '../../protocol/events.js';
import { labelOf } from '../../protocol/names.js';

/** Those that need a person come first. */
export const STATE_ORDER: AgentState[] = ['waiting', 'limited', 'busy', 'starting', 'idle', 'offline'];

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

/** By state. Of those that wait, the one that has waited longest leads; the rest go by name. */
export function byUrgency(agents: Agent[]): Agent[] {
  const names = new Intl.Collator('en', { numeric: true });
  return agents.toSorted(
    (a, b) =>
      STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state) ||
      (a.state === 'waiting' && Date.parse(a.since) - Date.parse(b.since)) ||
      names.compare(labelOf(a), labelOf(b)),
  );
}

/** The agents that have every word of the filter in their name, state, harness, project or role. */
export function matching(agents: Agent[], filter: string): Agent[] {
  const words = filter.toLowerCase().split(/\s+/);
  return agents.filter((agent) => {
    const { state, paused, harness, project, role } = agent;
    const facts = [labelOf(agent), state, paused ? 'paused' : '', harness, project, role].join(' ').toLowerCase();
    return words.every((word) => facts.includes(word));
  });
}
