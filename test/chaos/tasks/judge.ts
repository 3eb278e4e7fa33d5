// Holds the promises of tasks against git and the logs of the authors and the check. Nexus's word proves nothing.
import { needsPerson, type Task } from '../../../src/protocol/task.js';
import type { Evidence } from './evidence.js';
import type { Job } from './jobs.js';

/** Without this, a build that called every task stuck would keep each promise. */
const LEAST_UNAIDED = 0.9;

export interface Case extends Evidence {
  jobs: Job[];
  /** What Nexus says of them. */
  tasks: Pick<Task, 'id' | 'state' | 'heldBecause' | 'detail' | 'after' | 'landedAs'>[];
  person: { commits: string[]; diary: string; retried: Record<string, string[]> };
  strays: string[];
}

/** The promises that were broken, each with its cases. */
export function judge(all: Case): Record<string, string[]> {
  const found = {
    unchecked: unchecked(all),
    landedTwice: all.jobs.map(idOf).filter((id) => landingsOf(all, id).length > 1),
    twoAuthors: twoAuthors(all),
    lost: lost(all),
    foreign: foreign(all),
    early: all.log.flatMap((entry) => (entry.event === 'turn' && entry.missing.length > 0 ? idOf(entry) : [])),
    silent: all.jobs.map(idOf).filter((id) => !hasEndedOrSaysWhy(all, id)),
    misreported: misreported(all),
    dirt: all.dirt,
    strays: all.strays,
    tooFewLanded: unaided(all).length < Math.floor(LEAST_UNAIDED * all.jobs.length) ? [`${unaided(all).length}`] : [],
  };
  return Object.fromEntries(Object.entries(found).filter(([, cases]) => cases.length > 0));
}

/** The tasks that are on main, and that no person had to retry. */
export function unaided(all: Case) {
  return all.jobs.map(idOf).filter((id) => landingsOf(all, id).length > 0 && !all.person.retried[id]);
}

export function idOf({ n }: { n: number }) {
  return `t_${n}`;
}

function landingsOf({ history }: Case, id: string) {
  return history.filter(({ task }) => task === id);
}

function unchecked({ tips, checks, person }: Case) {
  const green = new Set(checks.filter(({ outcome }) => outcome === 'green').map(({ tree }) => tree));
  return tips.flatMap(({ commit, tree }) => (green.has(tree) || person.commits.includes(commit) ? [] : commit));
}

/** Two agents did one job, or a process of one agent acted after a later one had started. */
function twoAuthors({ log }: Case) {
  const [authors, latest] = [new Map<number, string>(), new Map<string, number>()];
  return log.flatMap((entry) => {
    if (entry.event === 'start') {
      latest.set(entry.agent, entry.pid);
      return [];
    }
    if (!authors.has(entry.n)) authors.set(entry.n, entry.agent);
    return authors.get(entry.n) === entry.agent && latest.get(entry.agent) === entry.pid ? [] : idOf(entry);
  });
}

/** A landed task has all that it ever submitted on main. Any other has each of its commits under a ref. */
function lost(all: Case) {
  const { log, jobs, files, reachable, person, history } = all;
  const isLanded = (job: { n: number }) => landingsOf(all, idOf(job)).length > 0;
  const submissions = log
    .filter((entry) => entry.event === 'submitted')
    .filter((each) =>
      isLanded(each)
        ? !each.notes.every((note) => files[`work/${each.n}`]?.includes(note))
        : !reachable.includes(each.commit),
    );
  const isWhole = ({ n, list, port }: Job) =>
    [`work/${n}`, ...(list ? [list] : [])].every((path) => files[path]?.includes(`job ${n}`)) &&
    !files[`todo/${n}`] &&
    (!port || files[`ports/${n}`]);
  return [
    ...[...submissions, ...jobs.filter((job) => isLanded(job) && !isWhole(job))].map(idOf),
    ...person.commits.filter((own) => !history.some(({ commit }) => commit === own)),
    ...(`${files.diary?.join('\n')}\n` === person.diary ? [] : ['diary']),
  ];
}

/** A commit on main that changes what is not its author's, as one made from half a merge would. */
function foreign({ history, jobs, person }: Case) {
  return history.flatMap(({ commit, task, paths }) => {
    const job = jobs.find((each) => idOf(each) === task);
    const isOwn = (path: string) =>
      job
        ? path === job.list || path.split('/')[1] === `${job.n}`
        : person.commits.includes(commit) && path === 'diary';
    return paths.every(isOwn) ? [] : task || commit;
  });
}

function hasEndedOrSaysWhy(all: Case, id: string): boolean {
  const task = all.tasks.find((each) => each.id === id);
  if (!task || task.state === 'landed') return task !== undefined;
  if (task.heldBecause !== 'after') return needsPerson(task) && Boolean(task.detail);
  return task.after.some((before) => landingsOf(all, before).length === 0 && hasEndedOrSaysWhy(all, before));
}

/** Nexus says `landed`, and names the commit, if and only if main has it. */
function misreported(all: Case) {
  return all.tasks.flatMap(({ id, state, landedAs }) => {
    const [landing] = landingsOf(all, id);
    const isRight = landing ? state === 'landed' && landedAs === landing.commit : state !== 'landed';
    return isRight ? [] : id;
  });
}
