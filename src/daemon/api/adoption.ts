import { NexusError } from '../../protocol/errors.js';
import type { Handlers } from './call.js';

export const adoptionHandlers: Handlers<'adopt' | 'adoptable'> = {
  adopt: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
  adoptable: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
};
