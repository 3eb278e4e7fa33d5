import * as z from 'zod';
import { launchCall, requestShape } from './launch-schemas.js';

export const forkRequests = {
  /** What is left out is as the parent has it. A fork is on its parent's machine, and starts from its commit. */
  fork: z
    .object({ ...requestShape(), ...launchCall })
    .omit({ on: true, base: true })
    .extend({ agent: z.string(), name: z.string(), argv: z.array(z.string()).optional() }),
};
