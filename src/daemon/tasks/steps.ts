// Does what the rules have decided.
import { codeOf, messageOf } from '../../protocol/errors.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import { parallelOn } from '../../protocol/work.js';
import type { Daemon } from '../daemon.js';
import { mergeableTip, tipOf } from '../landing/fork.js';
import { isKill } from '../worktrees/git.js';
import { collect } from './far/collect.js';
import { giveUp, launchFailed, reasonFor } from './give-up.js';
import { afterMerge, goOn, newsForAdder, paragraphs, reminder } from './letters.js';
import { dropPins } from './pins.js';
import { placeOf } from './placement.js';
import type { Role, Step } from './rules.js';
import { newSeat, reopened, stuck, withLetter } from './setbacks.js';
import { dismiss, sightOf, stationOf, workOf } from './stations.js';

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
