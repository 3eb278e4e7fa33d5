// Does what the rules have decided.
import { codeOf, messageOf } from '../../protocol/errors.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { parallelOn } from '../../protocol/work.js';
import { explainBudget } from '../../text/budgets.js';
import { sentence } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { mergeableTip, tipOf } from '../landing/fork.js';
import { GitError, isKill } from '../worktrees/git.js';
import { deskOf } from './board.js';
import { collect } from './far/collect.js';
import { Lacking } from './lacks.js';
import { noTarget } from './lane-holds.js';
import { afterMerge, goOn, newsForAdder, paragraphs, reminder } from './letters.js';
import { dropPins } from './pins.js';
import { ableMachines, placeOf } from './placement.js';
import { MOST_REVIVALS, type Role, type Step } from './rules.js';
import { NoTarget } from './seats.js';
import { newSeat, reopened, stuck, withLetter } from './setbacks.js';
import { dismiss, sightOf, stationOf, turnOf, workOf } from './stations.js';

type Slow = () => Promise<void>;

/** A step that takes time is returned, for the caller to run. A person may change the task meanwhile. */
export function perform(daemon: Daemon, task: StoredTask, step: Step): Slow | void {
  const { board, dispatcher, origins } = daemon.tasks;
  if ('role' in step) return withSeat(daemon, task, step);
  switch (step.do) {
    case 'start':
      return start(daemon, task);
    case 'reopen':
      dispatcher.typedTo.delete(task);
      return board.update(task, reopened(task));
    case 'approve':
    case 'disapprove':
      return board.update(task, { approved: step.do === 'approve', autoApproved: true }, { sync: false });
    case 'askReviewer': {
      const { reviewer = task.harness, harness = reviewer } = origins.teamOf(task).work;
      return board.update(task, {
        reviewer: newSeat(`${task.id}-review`, reviewer === task.harness ? harness : reviewer),
      });
    }
    case 'review': {
      const { origin, machine } = task;
      const beside = [...board.parked].filter((each) => each.origin === origin && each.machine?.id === machine?.id);
      if (beside.length >= parallelOn(origins.teamOf(task), machine?.name)) dispatcher.spare.add(task);
      return board.move(task, 'review');
    }
    case 'cancel':
      return board.move(task, 'cancelled');
    case 'rest':
      return () => rest(daemon, task);
    case 'collect':
      return () => collect(daemon, task);
    case 'merge':
      return () => merge(daemon, task);
    case 'tell':
      return () => tell(daemon, task);
  }
}

function withSeat(daemon: Daemon, task: StoredTask, step: Extract<Step, { role: Role }>): Slow | void {
  const { board } = daemon.tasks;
  const { role } = step;
  const seat = task[role];
  const save = (changed: Seat | null): void => board.update(task, { [role]: changed }, { sync: false });
  if (step.do === 'giveUp') return giveUp(daemon, task, role, reasonFor(daemon, task, step));
  if (!seat) return;
  const station = stationOf(seat);
  switch (step.do) {
    case 'launch':
      return () =>
        station.launch(daemon, task, role, seat).catch((error: unknown) => launchFailed(daemon, task, role, error));
    case 'take': {
      const agent = role === 'author' ? sightOf(daemon, seat).name : task.agent;
      return board.update(task, { [role]: { ...seat, taken: true }, agent }, { sync: false });
    }
    case 'send':
      return async () => {
        if (!seat.letter) return;
        await station.send(daemon, task, role, seat);
        const now = task[role];
        if (now?.letter?.id === seat.letter.id) save({ ...now, letter: { ...now.letter, sent: true } });
      };
    case 'remind':
      return save(withLetter({ ...seat, reminded: true, revivals: 0 }, reminder(task, role)));
    case 'revive': {
      const { unread, forgotten } = sightOf(daemon, seat);
      const note = unread ? (seat.letter?.note ?? '') : goOn(task, role, 'Your turn was cut short.');
      const brief = forgotten || (unread && seat.letter?.brief);
      return save(withLetter({ ...seat, revivals: seat.revivals + 1 }, note, brief));
    }
    case 'dismiss':
      return async () => {
        const isLanded = task.state === 'landed';
        if (role === 'author' && !seat.dismissed && daemon.roster.get(seat.id)) save({ ...seat, dismissed: true });
        if (!task.borrowed) await dismiss(daemon, task, seat, isLanded || task.noCode ? undefined : 'branch');
        if (isLanded && role === 'author') await dropPins(await daemon.tasks.origins.gitOf(task), task);
        if (task[role]?.id === seat.id) save(null);
      };
  }
}

function start(daemon: Daemon, task: StoredTask): void {
  const { board, origins } = daemon.tasks;
  const place = placeOf(daemon, task, origins.teamOf(task));
  if ('held' in place) return;
  const { machine } = place;
  const author = newSeat(task.id, task.harness, startingNote(task), machine?.id);
  board.move(task, 'working', { author, machine, wentFar: task.wentFar || machine !== null, error: null });
}

/** For an author who takes over from another. */
function startingNote({ branch, error }: StoredTask): string {
  if (branch === null) return '';
  return paragraphs(
    'An earlier agent may have begun this, and its files are here.',
    error && `It stopped: ${error.message}`,
  );
}

/** Work that no reviewer could read still gets a person's review. */
function giveUp(daemon: Daemon, task: StoredTask, role: Role, error: TaskError): void {
  const { board } = daemon.tasks;
  const { harness = '' } = task[role] ?? {};
  const text = `It gave no verdict. ${error.message}`;
  if (role === 'reviewer') board.update(task, { verdict: { harness, approved: false, text } });
  else board.update(task, stuck(task, error, { turn: turnOf(daemon, task) }));
}

