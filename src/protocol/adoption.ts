import * as z from 'zod';
import { launchCall, requestShape } from './launch-schemas.js';

const { project, role, acceptFrom, onLimit, sleepAfter, budget, dailyBudget } = requestShape();

export const adoptionRequests = {
  adopt: z.object({ project, role, acceptFrom, onLimit, sleepAfter, budget, dailyBudget }).extend({
    pane: z.string().min(1, 'It is empty, so name a pane that "nexus adopt" lists'),
    name: z.string(),
    id: launchCall.id,
  }),
  adoptable: z.object({}),
};

/** A vendor's TUI that was started by hand. */
export interface Adoptable {
  /** The id of its tmux pane, such as `%3`. */
  pane: string;
  /** The same pane as `session:window.pane`. */
  position: string;
  harness: string;
  pid: number;
  cwd: string;
  /** The harness's own arguments. */
  argv: string[];
  /** Its conversation. Null if nothing has been said in it, or if that is in doubt. */
  resumeId: string | null;
  /** What an adoption would wait for, such as "a turn" or "a draft". */
  busyWith: string | null;
  /** Why it cannot be adopted as it is. */
  refusal: string | null;
}
