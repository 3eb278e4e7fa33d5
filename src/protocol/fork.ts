import * as z from 'zod';

export const forkRequests = {
  fork: z.object({ agent: z.string() }),
};
