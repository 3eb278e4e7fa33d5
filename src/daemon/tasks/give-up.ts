// An agent of a task has failed it: what follows, and what the person is told.
import { codeOf, messageOf } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { explainBudget } from '../../text/budgets.js';
import { sentence } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { GitError } from '../worktrees/git.js';
import { deskOf } from './board.js';
import { Lacking } from './lacks.js';
import { noTarget } from './lane-holds.js';
import { ableMachines } from './placement.js';
import { MOST_REVIVALS, type Role, type Step } from './rules.js';
import { NoTarget } from './seats.js';
import { stuck } from './setbacks.js';
import { sightOf, turnOf } from './stations.js';

/** Only words cross from another machine, and an older Nexus there says "host". */
const SAYS_KILLED = /SIGKILL|Nexus (process|host) (was killed|ended)/;

/** Work that no reviewer could read still gets a person's review. */
export function giveUp(daemon: Daemon, task: StoredTask, role: Role, error: TaskError): void {
  const { board } = daemon.tasks;
  const { harness = '' } = task[role] ?? {};
  const text = `It gave no verdict. ${error.message}`;
  if (role === 'reviewer') board.update(task, { verdict: { harness, approved: false, text } });
  else board.update(task, stuck(task, error, { turn: turnOf(daemon, task) }));
}

export function reasonFor(daemon: Daemon, task: StoredTask, { role, why }: Step & { do: 'giveUp' }): TaskError {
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

export function launchFailed(daemon: Daemon, task: StoredTask, role: Role, error: unknown): void {
  const { board, holds, origins } = daemon.tasks;
  const seat = task[role];
  if (daemon.leaving || !seat || task.state !== (role === 'author' ? 'working' : 'checking')) return;
  if (codeOf(error) === 'unreachable') throw error;
  // Nothing of it is on that machine yet, so it can go to another.
  if (error instanceof Lacking && ableMachines(daemon, task, origins.lastTeamOf(task)).length > 0)
    return board.move(task, 'queued', { author: null, machine: null });
  if (error instanceof NoTarget) return holds.put(deskOf(task), task.id, noTarget(origins, task));
  const wasKilled = error instanceof GitError ? error.wasKilled : SAYS_KILLED.test(messageOf(error));
  if (wasKilled && seat.revivals < MOST_REVIVALS)
    return board.update(task, { [role]: { ...seat, revivals: seat.revivals + 1 } });
  giveUp(daemon, task, role, {
    code: 'launch_failed',
    message: `Its ${role} did not start. ${messageOf(error)}`,
  });
}
