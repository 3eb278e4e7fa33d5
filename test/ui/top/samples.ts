import type { Agent } from '../../../src/protocol/agent.js';
import type { Item, Row } from '../../../src/protocol/row.js';
import { initialState, withAgents, type State } from '../../../src/ui/top/state.js';

export const NOW = Date.parse('2026-03-01T12:00:00Z');

export function ago(seconds: number) {
  return new Date(NOW - seconds * 1000).toISOString();
}

export function agent(name: string, more: Partial<Agent> = {}): Agent {
  return {
    ...{ sessionId: `s_${name}`, name, harness: 'stand-in', mode: 'headed', backend: 'tmux', cwd: '/shop' },
    ...{ project: null, role: null, state: 'idle', detail: null, since: ago(5), paused: false, queued: 0, pid: 1 },
    ...{
      machine: null,
      reachable: true,
      lastContact: null,
      resumeId: null,
      tmux: null,
      scheduled: 0,
      nextDueAt: null,
      deadLetters: 0,
      lastTurn: null,
      requests: [],
      approvals: [],
      resetsAt: null,
      retriesAt: null,
      budgets: [],
      awakeBecause: null,
      tokens: 0,
      worktree: null,
      launchedBy: 'human',
      forkedFrom: null,
      profile: null,
      model: null,
      leftRunning: [],
      missingVariables: [],
    },
    ...more,
  };
}

export function asking(name: string, title: string, id = 'a_1') {
  return agent(name, { state: 'waiting', requests: [{ id, title, kind: 'permission' }] });
}

export function row(item: Item): Row {
  return { seq: 1, at: ago(0), turn: 1, ...item };
}

export function stateWith(agents: Agent[], more: Partial<State> = {}): State {
  return { ...withAgents(initialState(false), agents), ...more };
}
