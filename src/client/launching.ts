import type { Agent } from '../protocol/agent.js';
import type { Attachable, Params } from '../protocol/daemon-api.js';
import { newId } from '../protocol/ids.js';
import type { Calls } from './calls.js';
import type { LaunchWatch } from './options.js';

/** The id is picked here, so that after a lost daemon the same launch goes on, and no second one begins. */
export function launch(
  calls: Calls,
  request: Params<'launch'>,
  { onProgress, onHost }: LaunchWatch & { onHost?: (place: Attachable) => void },
): Promise<Agent> {
  const { id = newId('s') } = request;
  return calls.follow('launch', (_, last) => ({ ...request, id, saved: last !== undefined }), {
    onItem: (item) => ('notice' in item ? onProgress?.(item.notice) : onHost?.(item.started)),
  });
}
