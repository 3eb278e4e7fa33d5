// How often the check runs for tasks that are ready together. These are counts, so each case runs once.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { printTable } from '../measure.js';
import { withProject, WRITE, type Project } from './project.js';

const TASKS = 16;
/** Where in the queue the red task is. */
const CASES = { 'all green': undefined, 'red first': 0, 'red in the middle': TASKS / 2, 'red last': TASKS - 1 };
/** It never ends for the gate, and is red for the task whose file `$HOME/red` names. */
const CHECK = 'test -e gate && exec sleep 600; echo >> "$HOME/runs"; ! test -e "$(cat "$HOME/red")"';

export async function batches() {
  const rows: Record<string, object> = {};
  for (const [name, red] of Object.entries(CASES)) {
    const count = (land: string) =>
      withProject(10, `land = "${land}"\nparallel = ${TASKS + 1}\nattempts = 0\ncheck = '${CHECK}'`, (project) =>
        countRuns(project, red),
      );
    const [auto, review] = await Promise.all([count('auto'), count('review')]);
    rows[name] = {
      auto: auto.total,
      'review: until reviewed': review.first,
      'review: nexus land': review.total - review.first,
      'review: in all': review.total,
    };
  }
  printTable(`Runs of the check for ${TASKS} tasks that are ready together`, rows);
}

async function countRuns(project: Project, red: number | undefined) {
  const { nexus, world, tool } = project;
  const log = world.write(join(world.home, 'runs'), '');
  const runs = () => readFileSync(log).length;

  // The check of one more task holds the queue until all have been submitted, and then that task is cancelled.
  const gate = await project.add(`Gate\n[[shell touch gate]] ${WRITE}`);
  await project.reported([gate.id], 'checking');
  const ids: string[] = [];
  while (ids.length < TASKS) ids.push((await project.add(`Task ${ids.length}\n${WRITE}`)).id);
  await project.reported(ids, 'checking');
  for (const id of ids) await nexus.wait(id);
  const queue = (await nexus.tasks()).slice(1).sort((one, other) => one.since.localeCompare(other.since));
  const culprit = red === undefined ? undefined : queue[red]!.id;
  const added = culprit && (await nexus.diff(culprit, { stat: true })).files[0]!.path;
  world.write(join(world.home, 'red'), added ?? '');
  await nexus.cancelTask(gate.id);

  const inReview = (await nexus.waitTasks(ids)).filter(({ state }) => state === 'review').map(({ id }) => id);
  const first = runs();
  if (inReview.length > 0) await tool.time(['land', ...inReview]);
  for (const { id, state } of await nexus.waitTasks(ids))
    if (state !== (id === culprit ? 'stuck' : 'landed')) throw new Error(`${id} ended as ${state}.`);
  return { first, total: runs() };
}
