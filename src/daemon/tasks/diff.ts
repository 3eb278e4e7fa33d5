import { existsSync } from 'node:fs';
import { codeOf, NexusError } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { Diff } from '../../protocol/task.js';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import type { Daemon } from '../daemon.js';
import { filesChanged, flaggedAmong, patchOf } from '../landing/changes.js';
import { forkPoint, tipOf } from '../landing/fork.js';
import { Workplace } from '../landing/workplace.js';
import { Git } from '../worktrees/git.js';
import { workOf } from './stations.js';
import { bearingsOf, subjectOf, type Loose } from './subjects.js';

/** A submission is here already, and is not kept waiting by a link that may have gone silent. */
const LATER_WORK_MS = 3000;

type Range = Pick<Diff, 'from' | 'to' | 'commit' | 'hasLaterWork'> & { git: Git };

/** It shows what `land` would land: the submission if one stands, and otherwise the files as they are. */
export async function diffOf(daemon: Daemon, name: string, env: Environment, stat: boolean): Promise<Diff> {
  const subject = subjectOf(daemon, name);
  const { git, ...range } = await ('member' in subject ? ofAgent(daemon, subject, env) : ofTask(daemon, subject));
  const { from, to } = range;
  if (!('member' in subject)) daemon.tasks.swapped.delete(subject);
  const [files, patch] = await Promise.all([filesChanged(git, from, to), stat ? '' : patchOf(git, from, to)]);
  return {
    machine: null,
    repository: git.cwd,
    ...range,
    files,
    flagged: flaggedAmong(files.map(({ path }) => path)),
    patch,
  };
}

async function ofAgent(daemon: Daemon, loose: Loose, env: Environment): Promise<Range> {
  const { place, into, base } = await bearingsOf(daemon, loose, env);
  const git = new Git(place.repository, env);
  const to = await (await Workplace.open(daemon.home, loose.worktree, git)).snapshot();
  return { git, from: await forkPoint(git, to, await tipOf(git, into), base), to, commit: null, hasLaterWork: false };
}

async function ofTask(daemon: Daemon, task: StoredTask): Promise<Range> {
  const { origins } = daemon.tasks;
  const { id, state, commit, base, landedAs, branch, into } = task;
  const { repository, common } = origins.of(task);
  const git = (await origins.gitOf(task)).in(existsSync(repository) ? repository : common);
  if (landedAs && base) return { git, from: base, to: landedAs, commit, hasLaterWork: false };
  const stands = commit !== null && ['checking', 'review', 'published'].includes(state);
  const snapshot = workOf(daemon, task).then((work) => work?.snapshot());
  // What is committed can be shown without the worktree.
  const now = await (stands && task.machine ? within(LATER_WORK_MS, snapshot) : snapshot).catch((error: unknown) => {
    if (codeOf(error) === 'unreachable' && commit === null) throw error;
    return undefined;
  });
  const to = (stands && commit) || now || (branch && (await tipOf(git, branch))) || commit;
  if (!to) throw new NexusError('not_possible', `${id} is ${state}, and has no work to show.`);
  const from = await forkPoint(git, to, await tipOf(git, into), base);
  return {
    git,
    from,
    to,
    commit: to === commit ? commit : null,
    hasLaterWork: stands && now !== undefined && now !== to,
  };
}
