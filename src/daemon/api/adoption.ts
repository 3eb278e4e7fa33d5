import { adoptAgent } from '../launch/adopt.js';
import { listAdoptable } from '../launch/adoptable.js';
import type { Handlers } from './call.js';

export const adoptionHandlers: Handlers<'adopt' | 'adoptable'> = {
  async adopt(request, { daemon, connection: { env, signs, signal }, by, emit }) {
    const onProgress = (notice: string): void => void emit({ notice });
    const member = await adoptAgent(daemon, { by, env, process: signs?.process, signal, onProgress }, request);
    return daemon.views.agent(member);
  },

  adoptable: (_request, { daemon, connection: { env }, by }) => listAdoptable(daemon, { by, env }),
};
