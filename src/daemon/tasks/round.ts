// One round of a queue: a batch is merged onto the tip, one task after another, and checked as a whole.
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { greenPrefix } from '../landing/bisect.js';
import type { Ran } from '../landing/check.js';
import { CommitRefused } from '../landing/commit.js';
import type { Candidate, Scratch } from '../landing/scratch.js';
import type { Change } from './board.js';
import { land, publish, type Link } from './finish.js';
import { noTarget, redTip } from './lane-holds.js';
import { backToAuthor, stuck } from './setbacks.js';

export interface Checker {
  /** Undefined if none is set, and then everything passes. */
  command: string | undefined;
  timeout: string;
  /** Makes a new scratch worktree ready, since the user's hooks may need what the set-up installs. */
  prepare(tip: Candidate, signal: AbortSignal): Promise<void>;
  /** Undefined if it did not have to run. */
  run(candidate: Candidate, signal: AbortSignal): Promise<Ran | undefined>;
  isKnownRed(candidate: Candidate): boolean;
  forget(candidate: Candidate): void;
}

interface Queue {
  scratch: Scratch;
  suspects: Set<StoredTask>;
}

/** A task that it does not settle stays in the queue for the next. */
export async function runRound(
  daemon: Daemon,
  { scratch, suspects }: Queue,
  batch: StoredTask[],
  checker: Checker,
  signal: AbortSignal,
): Promise<void> {
  const { board, origins, holds } = daemon.tasks;
  const first = batch[0] as StoredTask;
  const { work } = origins.teamOf(first);
  const { approved } = first;
  const submitted = new Map(batch.map((task) => [task, task.commit]));
  const isCurrent = (task: StoredTask): boolean => task.state === 'checking' && task.commit === submitted.get(task);
  const settle = (task: StoredTask, change: Change): void => void (isCurrent(task) && board.update(task, change));
  const charge = (error: TaskError, more: Change = {}, output?: string): void =>
    settle(first, backToAuthor(first, error, work.attempts, more, output));

  const git = await origins.gitOf(first);
  const found = await git.run('for-each-ref', '--format=%(refname) %(objectname) %(tree)', `refs/heads/${first.into}`);
  const [ref, commit = '', tree = ''] = found.split(/[ \n]/);
  if (ref !== `refs/heads/${first.into}`)
    return batch.forEach((task) => holds.put(task.id, task.id, noTarget(origins, task)));
  const tip = { commit, tree };
  await scratch.open(await origins.variablesOf(first));
  await scratch.moveTo(tip.commit);
  await checker.prepare(tip, signal);

  // On a red tip, only a task that mends it can pass. And each that is published has to pass without the others.
  const singly = checker.isKnownRed(tip) || (approved && work.publish !== undefined);
  const chain: Link[] = [];
  for (const task of singly ? [first] : batch) {
    signal.throwIfAborted();
    const onto = chain.at(-1)?.candidate ?? tip;
    const squash = work.merge === 'squash' || task.rewritten;
    const built = await scratch
      .apply(onto, { ...task, commit: submitted.get(task) ?? '', squash }, { timeout: checker.timeout, signal })
      .catch(refusalOf);
    if ('commit' in built) chain.push({ task, onto: onto.commit, candidate: built });
    // What fails on top of other tasks may not be its fault, so it waits to be first.
    else if (task !== first) await scratch.moveTo(onto.commit);
    else if ('conflicted' in built) {
      const message = `It conflicts with ${task.into} in ${someOf(built.conflicted)}.`;
      return charge({ code: 'conflict', message }, { toMerge: true, conflicted: built.conflicted });
    } else {
      const { by, message } = built;
      if (by === 'hook') return charge({ code: 'commit_failed', message });
      return settle(task, stuck(task, { code: 'landing_failed', message }));
    }
  }

  const runs = new Map<number, Ran | undefined>();
  const green = await greenPrefix(chain.length, async (index) => {
    runs.set(index, await checker.run((chain[index] as Link).candidate, signal));
    return !runs.get(index)?.failure;
  });
  const noted = (task: StoredTask, ran: Ran | undefined): Change => {
    const { command } = checker;
    const earlier = task.check?.state === 'passed' ? task.check.output : '';
    const state = ran?.failure ? 'failed' : 'passed';
    return { check: command === undefined ? null : { command, state, output: ran?.output ?? earlier } };
  };

  if (green === 0) {
    const [red, ofTip] = [runs.get(0), await checker.run(tip, signal)];
    checker.forget((chain[0] as Link).candidate);
    if (ofTip?.failure && isCurrent(first)) {
      settle(first, noted(first, ofTip));
      return holds.put(first.id, first.id, redTip(origins, first, tip.commit, ofTip));
    }
    for (const { id, into } of board.underWay)
      if (into === first.into && ofTip && holds.get(id)?.reason === 'red_tip') holds.lift(id);
    const message = `Merged with ${first.into}, it fails the check: \`${checker.command}\` ${red?.failure}.`;
    return charge({ code: 'check_failed', message }, noted(first, red), red?.output);
  }
  if (chain[green]) suspects.add(chain[green].task);
  const passed = chain.slice(0, green).map((link) => ({ ...link, change: noted(link.task, runs.get(green - 1)) }));
  if (!approved) return passed.forEach(({ task, change }) => settle(task, { ...change, green: true, error: null }));
  // Feedback that has come meanwhile takes a task back, and the rules see that first.
  const mayGo = ({ task }: Link): boolean => isCurrent(task) && daemon.tasks.dispatcher.nextStep(task).do === 'queue';
  if (!passed.every(mayGo) || !passed.every(({ task }) => task.approved)) return;
  if (work.publish === undefined) await land(daemon, { git, into: first.into }, passed);
  else await publish(daemon, scratch, passed[0] as Link, work.publish, work['check-timeout']);
}

function refusalOf(error: unknown): CommitRefused {
  if (error instanceof CommitRefused) return error;
  throw error;
}
