import type { Agent } from '../protocol/agent.js';
import type { Attachable, ItemOf, Params } from '../protocol/daemon-api.js';
import { newId } from '../protocol/ids.js';
import type { Calls } from './calls.js';
import { directoryFor } from './far-launch.js';
import type { LaunchWatch } from './options.js';

export type StartWatch = LaunchWatch & { onHost?: (place: Attachable) => void };

/** The id is picked here, so that after a lost daemon the same launch goes on, and no second one begins. */
export function launch(calls: Calls, request: Params<'launch'>, watch: StartWatch): Promise<Agent> {
  const { id = newId('s') } = request;
  return calls.follow('launch', (_, last) => ({ ...request, id, saved: last !== undefined }), relayTo(watch));
}

/** A notice may come before a fork is saved, as it waits for its parent. */
export function fork(calls: Calls, request: Params<'fork'>, watch: StartWatch): Promise<Agent> {
  const id = newId('s');
  const cwd = directoryFor(request.agent, request.cwd, calls.caller.env.HOME);
  return calls.follow(
    'fork',
    (_, last) => ({ ...request, cwd, id, saved: last !== undefined && 'started' in last }),
    relayTo(watch),
  );
}

function relayTo({ onProgress, onHost }: StartWatch): LaunchWatch & { onItem: (item: ItemOf<'launch'>) => void } {
  return { onProgress, onItem: (item) => 'started' in item && onHost?.(item.started) };
}
