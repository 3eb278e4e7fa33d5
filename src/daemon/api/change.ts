import { NexusError } from '../../protocol/errors.js';
import type { Handlers } from './call.js';

export const changeHandlers: Handlers<'set' | 'handoff'> = {
  set: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
  handoff: () => Promise.reject(new NexusError('not_possible', 'This is not built yet.')),
};
