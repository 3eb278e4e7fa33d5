import { setMaxListeners } from 'node:events';
import type { Agent, Waited } from '../protocol/agent.js';
import { NexusError } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { someOf } from '../text/words.js';
import type { Calls } from './calls.js';
import type { WaitOptions } from './options.js';
import { TimeLimit } from './time-limit.js';

type Wait = Promise<Agent & Waited>;

/** Waits for each agent side by side, under one time limit. Those that `gather` does not need are given up. */
export async function waitFor<T>(
  calls: Calls,
  agents: string[],
  { until, strict, ...patience }: WaitOptions,
  gather: (waits: Wait[]) => Promise<T>,
): Promise<T> {
  const limit = new TimeLimit(patience);
  const over = new AbortController();
  const signal = AbortSignal.any([limit.signal, over.signal]);
  setMaxListeners(0, signal);
  const late = new Map(agents.map((agent) => [agent, agent]));
  const unheard = new Set(agents);
  // Even with no time to wait, each agent gets its say.
  const heardOf = (agent: string): void => {
    if (unheard.delete(agent) && unheard.size === 0 && late.size > 0)
      limit.start(() => notYet([...late.values()], until));
  };
  const waits = agents.map(async (agent) => {
    const onItem = (found: Agent): void => {
      late.set(agent, labelOf(found));
      heardOf(agent);
    };
    const found = await calls.follow('waitFor', { agent, until, strict }, { signal, onItem });
    late.delete(agent);
    heardOf(agent);
    return found;
  });
  return gather(waits).finally(() => {
    limit.stop();
    over.abort();
  });
}

export async function first(waits: Wait[]): Wait {
  if (waits.length === 0) throw new NexusError('bad_usage', 'Name at least one agent to wait for.');
  return Promise.race(waits);
}

function notYet(labels: string[], until = 'idle'): string {
  const [verb, look] = labels.length === 1 ? ['is', `show ${labels[0]}`] : ['are', 'members'];
  return `${someOf(labels)} ${verb} not ${until} yet. See why with "nexus ${look}".`;
}
