import type { Agent, AgentState } from '../../protocol/agent.js';

/** Each is pushed as a count, in the option `@nexus_<state>`. */
export const COUNTED_STATES = ['busy', 'waiting', 'limited'] as const satisfies AgentState[];
/** The pane of the agent that has waited longest. Empty when none waits, or that one is not on this server. */
export const JUMP_OPTION = '@nexus_jump';

export function countOption(state: AgentState): string {
  return `@nexus_${state}`;
}

/** The global options that show this roster on the server at `socket`. */
export function statusOptions(agents: Agent[], socket: string): Record<string, string> {
  const inState = (state: AgentState): Agent[] => agents.filter((agent) => agent.state === state);
  const [longest] = inState('waiting').sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  return {
    ...Object.fromEntries(COUNTED_STATES.map((state) => [countOption(state), String(inState(state).length)])),
    [JUMP_OPTION]: longest?.tmux?.socket === socket ? longest.tmux.pane : '',
  };
}
