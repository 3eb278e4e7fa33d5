// The ways in which an agent begins.
import { adoptAgent } from '../launch/adopt.js';
import { listAdoptable } from '../launch/adoptable.js';
import { checkRoom } from '../launch/enrol.js';
import { forkAgent } from '../launch/fork.js';
import { launchAgent, type LaunchWatcher } from '../launch/launch.js';
import { planLaunch } from '../launch/plan.js';
import { shellOf, type Call, type Handlers } from './call.js';

export const launchHandlers: Handlers<'launch' | 'checkLaunch' | 'fork' | 'adopt' | 'adoptable'> = {
  async launch(request, { daemon, connection: { env }, by, emit }) {
    return daemon.views.agent(await launchAgent(daemon, { by, env }, request, watcherFor({ daemon, emit })));
  },

  async checkLaunch(request, { daemon, connection: { env }, by }) {
    checkRoom(daemon, by, (await planLaunch(daemon, { by, env }, request)).descriptor);
    return null;
  },

  async fork(request, call) {
    const { daemon, by, connection } = call;
    const forker = { by, env: connection.env, shell: shellOf(call), signal: connection.signal };
    return daemon.views.agent(await forkAgent(daemon, forker, request, watcherFor(call)));
  },

  async adopt(request, { daemon, connection: { env, signs, signal }, by, emit }) {
    const onProgress = (notice: string): void => void emit({ notice });
    const member = await adoptAgent(daemon, { by, env, process: signs?.process, signal, onProgress }, request);
    return daemon.views.agent(member);
  },

  adoptable: (_request, { daemon, connection: { env }, by }) => listAdoptable(daemon, { by, env }),
};

/** Tells the client how its launch goes. */
function watcherFor({ daemon, emit }: Pick<Call<'launch'>, 'daemon' | 'emit'>): LaunchWatcher {
  return {
    onProgress: (notice) => emit({ notice }),
    onHost(launched) {
      const started = daemon.views.attachable(launched);
      if (started) emit({ started });
    },
  };
}
