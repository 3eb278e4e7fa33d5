// What tasks cost: beside bare git, in runs of the check, at a hundred times the number, and at rest.
import { batches } from './tasks/batches.js';
import { overhead } from './tasks/overhead.js';
import { rest } from './tasks/rest.js';
import { scale } from './tasks/scale.js';

export const TASK_PARTS = {
  'task-overhead': overhead,
  'task-batches': batches,
  'task-scale': scale,
  'task-rest': rest,
};

export async function tasks() {
  for (const part of Object.values(TASK_PARTS)) await part();
}
