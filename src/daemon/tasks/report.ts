// What an author or a reviewer says of its work. Neither can land anything.
import { messageOf, NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Principal } from '../../protocol/principal.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, type TaskError } from '../../protocol/task.js';
import { printable } from '../../text/strings.js';
import type { Daemon } from '../daemon.js';
import { CommitRefused } from '../landing/commit.js';
import type { Workplace } from '../landing/workplace.js';
import { entering, type Change } from './board.js';
import { pinWork } from './pins.js';
import { workplaceOf } from './seats.js';
import { backToAuthor, refreshed, stuck } from './setbacks.js';
import { turnOf } from './stations.js';

export async function report(daemon: Daemon, by: Principal, ok: boolean, given: string): Promise<StoredTask> {
  const { board, dispatcher } = daemon.tasks;
  const task = board.ofAgent(by.id);
  if (!task || task.borrowed)
    throw new NexusError(
      'not_possible',
      `${by.label} has no task. Its user lands its work, with "nexus land ${by.label}".`,
    );
  const text = checkedWords(ok, given);
  if (task.reviewer?.id === by.id) judge(daemon, task, ok, text);
  else await dispatcher.exclusively(task, () => (ok ? submit(daemon, task, text) : block(daemon, task, text)));
  return task;
}

export function checkedWords(ok: boolean, given: string): string {
  if (Buffer.byteLength(given) > LIMITS.summaryBytes)
    throw new NexusError(
      'bad_usage',
      `That is over the limit of ${LIMITS.summaryBytes / 1024} KiB. Say it in fewer words.`,
    );
  const text = printable(given).trim();
  if (text === '')
    throw new NexusError('bad_usage', `It is empty. Say ${ok ? 'what you did or found' : 'what is wrong'}.`);
  return text;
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
  const { board } = daemon.tasks;
  // A repeat after a lost answer finds its work done.
  if (hasEnded(task.state) && task.state !== 'cancelled' && task.summary === summary) return;
  checkOpen(task);
  if (task.noCode) return board.move(task, 'answered', { summary, error: null });
  const workplace = await workplaceOf(daemon, task);
  const pinned = await pinWork(workplace as Workplace, { ...task, summary }).catch((error: unknown) =>
    refuse(daemon, task, error),
  );
  checkOpen(task);
  takeSubmitted(daemon, task, { ...pinned, summary, turn: turnOf(daemon, task) }, (change) =>
    board.update(task, change),
  );
}

/** The commit that is being checked or reviewed already keeps its place. */
export function takeSubmitted(
  { tasks }: Daemon,
  task: StoredTask,
  given: Change,
  save: (change: Change) => void,
): void {
  const { commit, summary, turn } = given;
  if (commit === task.commit && (task.state === 'checking' || task.state === 'review')) return save({ summary, turn });
  if (task.state === 'review') tasks.swapped.add(task);
  save(submitted(task, given));
  tasks.holds.lift(task.id);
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
  throw notSubmitted(task.id, error, isUsers ? 'Your user has been told. End your turn.' : undefined);
}

export function notSubmitted(
  id: string,
  error: unknown,
  next = 'Submit again once that is fixed, or call task_blocked.',
): NexusError {
  return new NexusError('not_possible', `${id} was not submitted. ${messageOf(error)}\n${next}`);
}

export function blocked(reason: string): TaskError {
  return { code: 'blocked', message: `Its author cannot go on: ${reason}` };
}

function block(daemon: Daemon, task: StoredTask, reason: string): void {
  checkOpen(task);
  const error = blocked(reason);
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
