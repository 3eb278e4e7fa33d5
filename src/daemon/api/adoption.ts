import { NexusError } from '../../protocol/errors.js';
import { listAdoptable } from '../launch/adoptable.js';
import type { Handlers } from './call.js';

export const adoptionHandlers: Handlers<'adopt' | 'adoptable'> = {
  adopt: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
  adoptable: (_request, { daemon, connection: { env }, by }) => listAdoptable(daemon, { by, env }),
};
