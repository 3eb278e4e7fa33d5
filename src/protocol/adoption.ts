import * as z from 'zod';

export const adoptionRequests = {
  adopt: z.object({ pane: z.string() }),
  adoptable: z.object({}),
};

export interface Adoptable {
  pane: string;
}
