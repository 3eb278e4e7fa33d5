// What a person does to a task.
import type { Request } from '../../protocol/daemon-api.js';
import { explainBudget } from '../../text/budgets.js';
import { codeOf, NexusError } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded } from '../../protocol/task.js';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import type { Daemon } from '../daemon.js';
import { tipOf } from '../landing/fork.js';
import { targetOf } from './add.js';
import { deskOf, entering, type Change } from './board.js';
import { checkedHarness } from './harness.js';
import { goOn } from './letters.js';
import { refreshed, withLetter } from './setbacks.js';
import { dismiss, sightOf, stationOf } from './stations.js';

const CANCEL_MS = 15_000;
/** After these, the submission is as good as it was. */
const OF_THE_LANDING = ['publish_failed', 'landing_failed'];

/** It resolves once its agents have gone. */
export async function cancel(daemon: Daemon, by: Principal, task: StoredTask): Promise<void> {
  const { board, dispatcher } = daemon.tasks;
  const { id, state, addedBy } = task;
  if (by.kind !== 'person' && by.id !== addedBy.id)
    throw new NexusError('forbidden', `${id} is not ${by.label}'s to cancel. Ask your user.`);
  if (state === 'cancelled') return;
  checkChangeable(task, 'cancelled');
  board.move(task, 'cancelled', { approved: false, error: null, ...(by.id === addedBy.id && { news: null }) });
  // A launch may be in a set-up that takes minutes.
  for (const seat of task.borrowed ? [] : [task.author, task.reviewer])
    if (seat) await stationOf(seat).act(daemon, task, seat, 'stop').catch(unlessUnreachable);
  // So may a hook, and the rules finish the rest after that.
  await within(CANCEL_MS, dispatcher.settled(task));
}

/** Gives it a full share of attempts, and lets it go on from where it is. */
export async function retry(
  daemon: Daemon,
  task: StoredTask,
  { harness, budget }: Pick<Request<'retryTask'>, 'harness' | 'budget'>,
  env: Environment,
): Promise<void> {
  const { board, dispatcher, origins, holds, lanes } = daemon.tasks;
  const origin = origins.of(task);
  const team = origins.teamOf(task);
  if (task.borrowed && harness !== undefined)
    throw new NexusError('not_possible', `${task.id} is the work of ${task.agent}, and can have no other author.`);
  if (task.borrowed && task.state !== 'checking')
    throw new NexusError(
      'not_possible',
      `${task.id} is the work of ${task.agent}. Try again with "nexus land ${task.agent}".`,
    );
  const wanted =
    harness === undefined ? task.harness : await checkedHarness(daemon, { harness, on: task.on }, team, origin, env);
  changeBudget(daemon, task, budget);
  const git = await origins.gitOf(task);
  const into = (await tipOf(git, task.into)) ? task.into : await targetOf(git.in(origin.repository), team.work.into);
  const isHeld = dispatcher.holdOf(task) !== undefined;
  lanes.find(task)?.failures.clear();
  holds.forgetSaid();
  daemon.tasks.lacks.forget();
  for (const key of [task.id, deskOf(task), task.origin]) holds.lift(key);
  if (task.intent && isHeld) return;

  await dispatcher.exclusively(task, async () => {
    if (task.state !== 'cancelled') checkChangeable(task, 'retried');
    const { condition } = sightOf(daemon, task.author);
    const isReassigned = harness !== undefined || task.state === 'cancelled' || condition === 'absent';
    const staysChecking = task.state === 'checking' && harness === undefined;
    // An approval was for the branch that it named.
    const change = {
      into,
      harness: wanted,
      attempts: 0,
      overCap: false,
      ...(into !== task.into && { approved: false, green: false }),
    };
    if (staysChecking || task.state === 'queued') return board.update(task, change);
    if (task.state === 'review' && harness === undefined)
      return board.move(task, 'checking', { ...change, green: false });
    const { author } = task;
    if (!isReassigned) {
      // All that it would do is lift a stop over there, which is not remembered for later.
      if (condition === 'unreachable' && task.state === 'working' && budget === undefined && !isHeld)
        throw outOfReach(task);
      if (author) await stationOf(author).act(daemon, task, author, 'resume');
      return board.update(task, { ...change, ...goingOn(daemon, task) });
    }
    if (condition === 'unreachable') throw outOfReach(task);
    board.update(task, { approved: false });
    if (author) await dismiss(daemon, task, author, 'worktree');
    checkChangeable({ ...task, state: 'queued' }, 'retried');
    const ended = board.awaitedBy(task).flatMap(({ id, state }) => (hasEnded(state) ? id : []));
    board.move(task, 'queued', {
      ...change,
      author: null,
      machine: null,
      toMerge: false,
      green: false,
      waived: [...task.waived, ...ended],
    });
    for (const next of board.dependentsOf(task, 'stuck'))
      if (next.error?.code === 'dependency') board.move(next, 'queued', { error: null });
  });
}

/** Throws, having changed nothing, if its author would only be stopped again. */
function changeBudget(daemon: Daemon, task: StoredTask, budget: Request<'retryTask'>['budget']): void {
  const { tasks } = daemon;
  const needsAuthor = task.state === 'stuck' || task.state === 'cancelled';
  const spent = tasks
    .budgetsOf({ ...task, budget: budget ?? task.budget })
    .find(({ of, reached }) => of === 'task' && reached);
  if (spent && needsAuthor && !OF_THE_LANDING.includes(task.error?.code ?? ''))
    throw new NexusError('over_limit', explainBudget(spent, undefined));
  if (budget !== undefined) tasks.board.update(task, { budget });
  // The team file may have raised one.
  daemon.reconsider();
}

function goingOn(daemon: Daemon, task: StoredTask): Change {
  const { author, error, state } = task;
  if (!author) return {};
  if (state === 'stuck' && OF_THE_LANDING.includes(error?.code ?? ''))
    return entering(task, 'checking', { error: null });
  if (state === 'working' && ['busy', 'unreachable', 'unheard'].includes(sightOf(daemon, author).condition)) return {};
  const why = `Your user asks you to try again.${error ? ` What stopped you was this: ${error.message}\n` : ''}`;
  const seat = author.letter?.sent === false ? author : withLetter(author, goOn(task, 'author', why));
  return entering(task, 'working', { author: refreshed(seat), error: null });
}

/** The rules let its author go once the link is back. */
function unlessUnreachable(error: unknown): void {
  if (codeOf(error) !== 'unreachable') throw error;
}

function outOfReach({ id, machine }: StoredTask): NexusError {
  return new NexusError(
    'unreachable',
    `The author of ${id} has its files on ${machine?.name}, which cannot be reached. Try again when the link is back, or give them up with "nexus machine rm ${machine?.name} --force".`,
  );
}

function checkChangeable({ id, state, intent }: StoredTask, what: string): void {
  if (intent || hasEnded(state))
    throw new NexusError('not_possible', `${id} is ${intent ? 'landing just now' : state}, and cannot be ${what}.`);
}
