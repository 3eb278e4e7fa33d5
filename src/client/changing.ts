import type { Agent } from '../protocol/agent.js';
import type { Params } from '../protocol/daemon-api.js';
import { newId } from '../protocol/ids.js';
import type { Calls } from './calls.js';
import { directoryFor } from './far-launch.js';
import type { ChangeWatch } from './options.js';

type Asked = Omit<Params<'set'>, 'mark'> & { harness?: string };

/** A `set`, or with a harness a handoff. It is marked here, so that after a lost daemon the same change goes on. */
export function change(calls: Calls, asked: Asked, watch: ChangeWatch): Promise<Agent> {
  const { harness, agent, cwd } = asked;
  const request = { ...asked, cwd: directoryFor(agent, cwd, calls.caller.env.HOME), mark: newId('m') };
  return harness === undefined
    ? calls.follow('set', request, watch)
    : calls.follow('handoff', { ...request, harness }, watch);
}
