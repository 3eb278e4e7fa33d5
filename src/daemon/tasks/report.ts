// What an author or a reviewer says of its work. Neither can land anything.
import { messageOf, NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Principal } from '../../protocol/principal.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded } from '../../protocol/task.js';
import { printable } from '../../text/strings.js';
import type { Daemon } from '../daemon.js';
import { flaggedAmong, pathsChanged } from '../landing/changes.js';
import { CommitRefused, type Wording } from '../landing/commit.js';
import { checkChanges } from '../landing/fitness.js';
import { forkPoint, tipOf } from '../landing/fork.js';
import type { Workplace } from '../landing/workplace.js';
import { despiteKills } from '../worktrees/git.js';
import { entering, type Change } from './board.js';
import { turnOf } from './condition.js';
import { pin } from './pins.js';
import { workplaceOf } from './seats.js';
import { backToAuthor, refreshed, stuck } from './setbacks.js';

type Pinnable = Wording &
  Pick<StoredTask, 'mark' | 'branch' | 'into' | 'borrowed' | 'base' | 'conflicted' | 'contested'>;

export async function report(daemon: Daemon, by: Principal, ok: boolean, given: string): Promise<StoredTask> {
  const { board, dispatcher } = daemon.tasks;
  const task = board.ofAgent(by.id);
  if (!task || task.borrowed)
    throw new NexusError(
      'not_possible',
      `${by.label} has no task. Its user lands its work, with "nexus land ${by.label}".`,
    );
  if (Buffer.byteLength(given) > LIMITS.summaryBytes)
    throw new NexusError(
      'bad_usage',
      `That is over the limit of ${LIMITS.summaryBytes / 1024} KiB. Say it in fewer words.`,
    );
  const text = printable(given).trim();
  if (text === '')
    throw new NexusError('bad_usage', `It is empty. Say ${ok ? 'what you did or found' : 'what is wrong'}.`);
  if (task.reviewer?.id === by.id) judge(daemon, task, ok, text);
  else await dispatcher.exclusively(task, () => (ok ? submit(daemon, task, text) : block(daemon, task, text)));
  return task;
}

/** Commits what is uncommitted, and keeps that commit under a ref. Throws if there is nothing fit to land. */
export function pinWork(
  workplace: Workplace,
  task: Pinnable,
): Promise<Pick<StoredTask, 'commit' | 'base' | 'flagged'>> {
  const { git } = workplace;
  return despiteKills(async () => {
    const commit = await workplace.commitAll(task, task.conflicted, task);
    // An author that has merged the target by itself starts from there now.
    const base = await forkPoint(git, commit, await tipOf(git, task.into), task.base);
    const paths = await pathsChanged(git, base, commit);
    if (paths.length === 0)
      throw new NexusError('not_possible', `It changes nothing on ${task.into}, so there is nothing to land.`);
    await checkChanges(git, base, commit);
    await pin(git, task, commit);
    return { commit, base, flagged: [...new Set([...flaggedAmong(paths), ...task.contested])] };
  });
}

/** A new submission, of which nothing is known yet. */
export function submitted(task: StoredTask, pinned: Change): Change {
  const { author, verdict } = task;
  const isKept = pinned.commit === task.commit && verdict?.approved === true;
  const letter = author?.letter ? { ...author.letter, sent: true } : null;
  return entering(task, 'checking', {
    ...pinned,
    author: author && { ...refreshed(author), letter },
    verdict: isKept ? verdict : null,
    green: false,
    approved: false,
    toMerge: false,
    conflicted: [],
    check: null,
    error: null,
  });
}

async function submit(daemon: Daemon, task: StoredTask, summary: string): Promise<void> {
  const { board, holds } = daemon.tasks;
  // A repeat after a lost answer finds its work done.
  if (hasEnded(task.state) && task.state !== 'cancelled' && task.summary === summary) return;
  checkOpen(task);
  if (task.noCode) return board.move(task, 'answered', { summary, error: null });
  const workplace = await workplaceOf(daemon, task);
  const pinned = await pinWork(workplace as Workplace, { ...task, summary }).catch((error: unknown) =>
    refuse(daemon, task, error),
  );
  checkOpen(task);
  if (pinned.commit === task.commit && (task.state === 'checking' || task.state === 'review'))
    return board.update(task, { summary, turn: turnOf(daemon, task) });
  if (task.state === 'review') daemon.tasks.swapped.add(task);
  board.update(task, submitted(task, { ...pinned, summary, turn: turnOf(daemon, task) }));
  holds.lift(task.id);
}

function refuse(daemon: Daemon, task: StoredTask, error: unknown): never {
  const { board } = daemon.tasks;
  const message = messageOf(error);
  const isUsers = error instanceof CommitRefused && error.by !== 'hook';
  if (task.state === 'working') {
    const turn = turnOf(daemon, task);
    board.update(
      task,
      isUsers ? stuck(task, { code: 'commit_failed', message }, { turn }) : { error: { code: 'refused', message } },
    );
  }
  const next = isUsers
    ? 'Your user has been told. End your turn.'
    : 'Submit again once that is mended, or call task_blocked.';
  throw new NexusError('not_possible', `${task.id} was not submitted. ${message}\n${next}`);
}

function block(daemon: Daemon, task: StoredTask, reason: string): void {
  checkOpen(task);
  const error = { code: 'blocked', message: `Its author cannot go on: ${reason}` };
  if (task.error?.message !== error.message)
    daemon.tasks.board.update(task, stuck(task, error, { turn: turnOf(daemon, task) }));
}

/** Once the attempts are used up, the two agents disagree, and a person decides. */
function judge({ tasks: { board, origins } }: Daemon, task: StoredTask, approved: boolean, text: string): void {
  if (task.verdict?.text === text) return;
  if (task.state !== 'checking' || !task.green || task.verdict || task.intent)
    throw new NexusError('not_possible', `${task.id} needs no verdict now. End your turn.`);
  const verdict = { harness: task.reviewer?.harness ?? '', approved, text };
  const { attempts } = origins.teamOf(task).work;
  if (approved || task.attempts >= attempts) return board.update(task, { verdict });
  const error = { code: 'changes_asked', message: `Its reviewer asks for changes: ${text}` };
  board.update(task, backToAuthor(task, error, attempts, { verdict }));
}

function checkOpen({ id, state, intent }: StoredTask): void {
  if (intent || hasEnded(state))
    throw new NexusError(
      'not_possible',
      `${id} is ${intent ? 'landing' : state} already, and takes no more work. End your turn.`,
    );
}
