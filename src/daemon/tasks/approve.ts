// A person's "land": of a task, or of any agent with a worktree.
import { messageOf, NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { labelOf } from '../../protocol/names.js';
import { THE_PERSON } from '../../protocol/principal.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded } from '../../protocol/task.js';
import type { Environment } from '../../system/programs.js';
import { firstLine } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { Workplace } from '../landing/workplace.js';
import { Git } from '../worktrees/git.js';
import { enter } from './add.js';
import { entering, type Change } from './board.js';
import { pinWork, type Pinned } from './pins.js';
import { submitted } from './report.js';
import { agentOf, workOf } from './stations.js';
import { bearingsOf, subjectOf, type Loose } from './subjects.js';

/** All of them go into the queue together, or none does. */
export async function approve(
  daemon: Daemon,
  names: string[],
  env: Environment,
  commit?: string,
): Promise<StoredTask[]> {
  const { board, holds, lanes, dispatcher } = daemon.tasks;
  const subjects = names.map((name) => subjectOf(daemon, name));
  if (commit !== undefined && subjects.length > 1)
    throw new NexusError('bad_usage', '--commit is for one task at a time.');
  for (const subject of subjects) checkLandable(daemon, subject, commit);
  const changes = new Map<StoredTask, () => Change>();
  for (const subject of subjects) {
    const task = 'member' in subject ? await borrow(daemon, subject, env, commit) : subject;
    const pinned =
      task === subject &&
      task.state === 'stuck' &&
      (await dispatcher.exclusively(task, () => repin(daemon, task, commit)));
    const seen = task.commit;
    changes.set(task, () => {
      if (task.intent || hasEnded(task.state)) return {};
      if (task.commit !== seen || task.state === 'working')
        throw new NexusError('not_possible', `${task.id} has changed just now. Look at it again.`);
      return {
        ...(pinned ? submitted(task, pinned) : task.state !== 'checking' && entering(task, 'checking')),
        approved: true,
        autoApproved: false,
      };
    });
  }
  board.updateAll([...changes].map(([task, change]) => [task, change()]));
  holds.forgetSaid();
  for (const task of changes.keys()) {
    if (holds.get(task.id)) lanes.find(task)?.failures.clear();
    holds.lift(task.id);
  }
  return [...changes.keys()];
}

function checkLandable(daemon: Daemon, subject: StoredTask | Loose, commit: string | undefined): void {
  const refuse = (why: string): never => {
    throw new NexusError('not_possible', why);
  };
  const agent = 'member' in subject ? daemon.views.agent(subject.member) : agentOf(daemon, subject.author);
  const takesFiles = 'member' in subject || subject.state === 'stuck';
  if (takesFiles && agent?.reachable && ['busy', 'starting'].includes(agent.state))
    refuse(
      `${labelOf(agent)} is at work, so its files may be half written. Wait with "nexus wait ${labelOf(agent)}", or interrupt it.`,
    );
  if ('member' in subject) return;
  const { id, state, noCode } = subject;
  if (state === 'queued' || state === 'working')
    refuse(`${id} is ${state}, and has no submission to land. Wait with "nexus task wait ${id}".`);
  if (state === 'cancelled') refuse(`${id} was cancelled. Bring it back with "nexus task retry ${id}".`);
  if (noCode) refuse(`${id} is a --no-code task, so it has nothing to land.`);
  if (commit === undefined && daemon.tasks.swapped.delete(subject))
    refuse(
      `The author of ${id} has submitted again since it came to review. Read it with "nexus diff ${id}", then land it.`,
    );
  if (state !== 'stuck') checkCommit(id, subject.commit, commit);
}

function checkCommit(name: string, actual: string | null | undefined, wanted: string | undefined): void {
  const given = wanted?.trim().toLowerCase();
  if (given === undefined || (given.length >= 4 && actual?.startsWith(given))) return;
  throw new NexusError(
    'not_possible',
    `${name} is at ${actual?.slice(0, 7)}, not at ${JSON.stringify(wanted?.slice(0, 40))}. Read it again with "nexus diff ${name}".`,
  );
}

/** A person may take a stuck task's files as they are. */
async function repin(daemon: Daemon, task: StoredTask, commit: string | undefined): Promise<Change> {
  const work = await workOf(daemon, task);
  if (!work && task.commit === null)
    throw new NexusError(
      'not_possible',
      `${task.id} has no work to land. Start it with "nexus task retry ${task.id}".`,
    );
  const pinned = work ? await pinOrExplain(task.id, work.pin()) : { commit: task.commit };
  checkCommit(task.id, pinned.commit, commit);
  return pinned;
}

/** The queue knows only tasks, so an agent's work gets one. A second try uses the same. */
async function borrow(daemon: Daemon, loose: Loose, env: Environment, commit: string | undefined): Promise<StoredTask> {
  const { board, origins } = daemon.tasks;
  const { member, worktree } = loose;
  const { place, into, base } = await bearingsOf(daemon, loose, env);
  const isOpen = (task: StoredTask | undefined): StoredTask | undefined =>
    task && !hasEnded(task.state) ? task : undefined;
  const earlier = isOpen(board.ofAgent(member.id));
  if (earlier?.intent) return earlier;
  const workplace = await Workplace.open(daemon.home, worktree, new Git(place.repository, env));
  const own = base
    ? await workplace.git.list(
        'log',
        '--format=%s',
        '--no-merges',
        '--first-parent',
        '--no-show-signature',
        `${base}..HEAD`,
        '--',
      )
    : [];
  const text = earlier?.text ?? (own.at(-1) || member.lastTurn?.summary || `Land the work of ${member.label}`);
  const summary =
    own.length > 1
      ? own
          .toReversed()
          .map((subject) => `- ${subject}`)
          .join('\n')
      : null;
  const draft = {
    id: member.label,
    mark: newId('m'),
    title: firstLine(text),
    summary,
    into,
    base,
    branch: worktree.branch,
    conflicted: [],
    contested: [],
    borrowed: true,
    ...earlier,
  };
  const pinned = await pinOrExplain(member.label, pinWork(workplace, draft));
  checkCommit(member.label, pinned.commit, commit);
  origins.note(place, origins.teamAt(place), { env, isPersons: true }, () => board.hasOpenIn(place.directory));
  const task = isOpen(board.ofAgent(member.id));
  if (task && !task.intent) board.update(task, submitted(task, pinned));
  const { harness } = member.data;
  const author = {
    id: member.id,
    name: member.label,
    harness,
    taken: true,
    letter: null,
    reminded: false,
    revivals: 0,
  };
  const about = { text, summary, harness, origin: place.directory, into, base, branch: worktree.branch };
  return (
    task ??
    enter(daemon, THE_PERSON, {
      ...about,
      ...pinned,
      mark: draft.mark,
      borrowed: true,
      state: 'checking',
      author,
      agent: member.label,
    })
  );
}

function pinOrExplain(name: string, pinning: Promise<Pinned>): Promise<Pinned> {
  return pinning.catch((error: unknown) => {
    throw new NexusError('not_possible', `The work of ${name} cannot land. ${messageOf(error)}`);
  });
}
