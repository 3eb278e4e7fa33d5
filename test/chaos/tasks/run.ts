import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { needsPerson, type Task } from '../../../src/protocol/task.js';
import type { World } from '../../support/world.js';
import { strays } from '../processes.js';
import { randomNumbers } from '../random.js';
import { gather } from './evidence.js';
import { planJobs, type Job } from './jobs.js';
import { idOf, judge, unaided, type Case } from './judge.js';
import { Killer } from './killer.js';
import { Person } from './person.js';
import { makeProject, PARALLEL, type Project } from './project.js';

export interface Plan {
  seed: number;
  faults: number;
  tasks: number;
}

const LOOK_MS = 250;
/** Tasks are added as others land, so that kills fall into the adding too. */
const MOST_OPEN = 2 * PARALLEL;
const TASKS_FOR_A_COMMIT = 5;
/** The longest gap between strikes, if the kills are just one behind the landings. */
const GAP_MS = 3000;
/** What has not moved for this long is left for the judge. */
const STALL_MS = 60_000;
const REMOVAL_MS = 15_000;

/** Lands tasks while processes are killed. */
export async function runTaskChaos(
  world: World,
  plan: Plan,
  progress: (text: string) => void = () => {},
  signal?: AbortSignal,
) {
  const jobs = planJobs(plan.tasks, randomNumbers(plan.seed));
  const project = await makeProject(world, jobs);
  const [start = ''] = await project.git('rev-parse', 'main');
  const nexus = await world.client();
  const person = new Person(nexus, project);
  const killer = new Killer(world, project.realGit, randomNumbers(plan.seed + 1), plan.faults);
  const pace = randomNumbers(plan.seed + 2);
  let [added, landed, isOver] = [0, 0, false];

  async function add(job: Job) {
    const text = `Job ${job.n}\nJOB ${Buffer.from(JSON.stringify(job)).toString('base64url')}`;
    await nexus.addTask(text, { cwd: world.project, key: idOf(job), after: job.after.map((n) => idOf({ n })) });
  }
  async function look() {
    const open = await nexus.tasks();
    const before = landed;
    landed = added - open.length;
    const hasPassed = (step: number) => Math.floor(landed / step) > Math.floor(before / step);
    if (hasPassed(10)) progress(`${landed} tasks landed, ${killer.total} kills`);
    // Not just after a landing, where it could never meet one.
    if (pace() < (landed - person.commits.length * TASKS_FOR_A_COMMIT) / 10) await person.work();
    for (const task of open) await person.attend(task);
    const isLive = (task: Task) => (needsPerson(task) ? person.willHelp(task) : task.heldBecause !== 'after');
    const live = open.filter(isLive).length;
    const next = jobs.slice(added, added + Math.max(MOST_OPEN - live, 0));
    for (const job of next) await add(job).then(() => added++);
    return { isDone: live + next.length === 0, states: open.map(({ id, state }) => id + state).join() };
  }
  async function follow() {
    for (let [last, movedAt] = ['', performance.now()]; performance.now() - movedAt < STALL_MS; await delay(LOOK_MS)) {
      signal?.throwIfAborted();
      // A request fails if its git is killed, or one daemon after another.
      const { isDone, states } = await look().catch(() => ({ isDone: false, states: last }));
      if (isDone) return;
      if (states !== last) [last, movedAt] = [states, performance.now()];
    }
  }
  // The kills keep a little ahead of the landings, so that they fall in the midst of work from first to last.
  async function strike() {
    while (!isOver && killer.total < plan.faults) {
      const behind = (plan.faults * (landed + Math.min(landed + 1, PARALLEL + 1))) / plan.tasks - killer.total;
      await delay(behind > 0 ? (pace() * GAP_MS) / Math.max(behind, 1) : LOOK_MS);
      if (behind > 0) await killer.strike();
    }
  }

  try {
    await Promise.all([follow().finally(() => (isOver = true)), strike()]);
  } finally {
    await killer.close();
  }
  await person.commit();
  const tasks = await nexus.tasks({ all: true });
  await untilTidy(world, project, tasks);
  // The authors of landed tasks have to go by themselves.
  for (const { agent, state } of tasks) if (agent && state !== 'landed') await nexus.stop(agent).catch(() => {});
  const left = (await strays(world)).map(({ args }) => args);
  const all: Case = { ...(await gather(world, project, start)), jobs, tasks, person, strays: left };
  const count = (outcome: string) => all.checks.filter((check) => check.outcome === outcome).length;
  const noting = (note: string) => Object.values(all.files).filter((lines) => lines.includes(note)).length;
  const figures = {
    kills: killer.total,
    killed: Object.fromEntries(Object.entries(killer.counts).sort()),
    landed: all.history.filter(({ task }) => task).length,
    landedUnaided: unaided(all).length,
    retried: person.retried,
    notLanded: tasks.flatMap(({ id, state, detail }) => (state === 'landed' ? [] : `${id} is ${state}: ${detail}`)),
    dependent: jobs.filter(({ after }) => after.length > 0).length,
    mended: { conflicts: noting('resolved'), redAlone: noting('mended'), redTogether: noting('moved') },
    checks: { green: count('green'), red: count('red') },
    person: { landed: person.reviewed.size, commits: person.commits.length },
    tips: new Set(all.tips.map(({ commit }) => commit)).size,
    keptWorktrees: (await nexus.worktrees()).map(
      ({ name, keptBecause }) => `${name}: ${keptBecause ?? 'a prune removes it'}`,
    ),
    keptBranches: (await project.git('branch', '--list', 'nexus/*')).length,
  };
  return { figures, violations: judge(all) };
}

/** The worktrees of landed tasks go one at a time, and the refs that pin their submissions go last. */
async function untilTidy(world: World, { git }: Project, tasks: Task[]) {
  const landed = tasks.filter(({ state }) => state === 'landed');
  const pins = landed.map(({ id }) => `refs/nexus/tasks/${id}-*/*`);
  const count = async () =>
    Math.max(readdirSync(join(world.nexusHome, 'worktrees')).length - (tasks.length - landed.length), 0) +
    (pins.length > 0 ? (await git('for-each-ref', ...pins)).length : 0);
  for (let [last, at] = [await count(), performance.now()]; last > 0 && performance.now() - at < REMOVAL_MS;) {
    await delay(LOOK_MS);
    const now = await count();
    if (now < last) [last, at] = [now, performance.now()];
  }
}
