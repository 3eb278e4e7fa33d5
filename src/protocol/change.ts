import * as z from 'zod';

export const changeRequests = {
  set: z.object({ agent: z.string() }),
  handoff: z.object({ agent: z.string() }),
};
