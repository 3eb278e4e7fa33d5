// Does what the rules have decided.
import { messageOf } from '../../protocol/errors.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { explainBudget } from '../../text/budgets.js';
import { sentence } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { withMarkers } from '../landing/fitness.js';
import { mergeableTip, tipOf } from '../landing/fork.js';
import { GitError, isKill } from '../worktrees/git.js';
import { deskOf } from './board.js';
import { lossesOf, turnOf } from './condition.js';
import { noTarget } from './lane-holds.js';
import { afterMerge, goOn, newsForAdder, paragraphs, reminder } from './letters.js';
import { dropPins } from './pins.js';
import { MOST_REVIVALS, type Role, type Step } from './rules.js';
import { dismiss, launch, NoTarget, send, workplaceOf } from './seats.js';
import { newSeat, refreshed, stuck, withLetter } from './setbacks.js';

type Slow = () => Promise<void>;

/** A step that takes time is returned, for the caller to run. A person may change the task meanwhile. */
export function perform(daemon: Daemon, task: StoredTask, step: Step): Slow | void {
  const { board, dispatcher, origins } = daemon.tasks;
  if ('role' in step) return withSeat(daemon, task, step);
  switch (step.do) {
    case 'start':
      return board.move(task, 'working', { author: newSeat(task.id, task.harness, startingNote(task)), error: null });
    case 'reopen':
      dispatcher.typedTo.delete(task);
      return board.move(task, 'working', {
        author: task.author && refreshed(task.author),
        approved: false,
        error: null,
        ...(task.state === 'stuck' && { attempts: 0 }),
      });
    case 'approve':
    case 'disapprove':
      return board.update(task, { approved: step.do === 'approve', autoApproved: true }, { sync: false });
    case 'askReviewer': {
      const { reviewer = task.harness, harness = reviewer } = origins.teamOf(task).work;
      return board.update(task, {
        reviewer: newSeat(`${task.id}-review`, reviewer === task.harness ? harness : reviewer),
      });
    }
    case 'review':
      if ([...board.parked].filter(({ origin }) => origin === task.origin).length >= origins.teamOf(task).work.parallel)
        dispatcher.spare.add(task);
      return board.move(task, 'review');
    case 'cancel':
      return board.move(task, 'cancelled');
    case 'rest':
      return () => rest(daemon, task);
    case 'merge':
      return () => merge(daemon, task);
    case 'tell':
      return () => tell(daemon, task);
  }
}

function withSeat(daemon: Daemon, task: StoredTask, step: Extract<Step, { role: Role }>): Slow | void {
  const { board, unsure } = daemon.tasks;
  const { role } = step;
  const seat = task[role];
  const save = (changed: Seat | null): void => board.update(task, { [role]: changed }, { sync: false });
  if (step.do === 'giveUp') return giveUp(daemon, task, role, reasonFor(daemon, task, step));
  if (!seat) return;
  switch (step.do) {
    case 'launch':
      return () => launch(daemon, task, role, seat).catch((error: unknown) => launchFailed(daemon, task, role, error));
    case 'take': {
      const agent = role === 'author' ? daemon.roster.get(seat.id)?.label : task.agent;
      return board.update(task, { [role]: { ...seat, taken: true }, agent }, { sync: false });
    }
    case 'send':
      return async () => {
        if (!seat.letter) return;
        if (!(unsure.has(seat.letter.id) && (await daemon.intake.find(seat.letter.id))))
          await send(daemon, task, role, seat);
        const now = task[role];
        if (now?.letter?.id === seat.letter.id) save({ ...now, letter: { ...now.letter, sent: true } });
      };
    case 'remind':
      return save(withLetter({ ...seat, reminded: true, revivals: 0 }, reminder(task, role)));
    case 'revive': {
      const { unread, forgotten } = lossesOf(daemon, seat);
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

function reasonFor({ tasks, roster }: Daemon, task: StoredTask, { role, why }: Step & { do: 'giveUp' }): TaskError {
  const { lastTurn, data, reached } = roster.get(task[role]?.id ?? '') ?? {};
  switch (why) {
    case 'after': {
      const before = tasks.board.awaitedBy(task).find(({ state }) => state === 'cancelled' || state === 'published');
      const how = before?.state === 'published' ? `published, and so is not on ${task.into} yet` : 'cancelled';
      return {
        code: 'dependency',
        message: `It comes after ${before?.id}, which was ${how}. A retry starts it without waiting.`,
      };
    }
    case 'spent':
      return { code: 'budget', message: reached ? explainBudget(reached, undefined) : 'It has spent its budget.' };
    case 'removed':
      return { code: 'agent_removed', message: `Its ${role} was removed.` };
    case 'dying': {
      const cause = data?.ended?.why ?? lastTurn?.error?.message ?? '';
      return {
        code: 'revive_failed',
        message: `Its ${role} was cut off ${MOST_REVIVALS + 1} times in a row. ${cause}`.trim(),
      };
    }
    case 'silent': {
      if (lastTurn?.error)
        return { code: 'harness_error', message: `Its ${role} failed: ${sentence(lastTurn.summary)}` };
      const refusal = task.error?.code === 'refused' && `Its submission was refused. ${task.error.message}`;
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
  if (error instanceof NoTarget) return holds.put(deskOf(task), task.id, noTarget(origins, task));
  const wasKilled =
    error instanceof GitError ? error.wasKilled : /SIGKILL|host (was killed|ended)/.test(messageOf(error));
  if (wasKilled && seat.revivals < MOST_REVIVALS)
    return board.update(task, { [role]: { ...seat, revivals: seat.revivals + 1 } });
  giveUp(daemon, task, role, { code: 'launch_failed', message: `Its ${role} did not start. ${messageOf(error)}` });
}

async function merge(daemon: Daemon, task: StoredTask): Promise<void> {
  const { board, origins } = daemon.tasks;
  try {
    const git = await origins.gitOf(task);
    const tip = await tipOf(git, task.into);
    const workplace = await workplaceOf(daemon, task);
    if (!tip || !workplace) return board.update(task, { toMerge: false });
    const onto = await mergeableTip(git, tip, task.base);
    const files = await workplace.startMerge(onto, task);
    const marked = await withMarkers(workplace.git, files);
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
    const message = `${task.into} could not be merged into its worktree. ${messageOf(error)}`;
    const failure = { code: 'conflict', message };
    if (task.state === 'working') board.update(task, stuck(task, failure));
    else board.update(task, { toMerge: false, error: failure });
  }
}

async function rest({ tasks, roster, outcomes, lifecycle }: Daemon, task: StoredTask): Promise<void> {
  tasks.dispatcher.spare.delete(task);
  const member = roster.get(task.author?.id ?? '');
  const isLeftAlone = member && !(await outcomes.isAttended(member)) && member.state === 'idle';
  if (isLeftAlone && task.state === 'review')
    await lifecycle.stop(member, 'Its task waits for a review.', { isKept: false });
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
