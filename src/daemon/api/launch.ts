import { checkRoom } from '../launch/enrol.js';
import { launchAgent, type LaunchWatcher } from '../launch/launch.js';
import { planLaunch } from '../launch/plan.js';
import type { Call, Handlers } from './call.js';

export const launchHandlers: Handlers<'launch' | 'checkLaunch'> = {
  async launch(request, { daemon, connection: { env }, by, emit }) {
    return daemon.views.agent(await launchAgent(daemon, { by, env }, request, watcherFor({ daemon, emit })));
  },

  async checkLaunch(request, { daemon, connection: { env }, by }) {
    checkRoom(daemon, by, (await planLaunch(daemon, { by, env }, request)).descriptor);
    return null;
  },
};

/** Tells the client how its launch goes. */
export function watcherFor({ daemon, emit }: Pick<Call<'launch'>, 'daemon' | 'emit'>): LaunchWatcher {
  return {
    onProgress: (notice) => emit({ notice }),
    onHost(launched) {
      const started = daemon.views.attachable(launched);
      if (started) emit({ started });
    },
  };
}
