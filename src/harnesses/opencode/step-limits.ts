import type { TurnEnd } from '../bridge.js';

/**
 * The `steps` settings of OpenCode's agents. At its last step an agent is told to stop work and sum up, and the turn
 * then ends like any other. No event tells of it, so the steps are counted.
 */
export class StepLimits {
  #limits = new Map<string | undefined, number | undefined>();

  learn(agents: { name: string; steps?: number }[]): void {
    this.#limits = new Map(agents.map(({ name, steps }) => [name, steps]));
  }

  /** The end of a turn that OpenCode calls a success. */
  judge(agent: string | undefined, steps: number): TurnEnd {
    const limit = this.#limits.get(agent) ?? Infinity;
    // An agent with one step only ever talks, and is not cut short.
    if (steps < Math.max(limit, 2)) return { outcome: 'completed' };
    return { outcome: 'failed', error: `OpenCode stopped its agent "${agent}" at its limit of ${limit} steps.` };
  }
}
