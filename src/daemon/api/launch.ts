import { checkRoom } from '../launch/enrol.js';
import { launchAgent } from '../launch/launch.js';
import { planLaunch } from '../launch/plan.js';
import type { Handlers } from './call.js';

export const launchHandlers: Handlers<'launch' | 'checkLaunch'> = {
  async launch(request, { daemon, connection: { env }, by, emit }) {
    const { views } = daemon;
    const member = await launchAgent(daemon, { by, env }, request, {
      onProgress: (notice) => emit({ notice }),
      onHost(launched) {
        const started = views.attachable(launched);
        if (started) emit({ started });
      },
    });
    return views.agent(member);
  },

  async checkLaunch(request, { daemon, connection: { env }, by }) {
    checkRoom(daemon, by, (await planLaunch(daemon, { by, env }, request)).descriptor);
    return null;
  },
};
