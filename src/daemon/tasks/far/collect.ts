// Takes in what an author has said on its own machine. The id of a report is stored in one line with its effect.
import { codeOf, messageOf } from '../../../protocol/errors.js';
import type { PostingSight } from '../../../protocol/posting.js';
import type { Seat, StoredTask } from '../../../protocol/stored-task.js';
import { hasEnded } from '../../../protocol/task.js';
import { printable } from '../../../text/strings.js';
import type { Daemon } from '../../daemon.js';
import { isKill } from '../../worktrees/git.js';
import { entering, type Change } from '../board.js';
import { blocked, takeSubmitted } from '../report.js';
import { reopened, stuck } from '../setbacks.js';
import { AS_NEXUS, lineTo } from './line.js';
import { areSameTerms, TERMS_REFUSED, termsOf } from './terms.js';
import { takeSubmission } from './work.js';

export async function collect(daemon: Daemon, task: StoredTask): Promise<void> {
  const { board, lookouts } = daemon.tasks;
  const seat = task.author;
  const sight = seat && lookouts.sightOf(seat);
  if (!sight) return;
  const { report, spokenAt, spent } = sight;
  if (report && report.id !== seat.report) return takeReport(daemon, task, report);
  if (spokenAt && spokenAt !== seat.spokenAt) {
    const goesBack = task.state !== 'working' && sight.condition !== 'spent' && !task.intent && !hasEnded(task.state);
    return board.update(task, noting(task, goesBack ? reopened(task) : {}, { spokenAt }));
  }
  const { machine, id } = lineTo(daemon, task);
  const terms = termsOf(daemon, task, spent);
  const answer = await machine.call('changePosted', { id, terms }, AS_NEXUS);
  lookouts.note(machine, answer);
  const isTaken = answer.id === id && (answer.condition === 'absent' || areSameTerms(answer.terms, terms));
  if (isTaken || task.intent || hasEnded(task.state)) return;
  // The rules would ask again at once, and for ever.
  const message = `${machine.name} does not hold its author to the task's budgets and limits. Upgrade it with "nexus machine connect ${machine.name} --install".`;
  board.update(task, stuck(task, { code: TERMS_REFUSED, message }));
}

async function takeReport(
  daemon: Daemon,
  task: StoredTask,
  report: NonNullable<PostingSight['report']>,
): Promise<void> {
  const { ok, commit, turn } = report;
  const summary = printable(report.text).trim();
  const isOpen = (): boolean => !task.intent && !hasEnded(task.state);
  const take = (change: Change): void =>
    void (isOpen() && daemon.tasks.board.update(task, noting(task, change, { report: report.id })));
  if (!ok) return take(stuck(task, blocked(summary), { turn }));
  if (task.noCode) return take(entering(task, 'answered', { summary, error: null }));
  const pinned = await takeSubmission(daemon, task, commit ?? task.base ?? '').catch((error: unknown) => {
    if (codeOf(error) === 'unreachable' || isKill(error)) throw error;
    const message = `Its submission was not taken from ${task.machine?.name}. ${messageOf(error)}`;
    take(stuck(task, { code: 'transfer_failed', message }, { turn }));
  });
  if (pinned && isOpen()) takeSubmitted(daemon, task, { ...pinned, summary, turn }, take);
}

function noting(task: StoredTask, change: Change, heard: Partial<Seat>): Change {
  const author = change.author ?? task.author;
  return { ...change, author: author && { ...author, ...heard } };
}