function reasonFor(daemon: Daemon, task: StoredTask, { role, why }: Step & { do: 'giveUp' }): TaskError {
  const { tasks, roster } = daemon;
  const seat = task[role];
  const { lastTurn, endedWhy, refusal: refused } = sightOf(daemon, seat);
  switch (why) {
    case 'after': {
      const before = tasks.board.awaitedBy(task).find(({ state }) => state === 'cancelled' || state === 'published');
      const how = before?.state === 'published' ? `published, and so is not on ${task.into} yet` : 'cancelled';
      return {
        code: 'dependency',
        message: `It comes after ${before?.id}, which was ${how}. A retry starts it without waiting.`,
      };
    }
    case 'spent': {
      const reached = roster.get(seat?.id ?? '')?.reached ?? tasks.budgetsOf(task).find((budget) => budget.reached);
      return { code: 'budget', message: reached ? explainBudget(reached, undefined) : 'It has spent its budget.' };
    }
    case 'removed':
      if (role === 'author' && task.machine && seat && !tasks.lookouts.machineOf(seat))
        return {
          code: 'machine_removed',
          message: `Its machine ${task.machine.name} was removed, with what it had not submitted.`,
        };
      return { code: 'agent_removed', message: `Its ${role} was removed.` };
    case 'dying': {
      const cause = endedWhy ?? lastTurn?.error?.message ?? '';
      return {
        code: 'revive_failed',
        message: `Its ${role} was cut short ${MOST_REVIVALS + 1} times in a row. ${cause}`.trim(),
      };
    }
    case 'silent': {
      if (lastTurn?.error)
        return { code: 'harness_error', message: `Its ${role} failed: ${sentence(lastTurn.summary)}` };
      const cause = task.error?.code === 'refused' ? task.error.message : refused;
      const refusal = cause && `Its submission was refused. ${cause}`;
      const last = lastTurn?.summary && `It last said: ${lastTurn.summary}`;
      const message = `Its ${role} ended two turns without ${role === 'author' ? 'a submission' : 'one'}. ${refusal || last || ''}`;
      return { code: 'not_submitted', message: message.trim() };
    }
  }
}

function launchFailed(daemon: Daemon, task: StoredTask, role: Role, error: unknown): void {
  const { board, holds, origins } = daemon.tasks;
  const seat = task[role];
  if (daemon.leaving || !seat || task.state !== (role === 'author' ? 'working' : 'checking')) return;
  if (codeOf(error) === 'unreachable') throw error;
  // Nothing of it is on that machine yet, so it can go to another.
  if (error instanceof Lacking && ableMachines(daemon, task, origins.lastTeamOf(task)).length > 0)
    return board.move(task, 'queued', { author: null, machine: null });
  if (error instanceof NoTarget) return holds.put(deskOf(task), task.id, noTarget(origins, task));
  const wasKilled =
    error instanceof GitError ? error.wasKilled : /SIGKILL|host (was killed|ended)/.test(messageOf(error));
  if (wasKilled && seat.revivals < MOST_REVIVALS)
    return board.update(task, { [role]: { ...seat, revivals: seat.revivals + 1 } });
  giveUp(daemon, task, role, {
    code: 'launch_failed',
    message: `Its ${role} did not start. ${messageOf(error)}`,
  });
}

async function merge(daemon: Daemon, task: StoredTask): Promise<void> {
  const { board, origins } = daemon.tasks;
  try {
    const git = await origins.gitOf(task);
    const tip = await tipOf(git, task.into);
    const work = await workOf(daemon, task);
    if (!tip || !work) return board.update(task, { toMerge: false });
    const onto = await mergeableTip(git, tip, task.base);
    const { files, marked } = await work.merge(onto, tip);
    const unmarked = files.filter((file) => !marked.includes(file));
    const { author, conflicted, contested, rewritten } = task;
    board.update(task, {
      toMerge: false,
      base: tip,
      rewritten: rewritten || onto !== tip,
      conflicted: [...new Set([...conflicted, ...files])],
      contested: [...new Set([...contested, ...unmarked])],
      author: author && withLetter(author, paragraphs(author.letter?.note, afterMerge(task, marked, unmarked))),
    });
  } catch (error) {
    if (isKill(error)) return;
    if (codeOf(error) === 'unreachable') throw error;
    const message = `${task.into} could not be merged into its worktree. ${messageOf(error)}`;
    const failure = { code: 'conflict', message };
    if (task.state === 'working') board.update(task, stuck(task, failure));
    else board.update(task, { toMerge: false, error: failure });
  }
}

async function rest(daemon: Daemon, task: StoredTask): Promise<void> {
  daemon.tasks.dispatcher.spare.delete(task);
  if (task.author) await stationOf(task.author).act(daemon, task, task.author, 'rest');
}

/** It does not undo a person's stop. */
async function tell({ tasks, courier, intake }: Daemon, task: StoredTask): Promise<void> {
  const { news: id, addedBy } = task;
  const to = courier.find(addedBy.id);
  if (id && to && !(tasks.unsure.has(id) && (await intake.find(id)))) {
    const quiet = to.recipient.standing.stopped;
    await intake.accept({ id, from: NEXUS_ITSELF, to, body: newsForAdder(task), timing: 'yield_turn', quiet });
  }
  if (task.news === id) tasks.board.update(task, { news: null }, { sync: false });
}
