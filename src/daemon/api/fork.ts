import { forkAgent } from '../launch/fork.js';
import { shellOf, type Handlers } from './call.js';
import { watcherFor } from './launch.js';

export const forkHandlers: Handlers<'fork'> = {
  async fork(request, call) {
    const { daemon, by, connection } = call;
    const forker = { by, env: connection.env, shell: shellOf(call), signal: connection.signal };
    return daemon.views.agent(await forkAgent(daemon, forker, request, watcherFor(call)));
  },
};
