import { NexusError } from '../../protocol/errors.js';
import type { Handlers } from './call.js';

export const forkHandlers: Handlers<'fork'> = {
  fork: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
};
